// Asks for the one record of a document. A long document is asked about piece by piece, for what each holds of it.

import { NothingToQuoteError } from "../../core/errors.ts";
import { isJsonObject, type JsonSchema } from "../../core/json-schema.ts";
import { ValidationError } from "../../generator/errors.ts";
import type { Model } from "../../models/model.ts";
import { type Schema, toJsonSchema } from "../../schema/standard-schema.ts";
import { shownText } from "../answer-items.ts";
import type { Gap } from "../extractor.ts";
import { type ExtractorOptions, notValid, PieceAsker, UNENDED } from "../piece-asker.ts";
import type { Piece, TextSource } from "../pieces.ts";
import { type Members, membersOf, wholeRecord } from "./members.ts";

export interface PieceReading extends Members {
  readonly gaps: readonly Gap[];
}

/** A record is better read from one prompt than merged from several, so its pieces are longer than a list's. */
const DEFAULT_PIECE_TOKENS = 2048;

const INSTRUCTION =
  "The user's text is one document. Extract its record. Use only what the text says, and copy its words exactly.";

export class RecordReader {
  private readonly asker: PieceAsker;
  private readonly schema: Schema;
  private readonly forFirst: JsonSchema;
  private readonly forLater: JsonSchema;

  constructor(schema: Schema, model: Model, options: ExtractorOptions) {
    const { pieceTokens = DEFAULT_PIECE_TOKENS } = options;
    this.asker = new PieceAsker(INSTRUCTION, schema, model, { ...options, pieceTokens });
    this.schema = schema;
    this.forFirst = withShortLists(toJsonSchema(schema));
    this.forLater = without(this.forFirst, ["required", "minProperties", "dependentRequired"]);
  }

  pieces(source: TextSource, from?: number): AsyncGenerator<Piece> {
    return this.asker.pieces(source, from);
  }

  async read(piece: Piece, signal: AbortSignal): Promise<PieceReading> {
    const isWhole = piece.start === 0 && piece.next === undefined;
    const nothing = (reason?: string): PieceReading => {
      const gaps = reason ? [{ start: piece.start, end: piece.start + piece.text.length, reason }] : [];
      return { fields: [], lists: [], gaps };
    };
    if (shownText(piece).trim() === "") return nothing();
    // The first piece gives every required field, so that a record results. A later piece may have a surer value.
    const partial = piece.start === 0 ? [this.forFirst, this.forLater] : [this.forLater];
    for (const schema of isWhole ? [this.schema] : partial) {
      try {
        const answer = await this.asker.ask(piece, schema, signal);
        if (answer.reply.finishReason === "length") return nothing(UNENDED);
        return { ...(isWhole ? wholeRecord : membersOf)(answer, piece), gaps: [] };
      } catch (error) {
        if (error instanceof ValidationError) return nothing(notValid(error.problem));
        if (!(error instanceof NothingToQuoteError)) throw error;
        if (isWhole) return nothing(`the text holds nothing to quote for ${error.pointer || "the record"}`);
      }
    }
    return nothing();
  }
}

/** A list may have all its items in other pieces. */
function withShortLists(schema: JsonSchema): JsonSchema {
  const shortened = without(schema, ["minItems"]);
  if (!isJsonObject(shortened) || !isJsonObject(shortened.properties)) return shortened;
  const properties = Object.entries(shortened.properties as Record<string, JsonSchema>).map(
    ([key, member]) => [key, without(member, ["minItems"])],
  );
  return { ...shortened, properties: Object.fromEntries(properties) };
}

function without(schema: JsonSchema, keywords: readonly string[]): JsonSchema {
  if (!isJsonObject(schema)) return schema;
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));
}
