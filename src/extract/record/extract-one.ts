import { SurecallError } from "../../core/errors.ts";
import { mapInOrder } from "../../core/map-in-order.ts";
import { logWarning } from "../../core/terminal.ts";
import type { Problem } from "../../generator/results.ts";
import { requestsInFlight } from "../../models/requests-in-flight.ts";
import type { Infer } from "../../schema/infer.ts";
import { parseWith, type Schema } from "../../schema/standard-schema.ts";
import { type DocumentText, withPages } from "../documents/document-text.ts";
import { begin, EXTRACT_RULES, type ExtractedItem, type ExtractOptions, toItem } from "../extract.ts";
import type { Gap } from "../extractor.ts";
import { notValid } from "../piece-asker.ts";
import { Draft } from "./draft.ts";
import { RecordReader } from "./record-reader.ts";

export type ExtractOneOptions = Omit<ExtractOptions, "onRejected">;

/**
 * A document gave no valid record. `problems` has the values that the model meant and the schema forbids, if any.
 * @example
 * await extractOne(text, schema).catch((error) => {
 *   if (error instanceof NoRecordError) console.log(error.message, error.problems);
 * });
 */
export class NoRecordError extends SurecallError {
  override name = "NoRecordError";

  constructor(
    reason: string,
    readonly problems: readonly Problem[] = [],
  ) {
    super(`The text gives no record: ${reason.replace(/\.$/, "")}.`);
  }
}

const { onRejected, ...RULES } = EXTRACT_RULES;

/**
 * The one record of a document of any length, such as an invoice.
 * @throws NoRecordError
 * @example
 * const total = z.number().meta({ "x-quote": true });
 * const { value } = await extractOne("Invoice 17. Total: 1.234,50 €", z.object({ total }));
 */
export async function extractOne<const Item extends Schema>(
  source: string | DocumentText,
  schema: Item,
  options: ExtractOneOptions = {},
): Promise<ExtractedItem<Infer<Item>>> {
  const { text, pageStarts, model } = await begin(source, schema, options, RULES);
  const { model: _, onWarning = logWarning, ...rest } = options;
  const reader = new RecordReader(schema, model, rest);
  const readings = mapInOrder(
    reader.pieces([text]),
    async (piece, signal) => ({ piece, reading: await reader.read(piece, signal) }),
    { window: requestsInFlight(model), signal: options.signal },
  );

  const draft = new Draft();
  const gaps: Gap[] = [];
  for await (const { piece, reading } of readings) {
    gaps.push(...reading.gaps);
    for (const doubt of draft.add(piece, reading).doubts) onWarning(doubt);
  }
  const result = draft.finish(schema, text.length);
  const [record] = result.items;
  if (!record) throw new NoRecordError([...gaps, ...result.gaps][0].reason);
  const { problems } = record;
  if (problems) throw new NoRecordError(problems.map(({ message }) => message).join(" "), problems);
  // The pieces of a long text were read without the refinements, which hold only for the whole record.
  const verdict = await parseWith(schema, JSON.parse(record.json));
  if ("problem" in verdict) throw new NoRecordError(notValid(verdict.problem));
  for (const { start, end, reason } of gaps) {
    onWarning(`Values from offset ${start} to ${end} may be missing: ${reason}.`);
  }
  return toItem(withPages(record, pageStarts), schema) as Promise<ExtractedItem<Infer<Item>>>;
}
