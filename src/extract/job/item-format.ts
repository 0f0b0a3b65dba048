import { parseExactJson } from "../../core/exact-json.ts";
import type { JsonSchema } from "../../core/json-schema.ts";
import type { Job } from "../../jobs/job.ts";
import type { OutputKind } from "../../jobs/output-kind.ts";
import { cellOf, confidenceCell, fieldNames } from "../../jobs/table/cells.ts";
import { csvWriter } from "../../jobs/table/csv-writer.ts";
import { distinctNames, fieldsOf, valueAt } from "../../jobs/table/fields.ts";
import { EXCEL_CSV } from "../../jobs/table/table.ts";
import { typedConfidence, typedValue } from "../../jobs/workbook/typed-cells.ts";
import { checkSheetSize, type SheetRow } from "../../jobs/workbook/write-sheet.ts";
import { workbookBytes } from "../../jobs/workbook/write-workbook.ts";
import { readSchema } from "../../schema/read-schema.ts";
import type { Found } from "../overlap.ts";
import type { Document } from "./documents.ts";
import type { PieceRecord } from "./piece-record.ts";

/** The part of a job that writes its output. */
export type ItemFormat = Pick<Job<never, PieceRecord>, "head" | "encode" | "render">;

/** A table's columns. The last is the confidence, which each format shows in its own way and `valuesOf` leaves out. */
interface Columns {
  readonly headings: readonly string[];
  valuesOf(file: string, item: Found): unknown[];
}

/** A table has `coerced` and `page` only where they apply, so a job of an earlier release keeps its columns. */
export async function itemFormat(
  kind: OutputKind,
  schema: JsonSchema,
  documents: readonly Document[],
  coerce = false,
): Promise<ItemFormat> {
  const forEachItem =
    (encode: (file: string, item: Found) => Uint8Array): ItemFormat["encode"] =>
    ({ document, settled }) =>
      Buffer.concat(settled.map((item) => encode(documents[document].name, item)));
  if (kind === "jsonl") return { encode: forEachItem(jsonLine) };

  const hasPages = documents.some(({ pageStarts }) => pageStarts.length > 0);
  // A workbook always has `coerced`, since that says why a row is marked.
  if (kind === "xlsx") return workbookFormat(columnsOf(schema, hasPages, true), documents);
  const { headings, valuesOf } = columnsOf(schema, hasPages, coerce);
  const writer = await csvWriter({ ...EXCEL_CSV, delimiter: kind === "tsv" ? "\t" : "," });
  const cell = (value: unknown): string => cellOf(value, writer.style);
  return {
    head: writer.head(headings.map(cell)),
    encode: forEachItem((file, item) =>
      writer.row([...valuesOf(file, item).map(cell), confidenceCell(item.confidence, writer.style)]),
    ),
  };
}

function jsonLine(file: string, { json, quotes, coerced, confidence, page, start, end }: Found): Uint8Array {
  const places = quotes.map(({ message, ...quote }) => quote);
  const before = JSON.stringify({ file, page, start, end }).slice(0, -1);
  const after = JSON.stringify({ quotes: places, coerced, confidence }).slice(1);
  // The value stays text, because parsing would round long numbers.
  return Buffer.from(`${before},"value":${json},${after}\n`);
}

function columnsOf(schema: JsonSchema, hasPages: boolean, hasCoerced: boolean): Columns {
  const fields = fieldsOf([readSchema(schema)]);
  const place = ["file", ...(hasPages ? ["page"] : []), "start", "end"];
  const marks = hasCoerced ? ["coerced", "confidence"] : ["confidence"];
  const names = distinctNames(
    fields.map(({ name }) => name),
    [...place, ...marks],
  );
  return {
    headings: [...place, ...names, ...marks],
    valuesOf(file, { json, coerced, page, start, end }) {
      const value = parseExactJson(json);
      return [
        ...[file, ...(hasPages ? [page] : []), start, end],
        ...fields.map((field) => valueAt(value, field)),
        ...(hasCoerced ? [fieldNames(coerced)] : []),
      ];
    },
  };
}

function workbookFormat({ headings, valuesOf }: Columns, documents: readonly Document[]): ItemFormat {
  checkSheetSize(0, headings.length);

  async function* rowsOf(records: AsyncIterable<PieceRecord>): AsyncGenerator<SheetRow> {
    for await (const { document, settled } of records) {
      for (const item of settled) {
        const cells = valuesOf(documents[document].name, item).map(typedValue);
        yield {
          cells: [...cells, typedConfidence(item.confidence)],
          isMarked: Boolean(item.coerced?.length),
        };
      }
    }
  }
  return { render: (records, note) => workbookBytes({ headings, rows: rowsOf(records), note }) };
}
