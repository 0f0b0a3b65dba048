import { asFunction } from "../../batch/bare-schema.ts";
import { isJson } from "../../batch/input/read-input.ts";
import { InvalidArgumentError, SurecallError } from "../../core/errors.ts";
import { shorten } from "../../core/shorten.ts";
import { TextFile } from "../../core/text-file.ts";
import { openCsv } from "../../jobs/table/csv-table.ts";
import { isWorkbook, openXlsx } from "../../jobs/workbook/xlsx-table.ts";
import { EvalSetError } from "../errors.ts";
import { checkDraft, type DraftRules } from "./check-draft.ts";
import type { ExampleRow, ReadingOptions } from "./draft.ts";
import type { Example, ExampleTask } from "./example.ts";
import { withGroups } from "./groups.ts";
import { jsonExamples } from "./json-examples.ts";
import { tableExamples } from "./table-examples.ts";

export interface ReadExamplesOptions extends ExampleTask {
  /** For the examples that have no functions, where `functions` does not replace those of all. */
  readonly defaultFunctions?: ExampleTask["functions"];
  readonly sheet?: string | undefined;
  readonly encoding?: string | undefined;
  /** Leaves out the checks that only training needs. */
  readonly onlyScored?: boolean | undefined;
  readonly note?: ((text: string) => void) | undefined;
}

const FAULTS_LISTED = 20;

/** Reads a file of examples in any format. If any is bad, one error names the row of each. */
export async function readExamples(path: string, options: ReadExamplesOptions = {}): Promise<Example[]> {
  const { defaultFunctions, system, prompt, sheet, encoding, onlyScored = false, note = () => {} } = options;
  const schema = options.schema === undefined ? undefined : asFunction(options.schema);
  const functions = schema ? [schema.definition] : options.functions;
  const file = await TextFile.open(path, encoding);
  try {
    const rows = rowsOf(file, sheet, { functions: functions ?? defaultFunctions, schema, prompt, note });
    const rules = { functions, defaultFunctions, hasSchema: schema !== undefined, system, onlyScored };
    return await checkRows(rows, file.path, rules);
  } finally {
    await file.close();
  }
}

function rowsOf(
  file: TextFile,
  sheet: string | undefined,
  options: ReadingOptions,
): AsyncIterable<ExampleRow> {
  if (isWorkbook(file)) return tableExamples((names) => openXlsx(file, names, sheet), options);
  if (sheet !== undefined) throw new InvalidArgumentError(`--sheet is for a workbook, unlike ${file.path}.`);
  return isJson(file, options)
    ? jsonExamples(file, options)
    : tableExamples((names) => openCsv(file, names), options);
}

async function checkRows(
  rows: AsyncIterable<ExampleRow>,
  path: string,
  rules: DraftRules,
): Promise<Example[]> {
  const examples: Example[] = [];
  /** The places of each fault, so that one that all rows share is said once. */
  const faults = new Map<string, string[]>();
  function attempt(place: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof SurecallError)) throw error;
      const fault = shorten(error.message, 400).replace(/\.?$/, ".");
      if (!faults.get(fault)?.push(place)) faults.set(fault, [place]);
    }
  }
  for await (const { place, drafts } of rows) {
    attempt(place, () => {
      for (const draft of drafts()) {
        const part = draft.part === undefined ? place : `${place} (${draft.part})`;
        attempt(part, () => examples.push(checkDraft(draft, place, rules)));
      }
    });
  }
  if (faults.size > 0) throw new EvalSetError(describeFaults(faults, path));
  if (examples.length === 0) throw new EvalSetError(`${path} holds no examples.`);
  return withGroups(examples);
}

function describeFaults(faults: ReadonlyMap<string, readonly string[]>, path: string): string {
  const named = (places: readonly string[]): string =>
    places.slice(0, FAULTS_LISTED).join(", ") +
    (places.length > FAULTS_LISTED ? ` and ${places.length - FAULTS_LISTED} more` : "");
  const lines = [...faults].slice(0, FAULTS_LISTED).map(([fault, places]) => `${named(places)}: ${fault}`);
  const others = [...faults.values()].slice(FAULTS_LISTED).flat();
  if (others.length > 0) lines.push(`Also ${named(others)}.`);
  const count = [...faults.values()].flat().length;
  return count === 1 ? `${path}, ${lines[0]}` : [`${path} has ${count} bad examples.`, ...lines].join("\n");
}
