import { asFunction } from "../../batch/bare-schema.ts";
import { isJson } from "../../batch/input/read-input.ts";
import { BadExamplesError, InvalidArgumentError, SurecallError } from "../../core/errors.ts";
import { shorten } from "../../core/shorten.ts";
import { oneLine } from "../../core/terminal.ts";
import { TextFile } from "../../core/text-file.ts";
import { openCsv } from "../../jobs/table/csv-table.ts";
import { isWorkbook, openXlsx } from "../../jobs/workbook/xlsx-table.ts";
import type { Store } from "../../journal/store.ts";
import { EvalSetError } from "../errors.ts";
import { checkDraft } from "./check-draft.ts";
import type { ExampleRow, ReadingOptions } from "./draft.ts";
import type { Example, ExampleTask } from "./example.ts";
import { withGroups } from "./groups.ts";
import { jsonExamples } from "./json-examples.ts";
import { storeExamples } from "./store-examples.ts";
import { tableExamples } from "./table-examples.ts";

export interface ReadExamplesOptions extends ExampleTask {
  /** For the examples that have no functions, where `functions` does not replace those of all. */
  readonly defaultFunctions?: ExampleTask["functions"];
  readonly sheet?: string | undefined;
  readonly encoding?: string | undefined;
  /** For a store: the ratings that count as good, as text. */
  readonly goodRatings?: readonly string[] | undefined;
  /** Leaves out the checks that only training needs. */
  readonly onlyScored?: boolean | undefined;
  readonly note?: ((text: string) => void) | undefined;
}

const FAULTS_LISTED = 20;

/** Reads a file of examples in any format. If any is bad, one error names the row of each. */
export async function readExamples(path: string, options: ReadExamplesOptions = {}): Promise<Example[]> {
  const file = await TextFile.open(path, options.encoding);
  try {
    const rules = rulesOf(options);
    return await checkRows(rowsOf(file, options.sheet, rules), file.path, rules);
  } finally {
    await file.close();
  }
}

/** The same for a store, which is only read. */
export function readStoreExamples(
  store: Store,
  path: string,
  options: ReadExamplesOptions,
): Promise<Example[]> {
  const rules = rulesOf(options);
  return checkRows(storeExamples(store, rules, options.goodRatings), path, rules);
}

function rulesOf(options: ReadExamplesOptions): ReadingOptions {
  const { defaultFunctions, system, prompt, onlyScored = false, note = () => {} } = options;
  const schema = options.schema === undefined ? undefined : asFunction(options.schema);
  const given = schema ? [schema.definition] : options.functions;
  const functions = given ?? defaultFunctions;
  return { functions, replacesFunctions: given !== undefined, schema, system, prompt, onlyScored, note };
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
  rules: ReadingOptions,
): Promise<Example[]> {
  const examples: Example[] = [];
  const ids = new Set<string>();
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
        attempt(part, () => {
          const example = checkDraft(draft, place, rules);
          const id = ids.has(example.id) ? `${example.id} (${place})` : example.id;
          ids.add(id);
          examples.push({ ...example, id });
        });
      }
    });
  }
  if (faults.size > 0) throw new BadExamplesError(describeFaults(faults, path));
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
  if (count === 1) return oneLine(`${path}, ${lines[0]}`);
  return [`${path} has ${count} bad examples:`, ...lines].map(oneLine).join("\n  ");
}
