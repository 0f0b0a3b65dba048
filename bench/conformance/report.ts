import { type SetName, TARGETS } from "./cases.ts";
import type { CaseResult, Finding, FindingKind } from "./check-case.ts";

export interface SetReport {
  readonly set: SetName;
  readonly schemas: number;
  readonly passed: number;
  readonly walks: number;
  /** For each kind of finding, the number of schemas that have one. */
  readonly schemasWith: Partial<Record<FindingKind, number>>;
  readonly refusedBy: Record<string, number>;
  readonly missedTargets: readonly string[];
  readonly findings: readonly Finding[];
}

const NEVER_ALLOWED: readonly FindingKind[] = ["invalid accepted", "crashed", "walk broken", "walk invalid"];
const LONGEST_DETAIL = 400;

export function summarize(set: SetName, results: readonly CaseResult[]): SetReport {
  const findings = results.flatMap((result) => result.findings);
  const passed = results.filter((result) => result.passed).length;
  const schemasWith = tally(
    results.flatMap((result) => [...new Set(result.findings.map(({ kind }) => kind))]),
  );
  const missedTargets = NEVER_ALLOWED.filter((kind) => kind in schemasWith).map((kind) => `no "${kind}"`);
  if (passed / results.length < TARGETS[set]) missedTargets.unshift(`${TARGETS[set] * 100}% of schemas pass`);
  return {
    set,
    schemas: results.length,
    passed,
    walks: results.reduce((sum, { walks }) => sum + walks, 0),
    schemasWith,
    refusedBy: tally(findings.flatMap(({ keyword }) => keyword ?? [])),
    missedTargets,
    findings,
  };
}

export function formatReport(report: SetReport, { failures }: { failures: boolean }): string {
  const { set, schemas, passed, walks, schemasWith, refusedBy, missedTargets, findings } = report;
  const count = (kind: FindingKind): number => findings.filter((finding) => finding.kind === kind).length;
  const row = (kind: FindingKind): string => `  ${kind}: ${count(kind)} in ${schemasWith[kind] ?? 0} schemas`;
  const keywords = Object.entries(refusedBy).map(([keyword, times]) => `${keyword} ${times}`);
  return [
    `${set}: ${passed} of ${schemas} schemas pass (${((100 * passed) / schemas).toFixed(1)}%)`,
    `  refused: ${count("refused")}${keywords.length > 0 ? ` (${keywords.join(", ")})` : ""}`,
    ...(["valid rejected", "invalid accepted", "invalid accepted, as by Ajv", "crashed"] as const).map(row),
    `  walks: ${walks}`,
    ...(
      [
        "walk unfinished",
        "walk broken",
        "walk invalid",
        "walk that Ajv rejects",
        "walk that Ajv cannot judge",
      ] as const
    ).map(row),
    ...(failures ? findings.map(formatFinding) : []),
    ...missedTargets.map((target) => `  MISSED TARGET: ${target}`),
  ].join("\n");
}

function formatFinding({ id, kind, detail }: Finding): string {
  // Walks hold control characters, which a terminal would act on.
  const line = detail.slice(0, LONGEST_DETAIL).replace(/\p{Cc}/gu, "·");
  return `    [${kind}] ${id}: ${line}`;
}

/** The most frequent first. */
function tally(names: readonly string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([, left], [, right]) => right - left));
}
