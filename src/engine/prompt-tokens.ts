// Tokenizing megabytes takes seconds, so a prompt that cannot fit is refused on an estimate of its size.

import { shareEventLoop } from "../core/event-loop.ts";
import { ContextOverflowError } from "../models/errors.ts";
import type { Model } from "../models/model.ts";
import type { Prompt } from "../prompters/prompter.ts";
import { resolve, tokenizeMarkup } from "./tokenize.ts";

type Pieces = readonly (string | number)[];

const SAMPLES = 32;
const SAMPLE_LENGTH = 1000;

const CHUNK_LENGTH = 8000;
/** A generous bound on the tokens that cutting a text in two adds. */
const TOKENS_PER_CUT = 16;

/** A whole prompt, from the model's start tokens on. */
export function tokenizePrompt(model: Model, ...prompts: Prompt[]): number[] {
  const pieces = piecesOf(model, prompts);
  if (isLong(model, pieces)) refuseFarOverflow(model, pieces);
  return withStartTokens(model, tokenizeMarkup(model, pieces));
}

/** The same tokens as `tokenizePrompt`. Other requests are served while a long prompt is read. */
export async function tokenizePromptInSlices(model: Model, ...prompts: Prompt[]): Promise<number[]> {
  const pieces = piecesOf(model, prompts);
  if (!isLong(model, pieces)) return withStartTokens(model, tokenizeMarkup(model, pieces));

  await shareEventLoop();
  if (refuseFarOverflow(model, pieces) > model.contextSize) await refuseNearOverflow(model, pieces);
  const tokens: number[][] = [];
  for (const piece of pieces) {
    await shareEventLoop();
    tokens.push(tokenizeMarkup(model, [piece]));
  }
  return withStartTokens(model, tokens.flat());
}

/** Exact for a short prompt, and from samples for a long one. */
export function estimatePromptTokens(model: Model, prompt: Prompt): number {
  const pieces = piecesOf(model, [prompt]);
  return lengthOf(pieces) > SAMPLES * SAMPLE_LENGTH
    ? sampleTokens(model, pieces)
    : withStartTokens(model, tokenizeMarkup(model, pieces)).length;
}

/** Tokens and texts, with the whitespace that the model's tokenizer gives them in a whole prompt. */
function piecesOf(model: Model, prompts: Prompt[]): Pieces {
  const pieces = resolve(model, ...prompts);
  // Adjacent texts have been joined, so a text's neighbours are tokens.
  const tokenAt = (index: number): number | undefined => pieces[index] as number | undefined;
  return pieces.map((piece, index) =>
    typeof piece === "string"
      ? (model.spacing?.(piece, tokenAt(index - 1), tokenAt(index + 1)) ?? piece)
      : piece,
  );
}

function withStartTokens({ startTokens = [], vocabulary }: Model, own: number[]): number[] {
  const tokens = startTokens.every((token, index) => own[index] === token) ? own : [...startTokens, ...own];
  // A model needs something to read, and an end token is what lies between its training documents.
  return tokens.length > 0 ? tokens : vocabulary.endTokens.slice(0, 1);
}

function lengthOf(pieces: Pieces): number {
  return pieces.reduce<number>((sum, piece) => sum + (typeof piece === "string" ? piece.length : 0), 0);
}

function isLong({ contextSize }: Model, pieces: Pieces): boolean {
  return lengthOf(pieces) > Math.max(SAMPLES * SAMPLE_LENGTH, 2 * contextSize);
}

/** Samples can mislead, so they decide only by a wide margin. Returns their estimate. */
function refuseFarOverflow(model: Model, pieces: Pieces): number {
  const { contextSize, vocabulary } = model;
  const fewest = Math.ceil(lengthOf(pieces) / vocabulary.longestToken);
  const estimate = Math.max(fewest, sampleTokens(model, pieces));
  if (fewest > contextSize || estimate > 2 * contextSize) {
    throw new ContextOverflowError(estimate, contextSize, true);
  }
  return estimate;
}

/** Counts in chunks, because an exact count of one long piece cannot pause. */
async function refuseNearOverflow(model: Model, pieces: Pieces): Promise<void> {
  let count = 0;
  let cuts = 0;
  for (const piece of pieces) {
    const chunks = typeof piece === "string" ? chunksOf(piece) : [piece];
    cuts += Math.max(0, chunks.length - 1);
    for (const chunk of chunks) {
      await shareEventLoop();
      count += tokenizeMarkup(model, [chunk]).length;
    }
  }
  if (count - cuts * TOKENS_PER_CUT > model.contextSize) {
    throw new ContextOverflowError(count, model.contextSize, cuts > 0);
  }
}

function chunksOf(text: string): string[] {
  const length = Math.ceil(text.length / CHUNK_LENGTH);
  return Array.from({ length }, (_, index) => text.slice(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH));
}

/** Counts the tokens of samples that are spread evenly over the text. */
function sampleTokens(model: Model, pieces: Pieces): number {
  const texts = pieces.filter((piece) => typeof piece === "string");
  const text = texts.join("");
  const stride = text.length / SAMPLES;
  let sampled = 0;
  for (let index = 0; index < SAMPLES; index++) {
    const start = Math.floor(index * stride);
    sampled += model.tokenize(text.slice(start, start + SAMPLE_LENGTH)).length;
  }
  return Math.ceil((sampled * stride) / SAMPLE_LENGTH) + pieces.length - texts.length;
}
