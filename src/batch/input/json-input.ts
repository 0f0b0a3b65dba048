import { reasonOf } from "../../core/errors.ts";
import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import { MAX_ROW_BYTES, MAX_SHEET_COLUMNS } from "../../core/limits.ts";
import { jsonLines, type Line, NOT_UTF8 } from "../../core/lines.ts";
import { type TextFile, unreadable } from "../../core/text-file.ts";
import { type Entry, Fingerprint } from "../../jobs/fingerprint.ts";
import { asText, cellOf } from "../../jobs/table/cells.ts";
import { PLAIN_CSV } from "../../jobs/table/table.ts";
import { typedValue } from "../../jobs/workbook/typed-cells.ts";
import { type Row, RowReader, readId } from "../rows.ts";
import type { Input, InputOptions, InputRow } from "./input.ts";
import { NOTHING_TO_ASK, PromptTemplate } from "./prompt-template.ts";

/** JSON Lines or a JSON array. Its columns are the members of all its rows. */
export async function jsonInput(file: TextFile, { prompt, keepsCells }: InputOptions): Promise<Input> {
  const lines = (): AsyncIterable<Line> => jsonLines(file, MAX_ROW_BYTES);
  const fingerprint = new Fingerprint("line");
  const members = new Set<string>();
  for await (const line of lines()) {
    fingerprint.add(entryOf(line));
    if (keepsCells || prompt !== undefined)
      for (const key of Object.keys(objectIn(parse(line)))) members.add(key);
    if (members.size > MAX_SHEET_COLUMNS)
      throw unreadable(file.path, `Its rows have over ${MAX_SHEET_COLUMNS} different members.`);
  }
  const keys = [...members];
  const fill =
    prompt === undefined || fingerprint.count === 0 ? undefined : new PromptTemplate(prompt).bind(keys);

  async function* rows(): AsyncGenerator<InputRow> {
    const reader = new RowReader();
    for await (const line of fingerprint.unchanged(lines(), entryOf)) {
      const parsed = parse(line);
      const object = objectIn(parsed);
      const values = keys.map((key) => (Object.hasOwn(object, key) ? object[key] : undefined));
      const cells = values.map((value) => cellOf(value, PLAIN_CSV));
      yield {
        ...rowOf(parsed, values, line.number, reader),
        cells,
        typedCells: () => values.map(typedValue),
      };
    }
  }

  function rowOf(parsed: Parsed, values: readonly unknown[], line: number, reader: RowReader): Row {
    if ("fault" in parsed) return { id: line, line, fault: withAdvice(parsed.fault) };
    if (!fill || !isJsonObject(parsed.value)) return reader.read(parsed.value, line);
    const { id } = parsed.value;
    const request = fill(values.map(textOf));
    if (request === undefined) return { id: readId(id) ?? line, line, fault: NOTHING_TO_ASK };
    return reader.read({ id, prompt: request }, line);
  }

  const { digest, count: rowCount } = fingerprint;
  return { digest, rowCount, headings: keys, columns: keys.map(asText), style: PLAIN_CSV, rows };
}

type Parsed = { value: unknown } | { fault: string };

export function parse(line: Line): Parsed {
  if ("fault" in line) return line;
  try {
    return { value: parseExactJson(line.text) };
  } catch (error) {
    return { fault: `The line is not JSON: ${reasonOf(error)}` };
  }
}

function objectIn(parsed: Parsed): Readonly<Record<string, unknown>> {
  return "value" in parsed && isJsonObject(parsed.value) ? parsed.value : {};
}

function entryOf(line: Line): Entry {
  return { number: line.number, content: "text" in line ? line.text : "" };
}

export function textOf(value: unknown): string {
  return typeof value === "string"
    ? value
    : value === undefined || value === null
      ? ""
      : stringifyExactJson(value);
}

function withAdvice(fault: string): string {
  return fault === NOT_UTF8 ? `${fault} Or name its own with --encoding.` : fault;
}
