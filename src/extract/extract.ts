import { InvalidArgumentError } from "../core/errors.ts";
import { mapInOrder } from "../core/map-in-order.ts";
import { checkOptions, integerFrom, ofType, type Rules } from "../core/option-rules.ts";
import { logWarning } from "../core/terminal.ts";
import { read } from "../generator/checked-schema.ts";
import { CALL_RULES, GENERATOR_RULES } from "../generator/options.ts";
import type { Model } from "../models/model.ts";
import { requestsInFlight } from "../models/requests-in-flight.ts";
import { defaultSettings, modelOf, SETTINGS_RULES } from "../programs/settings.ts";
import type { Infer } from "../schema/infer.ts";
import { parseWith, type Schema } from "../schema/standard-schema.ts";
import { type DocumentText, type PagedQuote, withPages } from "./documents/document-text.ts";
import { Extractor } from "./extractor.ts";
import { type Found, type Held, merge } from "./overlap.ts";
import { type ExtractorOptions, LEAST_PIECE_TOKENS } from "./piece-asker.ts";
import { describeRejected, type RejectedItem, splitRejected } from "./rejected-items.ts";

export interface ExtractOptions extends ExtractorOptions {
  /** A loaded model, or a source. Default: the one given to `configure`. */
  readonly model?: Model | string | undefined;
  /** Told of each part of the text for which the model gave no whole answer. Default: `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
  /** Told of each item that is left out for a value that the schema forbids. Default: a warning. */
  readonly onRejected?: ((item: RejectedItem) => void) | undefined;
}

export interface ExtractedItem<Value = unknown> {
  value: Value;
  /** Paths start at the item, and offsets count in the whole text. */
  quotes: PagedQuote[];
  /** The probability that the model gave to the item as it is written. */
  confidence: number;
  /** JSON pointers to the values that are not what the model set out to write, if there are any. */
  coerced?: string[];
}

const { maxTokens, maxLength, ...DECODING_RULES } = CALL_RULES;

export const EXTRACT_RULES: Rules<ExtractOptions> = {
  ...DECODING_RULES,
  prompter: GENERATOR_RULES.prompter,
  templateVariables: GENERATOR_RULES.templateVariables,
  model: SETTINGS_RULES.model,
  description: ofType("string"),
  pieceTokens: integerFrom(LEAST_PIECE_TOKENS),
  overlapTokens: integerFrom(0),
  onWarning: ofType("function"),
  onRejected: ofType("function"),
};

/**
 * Every item that a text of any length holds, in the text's order. `schema` describes one item.
 * @example
 * const payer = z.string().max(40).meta({ "x-quote": true });
 * const items = await extract("Norvik AS paid in May.", z.object({ payer }), { model });
 * for (const { value, quotes } of items) console.log(value.payer, quotes[0].start);
 */
export async function extract<const Item extends Schema>(
  source: string | DocumentText,
  schema: Item,
  options: ExtractOptions = {},
): Promise<ExtractedItem<Infer<Item>>[]> {
  const { text, pageStarts, model } = await begin(source, schema, options, EXTRACT_RULES);
  const {
    model: _,
    onWarning = logWarning,
    onRejected = (item: RejectedItem) => onWarning(describeRejected(item)),
    ...rest
  } = options;
  const extractor = new Extractor(schema, model, rest);
  const results = mapInOrder(
    extractor.pieces([text]),
    async (piece, signal) => ({ piece, ...(await extractor.read(piece, signal)) }),
    { window: requestsInFlight(model), signal: options.signal },
  );

  const found: Found[] = [];
  let held: Held | undefined;
  for await (const { piece, items, gaps } of results) {
    for (const { start, end, reason } of gaps) {
      onWarning(`Items from offset ${start} to ${end} may be missing: ${reason}.`);
    }
    const merged = merge(held, piece, items);
    held = merged.held;
    const { settled, rejected } = splitRejected(merged.settled);
    for (const item of rejected) onRejected(item);
    found.push(...settled);
  }
  return Promise.all(found.map((item) => toItem(withPages(item, pageStarts), schema))) as Promise<
    ExtractedItem<Infer<Item>>[]
  >;
}

/** Checks the arguments, and then loads the model. */
export async function begin(
  source: string | DocumentText,
  schema: Schema,
  options: Pick<ExtractOptions, "model">,
  rules: Rules<Pick<ExtractOptions, "model">>,
): Promise<DocumentText & { model: Model }> {
  const { text, pageStarts = [] } = typeof source === "string" ? { text: source } : { ...source };
  if (typeof text !== "string" || !Array.isArray(pageStarts)) {
    throw new InvalidArgumentError("The text to extract from must be a string, or what readDocument gives.");
  }
  checkOptions(options, rules);
  // A mistake should not have to wait for a download to show.
  read(schema);
  return { text, pageStarts, model: await modelOf({ model: options.model ?? defaultSettings().model }) };
}

export async function toItem(
  { json, quotes, confidence, coerced }: Found,
  schema: Schema,
): Promise<ExtractedItem> {
  const verdict = await parseWith(schema, JSON.parse(json));
  if ("problem" in verdict) {
    throw new InvalidArgumentError(
      `The schema accepted ${json} at first, and now refuses it: ${verdict.problem}`,
    );
  }
  return { value: verdict.value, quotes: [...quotes], confidence, ...(coerced && { coerced: [...coerced] }) };
}
