import { extname } from "node:path";
import { OutputFileError } from "./errors.ts";

export type OutputKind = "jsonl" | "csv" | "tsv";

const KINDS: Readonly<Record<string, OutputKind>> = { ".csv": "csv", ".tsv": "tsv", ".tab": "tsv" };
const WORKBOOKS = [".xlsx", ".xlsm", ".xls", ".ods"];

/** The format that an output's name asks for. */
export function kindOfName(path: string): OutputKind {
  const extension = extname(path).toLowerCase();
  if (WORKBOOKS.includes(extension)) {
    throw new OutputFileError(
      `Results cannot be appended to a workbook such as ${path}. Name a .csv file, which Excel opens.`,
    );
  }
  return KINDS[extension] ?? "jsonl";
}
