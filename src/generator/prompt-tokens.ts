import { InvalidArgumentError } from "../core/errors.ts";
import { ContextOverflowError } from "../models/errors.ts";
import type { Model } from "../models/model.ts";
import type { Prompt } from "../prompters/prompter.ts";
import { CONTROL_BYTES } from "./cursor.ts";
import type { Markup } from "./script.ts";

// A leading U+FEFF is the model's text like any other character, so it is kept.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function textOf(bytes: ArrayLike<number>): string {
  return decoder.decode(Uint8Array.from(bytes));
}

export function bytesOf(model: Model, token: number): Uint8Array {
  return model.vocabulary.bytes(token) ?? CONTROL_BYTES;
}

/** Looks up control tokens and joins adjacent strings. A marker that the vocabulary lacks is text. */
export function resolve(model: Model, ...prompts: Prompt[]): Markup {
  const pieces: (string | number)[] = [];
  for (const part of prompts.flat()) {
    const piece = part?.constructor === Object ? lookUp(model, part as { special: string }) : part;
    const isToken = Number.isInteger(piece) && Number(piece) >= 0 && Number(piece) < model.vocabulary.size;
    if (typeof piece !== "string" && !isToken) {
      throw new InvalidArgumentError(
        `A prompt holds strings, ids of the model's tokens and { special } parts, not ${String(part)}.`,
      );
    }
    if (typeof piece === "string" && typeof pieces.at(-1) === "string") pieces[pieces.length - 1] += piece;
    else if (piece !== "") pieces.push(piece as string | number);
  }
  return pieces;
}

export function tokenizeMarkup(model: Model, pieces: Markup): number[] {
  return pieces.flatMap((piece) => (typeof piece === "string" ? model.tokenize(piece) : piece));
}

/** A whole prompt, from the model's start tokens on. */
export function tokenizePrompt(model: Model, ...prompts: Prompt[]): number[] {
  const { startTokens = [], vocabulary, contextSize } = model;
  const pieces = resolve(model, ...prompts);
  // Tokenizing megabytes takes seconds, and their length alone shows that they cannot fit.
  const length = pieces.reduce<number>(
    (sum, piece) => sum + (typeof piece === "string" ? piece.length : 0),
    0,
  );
  const fewest = Math.ceil(length / vocabulary.longestToken);
  if (fewest > contextSize) throw new ContextOverflowError(fewest, contextSize);
  const own = tokenizeMarkup(model, pieces);
  const tokens = startTokens.every((token, index) => own[index] === token) ? own : [...startTokens, ...own];
  // A model needs something to read, and an end token is what lies between its training documents.
  return tokens.length > 0 ? tokens : vocabulary.endTokens.slice(0, 1);
}

/** Tokens that spell exactly these bytes: the tokenizer's own if it can. Undefined where none do. */
export function tokenizeBytes(model: Model, bytes: Uint8Array): number[] | undefined {
  const tokens = model.tokenize(textOf(bytes));
  // They differ where the bytes split a character, or where the tokenizer normalizes its input.
  const spelled = tokens.flatMap((token) => [...bytesOf(model, token)]);
  const isExact = spelled.length === bytes.length && spelled.every((byte, index) => byte === bytes[index]);
  return isExact ? tokens : model.vocabulary.spell(bytes);
}

function lookUp(model: Model, { special }: { special: string }): string | number {
  return model.controlTokens?.get(special) ?? special;
}
