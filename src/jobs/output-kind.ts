import { extname } from "node:path";
import { OutputFileError } from "./errors.ts";

export type OutputKind = "jsonl" | "csv" | "tsv" | "xlsx";

const KINDS: Readonly<Record<string, OutputKind>> = {
  ".csv": "csv",
  ".tsv": "tsv",
  ".tab": "tsv",
  ".xlsx": "xlsx",
};
const OTHER_WORKBOOKS = [".xlsm", ".xlsb", ".xls", ".ods"];

/** The format that an output's name asks for. */
export function kindOfName(path: string): OutputKind {
  const extension = extname(path).toLowerCase();
  if (OTHER_WORKBOOKS.includes(extension)) {
    throw new OutputFileError(`A workbook such as ${path} cannot be written. Name an .xlsx or a .csv file.`);
  }
  return KINDS[extension] ?? "jsonl";
}
