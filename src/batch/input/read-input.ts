import { InvalidArgumentError } from "../../core/errors.ts";
import type { TextFile } from "../../core/text-file.ts";
import { openCsv } from "../../jobs/table/csv-table.ts";
import { isBlank } from "../../jobs/table/table.ts";
import { isWorkbook, openXlsx } from "../../jobs/workbook/xlsx-table.ts";
import type { Input, InputOptions } from "./input.ts";
import { jsonInput } from "./json-input.ts";
import { tableInput } from "./table-input.ts";

const JSON_NAME = /\.(json|jsonl|ndjson)(\.gz)?$/i;
const TABLE_NAME = /\.(csv|tsv|tab|xlsx)(\.gz)?$/i;
/** A title such as `[Draft]` does not start like this. */
const JSON_START = /^\s*(\[\s*)?(\{\s*["}]|\])/;

/** Reads a file through once, so that it is refused before any model is loaded. */
export function readInput(file: TextFile, options: InputOptions): Promise<Input> {
  if (isWorkbook(file)) return tableInput((names) => openXlsx(file, names, options.sheet), options);
  if (options.sheet !== undefined)
    throw new InvalidArgumentError(`--sheet is for a workbook, unlike ${file.path}.`);
  return isJson(file, options)
    ? jsonInput(file, options)
    : tableInput((names) => openCsv(file, names), options);
}

export function isJson(
  { path, startText: start }: TextFile,
  { prompt }: Pick<InputOptions, "prompt">,
): boolean {
  if (JSON_NAME.test(path) || JSON_START.test(start)) return true;
  // JSON Lines may be empty, or start with a bad row.
  return !TABLE_NAME.test(path) && prompt === undefined && (isBlank(start) || /^[ \t]*[{[]/m.test(start));
}
