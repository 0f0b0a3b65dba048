import { ValidationError, ValueRejectedError } from "../generator/errors.ts";
import type { Model } from "../models/model.ts";
import { parseWith, type Schema, toJsonSchema } from "../schema/standard-schema.ts";
import { itemsIn, within, withoutRepeats } from "./answer-items.ts";
import { isMadeUp } from "./item-words.ts";
import { listOf } from "./list-schema.ts";
import { type Found, type Held, merge } from "./overlap.ts";
import { type ExtractorOptions, notValid, PieceAsker, UNENDED } from "./piece-asker.ts";
import { type Piece, piecesOf, type TextSource, wordEnd } from "./pieces.ts";

/** A part of the text whose items may be incomplete. */
export interface Gap {
  readonly start: number;
  readonly end: number;
  readonly reason: string;
}

export interface PieceResult {
  readonly items: readonly Found[];
  readonly gaps: readonly Gap[];
}

interface Answer {
  readonly items: readonly Found[];
  /** Why the items may not be all. */
  readonly failure?: string | undefined;
  /** Whether the model went on only by repeating itself. */
  readonly isStuck?: boolean;
}

/** An answer that outgrows a piece this short has lost its way, and halving the piece would not help. */
const LEAST_SPLIT_TOKENS = 96;

const INSTRUCTION =
  "Extract every matching item from the user's text, in the order of the text. Use only what the text says, " +
  "and copy its words exactly. If it holds no such item, answer with an empty list.";

/** Finds the items of one schema in pieces of text. */
export class Extractor {
  private readonly asker: PieceAsker;
  private readonly output: Schema;

  constructor(schema: Schema, model: Model, options: ExtractorOptions) {
    this.output = listOf(schema);
    this.asker = new PieceAsker(INSTRUCTION, this.output, model, options);
  }

  pieces(source: TextSource, from?: number): AsyncGenerator<Piece> {
    return this.asker.pieces(source, from);
  }

  /** Where the answer does not fit or is not valid, smaller pieces are read in its place. */
  async read(piece: Piece, signal: AbortSignal): Promise<PieceResult> {
    const { items, failure, isStuck } = await this.ask(piece, signal);
    if (failure === undefined) return { items, gaps: [] };
    const isPlaced = items.length > 0 && items.every(({ quotes }) => quotes.length > 0);
    if (isStuck && isPlaced) return this.readAfter(items, piece, signal);
    const tokens = this.asker.size.countTokens(piece.text);
    if (tokens >= LEAST_SPLIT_TOKENS) return this.readInParts(piece, Math.ceil(0.6 * tokens), signal);
    return { items, gaps: [{ start: piece.start, end: piece.start + piece.text.length, reason: failure }] };
  }

  /** A model that got stuck has read the piece up to its last item, so it starts afresh from there. */
  private async readAfter(
    items: readonly Found[],
    { text, start, header }: Piece,
    signal: AbortSignal,
  ): Promise<PieceResult> {
    const end = wordEnd(text, Math.max(...items.map((item) => item.end)) - start);
    const rest = await this.read({ text: text.slice(end), start: start + end, header }, signal);
    return { items: [...items, ...rest.items], gaps: rest.gaps };
  }

  private async readInParts(
    { text, start, header }: Piece,
    tokens: number,
    signal: AbortSignal,
  ): Promise<PieceResult> {
    const result = { items: [] as Found[], gaps: [] as Gap[] };
    const size = { ...this.asker.size, tokens, overlap: Math.min(this.asker.size.overlap, tokens / 4) };
    let held: Held | undefined;
    for await (const inner of piecesOf([text], size)) {
      const own = inner.header && { ...inner.header, start: start + inner.header.start };
      const part = { ...inner, start: start + inner.start, header: header ?? own };
      const { items, gaps } = await this.read(part, signal);
      const merged = merge(held, part, items);
      held = merged.held;
      result.items.push(...merged.settled);
      result.gaps.push(...gaps);
    }
    return result;
  }

  private async ask(piece: Piece, signal: AbortSignal): Promise<Answer> {
    if (piece.text.trim() === "") return { items: [] };
    try {
      return await this.answer(piece, this.output, signal).catch((error: unknown) => {
        if (!(error instanceof ValueRejectedError)) throw error;
        return this.answerItemByItem(piece, signal);
      });
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      return { items: [], failure: notValid(error.problem) };
    }
  }

  /** A rejected value costs only its item. It throws if the closest list fails a refinement too. */
  private async answer(piece: Piece, output: Schema, signal: AbortSignal): Promise<Answer> {
    const { reply, problems } = await this.asker.ask(piece, output, signal);
    const items = itemsIn(reply, problems, piece);
    if (reply.finishReason === "length") {
      // The last item may have been closed before its end.
      const whole = withoutRepeats(items.slice(0, -1), { unquoted: true });
      const isStuck = reply.cutBy === "repetition";
      return { items: whole, failure: UNENDED, isStuck };
    }
    const ofList = problems.find((problem) =>
      items.every((_, index) => within(index, [problem]).length === 0),
    );
    const real = items.filter(
      ({ json, confidence, problems }) => problems || !isMadeUp(piece.text, json, confidence),
    );
    return { items: withoutRepeats(real, { unquoted: false }), failure: ofList && notValid(ofList.message) };
  }

  /** Asks with the same prompt and no refinements, and then applies those to the items that are not rejected. */
  private async answerItemByItem(piece: Piece, signal: AbortSignal): Promise<Answer> {
    const answer = await this.answer(piece, toJsonSchema(this.output), signal);
    const items: Found[] = [];
    let { failure } = answer;
    for (const item of answer.items) {
      const verdict = item.problems ? {} : await parseWith(this.output, [JSON.parse(item.json)]);
      if ("problem" in verdict) failure ??= notValid(String(verdict.problem));
      else items.push(item);
    }
    return { ...answer, items, failure };
  }
}
