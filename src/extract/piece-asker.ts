import { stringifyExactJson } from "../core/exact-json.ts";
import type { Message } from "../core/messages.ts";
import { ValueRejectedError } from "../generator/errors.ts";
import type { FunctionDefinition } from "../generator/functions.ts";
import { Generator } from "../generator/generator.ts";
import { type CallOptions, type GeneratorOptions, splitGeneratorOptions } from "../generator/options.ts";
import type { Problem, Reply } from "../generator/results.ts";
import { ContextOverflowError } from "../models/errors.ts";
import type { Model } from "../models/model.ts";
import { type Schema, toJsonSchema } from "../schema/standard-schema.ts";
import { shownText } from "./answer-items.ts";
import { mostCopiesIn } from "./item-words.ts";
import { type Piece, type PieceSize, piecesOf, type TextSource } from "./pieces.ts";

export interface ExtractorOptions
  extends Pick<GeneratorOptions, "prompter" | "templateVariables">,
    Omit<CallOptions, "maxTokens" | "maxLength"> {
  /** What counts as an item, such as "Each payment, with its payer". */
  readonly description?: string | undefined;
  /** The most tokens of the text in one prompt. Default: 512, for one record 2,048, or less where the context is small. */
  readonly pieceTokens?: number | undefined;
  /** About how many tokens neighbouring pieces share. Default: an eighth of a piece. At most: a quarter. */
  readonly overlapTokens?: number | undefined;
}

export interface PieceAnswer {
  /** With problems, it holds the closest valid values. */
  readonly reply: Reply<unknown>;
  readonly problems: readonly Problem[];
}

/** Small models overlook more in a longer piece. */
const DEFAULT_PIECE_TOKENS = 512;
export const LEAST_PIECE_TOKENS = 16;
/** JSON is often this many times as long as the dense text that it comes from. */
const ANSWER_RATIO = 3;
/** An answer is stopped at this many times the length of its piece and schema. */
const MAX_ANSWER_RATIO = 10;

export const UNENDED = "the model's answer did not come to an end";

export function notValid(problem: string): string {
  return `the model's answer was not valid: ${problem.replace(/\.$/, "")}`;
}

/** Cuts a text into pieces that leave room for an answer, and asks the model about one. */
export class PieceAsker {
  readonly size: PieceSize;
  private readonly generator: Generator;
  private readonly system: Message;
  private readonly decoding: CallOptions;
  private readonly schemaLength: number;

  /** @param output The longest schema that will be asked for. */
  constructor(instruction: string, output: Schema, model: Model, options: ExtractorOptions) {
    const { description, pieceTokens = DEFAULT_PIECE_TOKENS, overlapTokens, ...rest } = options;
    const [own, decoding] = splitGeneratorOptions(rest);
    this.generator = new Generator<readonly FunctionDefinition[]>([], model, own);
    this.system = { role: "system", content: [instruction, description].filter(Boolean).join("\n\n") };
    this.decoding = decoding;
    this.schemaLength = stringifyExactJson(toJsonSchema(output)).length;

    const fixed = this.generator.countTokens(this.messages("."), { output });
    const tokens = Math.min(pieceTokens, Math.floor((model.contextSize - fixed) / (1 + ANSWER_RATIO)));
    if (tokens < LEAST_PIECE_TOKENS) {
      throw new ContextOverflowError(fixed + LEAST_PIECE_TOKENS * (1 + ANSWER_RATIO), model.contextSize);
    }
    const overlap = Math.min(overlapTokens ?? tokens / 8, tokens / 4);
    this.size = { tokens, overlap, countTokens: (text) => model.tokenize(text).length };
  }

  pieces(source: TextSource, from?: number): AsyncGenerator<Piece> {
    return piecesOf(source, this.size, from);
  }

  /** A rejected value is a problem of the answer. It throws if the closest answer fails a refinement too. */
  async ask(piece: Piece, output: Schema, signal: AbortSignal): Promise<PieceAnswer> {
    const maxLength = MAX_ANSWER_RATIO * (piece.text.length + this.schemaLength);
    const maxCopies = (json: string): number => mostCopiesIn(piece.text, json);
    const options = { ...this.decoding, maxLength, output, signal };
    try {
      const reply = await this.generator.respond(this.messages(shownText(piece)), options, maxCopies);
      return { reply, problems: [] };
    } catch (error) {
      if (!(error instanceof ValueRejectedError && error.closest)) throw error;
      return { reply: error.closest, problems: error.problems };
    }
  }

  private messages(text: string): Message[] {
    return [this.system, { role: "user", content: text }];
  }
}
