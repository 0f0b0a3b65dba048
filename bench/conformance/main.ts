import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { JsonSchemaConstraint } from "../../src/constrainer/json-schema-constraint.ts";
import { SurecallError } from "../../src/core/errors.ts";
import { loadTokenizer } from "../../test/support/vocabularies.ts";
import { findSet, readCases, SET_NAMES, type SetName } from "./cases.ts";
import { checkCase, type Engine } from "./check-case.ts";
import { PUBLIC_USES } from "./public-api.ts";
import { formatReport, summarize } from "./report.ts";

interface Options {
  readonly sample?: number;
  readonly set?: SetName;
  readonly only?: string;
  readonly walks: number;
  readonly failures?: boolean;
  readonly json?: boolean;
}

const command = new Command("conformance")
  .description(
    "Runs labelled schemas through the masks, with Llama 3's vocabulary, and through Generator. Fails if a target is missed.",
  )
  .argument("<dir>", `a folder with ${SET_NAMES.join(", ")}, each as .jsonl or .jsonl.gz`)
  .option("--sample <n>", "at most this many schemas of each set, evenly spread", atLeast(1))
  .addOption(new Option("--set <name>", "only this set").choices(SET_NAMES))
  .addOption(new Option("--only <id>", "only the case with this id").conflicts("sample"))
  .option("--walks <n>", "random walks for each schema", atLeast(0), 1)
  .option("--failures", "list every finding")
  .option("--json", "print the report as JSON, with every finding")
  .action(run);

try {
  command.parse();
} catch (error) {
  if (!(error instanceof SurecallError)) throw error;
  command.error(`error: ${error.message}`);
}

function run(directory: string, { sample, set, only, walks, failures = false, json }: Options): void {
  // npm runs scripts from the package's folder, and keeps the user's own in INIT_CWD.
  const folder = resolve(process.env.INIT_CWD ?? "", directory);
  const sets = (set ? [set] : SET_NAMES)
    .map((name) => {
      const path =
        findSet(folder, name) ?? command.error(`error: no ${name}.jsonl or .jsonl.gz in ${folder}`);
      const cases = readCases(path, sample);
      if (cases.length === 0) command.error(`error: ${path} holds no cases`);
      return { name, cases: cases.filter(({ id }) => only === undefined || id === only) };
    })
    .filter(({ cases }) => cases.length > 0);
  if (sets.length === 0) command.error(`error: no case has the id ${JSON.stringify(only)}`);

  const engine: Engine = {
    ...loadTokenizer("llama3"),
    compile: (schema) => new JsonSchemaConstraint(schema),
    uses: PUBLIC_USES,
  };
  const reports = sets.map(({ name, cases }) => {
    const report = summarize(
      name,
      cases.map((item) => checkCase(item, engine, walks)),
    );
    if (!json) console.log(formatReport(report, { failures: failures || only !== undefined }));
    return report;
  });
  if (json) console.log(JSON.stringify(reports, null, 2));
  if (reports.some(({ missedTargets }) => missedTargets.length > 0)) process.exitCode = 1;
}

function atLeast(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number, ${minimum} or more.`);
  };
}
