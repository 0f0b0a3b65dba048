import type { Matcher } from "../../src/constrainer/matcher.ts";
import { endingOf } from "../../src/constrainer/state.ts";
import type { Vocabulary } from "../../src/constrainer/vocabulary.ts";

/** The matcher contradicts itself, or has led into a dead end. */
export class BrokenMatcher extends Error {
  override name = "BrokenMatcher";
}

const MOST_RANDOM_TOKENS = 120;
/** Of stopping where the text may end but could also go on, as a number can. */
const CHANCE_TO_END = 0.3;
/** A walk whose ending is longer than this many bytes is left unfinished. */
const LONGEST_ENDING = 20_000;
/** Tokens tried in each step of a walk, where a mask that is too wide or too narrow would show. */
const PROBES = 8;

/** How many tokens the matcher takes, and whether it takes them all and may then end. */
export function replay(
  matcher: Matcher,
  vocabulary: Vocabulary,
  tokens: readonly number[],
): { accepted: boolean; taken: number } {
  const refused = tokens.findIndex((token) => !take(matcher, vocabulary, token));
  return refused < 0
    ? { accepted: canEnd(matcher, vocabulary), taken: tokens.length }
    : { accepted: false, taken: refused };
}

/**
 * Draws tokens from the masks for a while, then follows the matcher's own ending, still through the
 * masks. Returns the text, or undefined where the ending is too long. `tokens` receives each token taken.
 */
export function walk(
  matcher: Matcher,
  vocabulary: Vocabulary,
  random: () => number,
  tokens: number[],
): string | undefined {
  const push = (token: number): void => {
    if (!take(matcher, vocabulary, token))
      throw new BrokenMatcher(`its own ending needs token ${token}, which is masked`);
    tokens.push(token);
  };
  for (let left = random() * MOST_RANDOM_TOKENS; left > 0; left--) {
    probe(matcher, vocabulary, random);
    const token = draw(matcher, vocabulary, random);
    if (token === undefined || (matcher.canEnd() && random() < CHANCE_TO_END)) break;
    push(token);
  }
  const ending = endingOf(matcher.state, LONGEST_ENDING);
  if (ending.length > LONGEST_ENDING) return undefined;
  for (const token of vocabulary.spell(ending) ?? []) push(token);
  if (!canEnd(matcher, vocabulary)) throw new BrokenMatcher("it cannot end after its own ending");
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytesOf(vocabulary, tokens));
}

export function bytesOf(vocabulary: Vocabulary, tokens: readonly number[]): Buffer {
  return Buffer.concat(tokens.flatMap((token) => vocabulary.bytes(token) ?? []));
}

function take(matcher: Matcher, vocabulary: Vocabulary, token: number): boolean {
  const isInMask = has(matcher.mask(), token);
  canEnd(matcher, vocabulary);
  if (matcher.accept(token) === isInMask) return isInMask;
  throw new BrokenMatcher(`mask() says ${isInMask} for token ${token}, and accept() the opposite`);
}

function canEnd(matcher: Matcher, { endTokens }: Vocabulary): boolean {
  const [mask, isComplete] = [matcher.mask(), matcher.canEnd()];
  if (endTokens.every((token) => has(mask, token) === isComplete)) return isComplete;
  throw new BrokenMatcher(`canEnd() says ${isComplete}, and the end tokens in mask() the opposite`);
}

function probe(matcher: Matcher, vocabulary: Vocabulary, random: () => number): void {
  const mask = matcher.mask();
  for (let count = 0; count < PROBES; count++) {
    // Cubed, because the low ids hold the punctuation that matters most.
    const token = Math.floor(random() ** 3 * vocabulary.size);
    if (matcher.allows(token) === has(mask, token)) continue;
    throw new BrokenMatcher(`mask() says ${has(mask, token)} for token ${token}, and allows() the opposite`);
  }
}

/**
 * A text token from the mask, or undefined where only the end is left. Uniform draws would never
 * leave the first free string, so most draws are single bytes, JSON's punctuation or steps toward the end.
 */
function draw(matcher: Matcher, vocabulary: Vocabulary, random: () => number): number | undefined {
  const mask = matcher.mask();
  const pick = (tokens: readonly number[]): number | undefined =>
    tokens[Math.floor(random() * tokens.length)];
  const allowed = (tokens: readonly number[]): number[] => tokens.filter((token) => has(mask, token));
  const spell = (bytes: Iterable<number>): number[] =>
    [...bytes].flatMap((byte) => vocabulary.spell(Uint8Array.of(byte)) ?? []);

  const roll = random();
  let token: number | undefined;
  if (roll < 0.3) token = pick(allowed(spell(PUNCTUATION)));
  else if (roll < 0.55) token = pick(allowed(spell(VISIBLE_BYTES)));
  else if (roll < 0.7 && !matcher.canEnd()) token = vocabulary.spell(matcher.state.towardEnd())?.[0];
  token ??= anyTextToken(mask, vocabulary, random);
  if (token === undefined && !matcher.canEnd()) throw new BrokenMatcher("dead end: the mask is empty");
  return token;
}

const PUNCTUATION = Buffer.from('"",,:[]{}');
const VISIBLE_BYTES = Uint8Array.from({ length: 256 - 0x21 }, (_, index) => 0x21 + index);

function anyTextToken(mask: Uint32Array, vocabulary: Vocabulary, random: () => number): number | undefined {
  const text = mask.slice();
  for (const token of vocabulary.endTokens) text[token >>> 5] &= ~(1 << (token & 31));
  const words: number[] = [];
  for (let word = 0; word < text.length; word++) if (text[word] !== 0) words.push(word);
  if (words.length === 0) return undefined;
  const word = words[Math.floor(random() * words.length)];
  const tokens = Array.from({ length: 32 }, (_, bit) => word * 32 + bit).filter((token) => has(text, token));
  const token = tokens[Math.floor(random() * tokens.length)];
  if (vocabulary.bytes(token) === null) throw new BrokenMatcher(`control token ${token} is in the mask`);
  return token;
}

function has(mask: Uint32Array, token: number): boolean {
  return (mask[token >>> 5] & (1 << (token & 31))) !== 0;
}
