import { parseExactJson } from "../../core/exact-json.ts";
import type { JsonSchema } from "../../core/json-schema.ts";
import type { OutputKind } from "../../jobs/output-kind.ts";
import { asText, cellOf, confidenceCell, fieldNamesCell } from "../../jobs/table/cells.ts";
import { csvWriter } from "../../jobs/table/csv-writer.ts";
import { distinctHeadings, fieldsOf, valueAt } from "../../jobs/table/fields.ts";
import { EXCEL_CSV } from "../../jobs/table/table.ts";
import { readSchema } from "../../schema/read-schema.ts";
import type { Found } from "../overlap.ts";

export interface ItemFormat {
  readonly head: Uint8Array;
  encode(file: string, item: Found): Uint8Array;
}

const JSON_LINES: ItemFormat = {
  head: new Uint8Array(),
  encode(file, { json, quotes, coerced, confidence, page, start, end }) {
    const places = quotes.map(({ message, ...quote }) => quote);
    const before = JSON.stringify({ file, page, start, end }).slice(0, -1);
    const after = JSON.stringify({ quotes: places, coerced, confidence }).slice(1);
    // The value stays text, because parsing would round long numbers.
    return Buffer.from(`${before},"value":${json},${after}\n`);
  },
};

/** A table has `coerced` and `page` only where they apply, so a job of an earlier release keeps its columns. */
export async function itemFormat(
  kind: OutputKind,
  schema: JsonSchema,
  coerce = false,
  hasPages = false,
): Promise<ItemFormat> {
  if (kind === "jsonl") return JSON_LINES;
  const writer = await csvWriter({ ...EXCEL_CSV, delimiter: kind === "tsv" ? "\t" : "," });
  const fields = fieldsOf([readSchema(schema)]);
  const place = ["file", ...(hasPages ? ["page"] : []), "start", "end"];
  const marks = coerce ? ["coerced", "confidence"] : ["confidence"];
  const names = distinctHeadings(
    fields.map(({ name }) => name),
    [...place, ...marks],
  );
  return {
    head: writer.head([...place, ...names, ...marks]),
    encode(file, { json, coerced, confidence, page, start, end }) {
      const value = parseExactJson(json);
      return writer.row([
        ...[asText(file), ...(hasPages ? [String(page ?? "")] : []), String(start), String(end)],
        ...fields.map((field) => cellOf(valueAt(value, field), writer.style)),
        ...(coerce ? [fieldNamesCell(coerced)] : []),
        confidenceCell(confidence, writer.style),
      ]);
    },
  };
}
