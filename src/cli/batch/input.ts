import { createHash } from "node:crypto";
import { parseExactJson } from "../../core/exact-json.ts";
import { reasonOf } from "../../models/errors.ts";
import { type Row, RowReader } from "../../programs/batch/rows.ts";
import type { Line, LinesFile } from "../text-file.ts";

export const MOST_LINE_BYTES = 4 * 2 ** 20;

/** The digest is of the lines as they are read, so saving the file again with CRLF does not change it. */
export async function surveyInput(input: LinesFile): Promise<{ rowCount: number; digest: string }> {
  const hash = createHash("sha256");
  let rowCount = 0;
  for await (const line of input.lines(MOST_LINE_BYTES)) {
    hash.update(`${line.number} ${"text" in line ? line.text : ""}\n`);
    rowCount++;
  }
  return { rowCount, digest: hash.digest("hex") };
}

export async function* readRows(input: LinesFile): AsyncGenerator<Row> {
  const reader = new RowReader();
  for await (const line of input.lines(MOST_LINE_BYTES)) {
    const parsed = parse(line);
    yield "fault" in parsed
      ? { id: line.number, line: line.number, fault: parsed.fault }
      : reader.read(parsed.value, line.number);
  }
}

export function parse(line: Line): { value: unknown } | { fault: string } {
  if ("fault" in line) return line;
  try {
    return { value: parseExactJson(line.text) };
  } catch (error) {
    return { fault: `The line is not JSON: ${reasonOf(error)}` };
  }
}
