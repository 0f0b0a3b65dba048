import { JsonSchemaConstraint } from "../../src/constrainer/json-schema-constraint.ts";
import type { Matcher } from "../../src/constrainer/matcher.ts";
import { endingOf } from "../../src/constrainer/state.ts";
import { Vocabulary } from "../../src/constrainer/vocabulary.ts";

const END_TOKEN = 256;

/** Tokens that span the boundaries of keys, values, escapes and characters. */
const SPANNING = [
  ...['{"', '":', '": ', '":"', '","', '"}', '"]', '"},{"', '":1,"a"', 'a"', 'a":', 'b","a"', '":"","a":'],
  ...["ab", "aa", "abc", "12", "10", "1,1", "0]", ".5", "e-1", "true", "null,", "[[", "]]", "{}", "\n  "],
  ...["\\n", '\\"', "\\u00", "\\ud83d", "é", "😀", 'é"'],
].map((text) => Buffer.from(text));

/** Token b is the byte b. After the end token come a few longer ones. */
export const SMALL_VOCABULARY = new Vocabulary(
  [
    ...Array.from({ length: 256 }, (_, byte) => Uint8Array.of(byte)),
    null,
    ...SPANNING,
    Buffer.from("😀").subarray(0, 2),
    Buffer.from('😀"').subarray(2),
  ],
  { endTokens: [END_TOKEN] },
);

export function start(schema, options?): Matcher {
  return new JsonSchemaConstraint(schema, options).start(SMALL_VOCABULARY);
}

export function feed(matcher: Matcher, text: string | Uint8Array): boolean {
  return [...Buffer.from(text)].every((byte) => matcher.accept(byte));
}

export function produces(constraint: { start(vocabulary: Vocabulary): Matcher }, text: string | Uint8Array) {
  const matcher = constraint.start(SMALL_VOCABULARY);
  return feed(matcher, text) && matcher.canEnd();
}

export function tokensIn(mask: Uint32Array): number[] {
  const tokens: number[] = [];
  for (let token = 0; token < mask.length * 32; token++) {
    if (mask[token >>> 5] & (1 << (token & 31))) tokens.push(token);
  }
  return tokens;
}

/** The tokens that the mask and a check of every single token disagree on. */
export function maskErrors(matcher: Matcher, vocabulary: Vocabulary): number[] {
  const mask = matcher.mask();
  const errors: number[] = [];
  for (let token = 0; token < vocabulary.size; token++) {
    if (matcher.allows(token) !== ((mask[token >>> 5] & (1 << (token & 31))) !== 0)) errors.push(token);
  }
  return errors;
}

/** The printable ASCII characters that may come next. */
export function nextCharacters(matcher: Matcher): string {
  return String.fromCharCode(...tokensIn(matcher.mask()).filter((token) => token > 0x20 && token < 0x7f));
}

const LIKELY = new Set(Buffer.from('""",,:[]{}abc012-'));

/** Follows `picks` through the masks, and then the matcher's own ending. Throws at a dead end. */
export function walk(matcher: Matcher, picks: readonly number[], onStep = (): void => {}): string {
  const bytes: number[] = [];
  for (const pick of picks) {
    onStep();
    const allowed = tokensIn(matcher.mask());
    if (allowed.length === 0) throw new Error(`Dead end after ${Buffer.from(bytes)}`);
    const likely = allowed.filter((token) => LIKELY.has(token) || token > END_TOKEN);
    const pool = pick % 5 > 0 && likely.length > 0 ? likely : allowed;
    const token = pool[Math.floor(pick / 5) % pool.length];
    if (!matcher.accept(token)) throw new Error(`Token ${token} is in the mask, but was refused`);
    bytes.push(...(SMALL_VOCABULARY.bytes(token) ?? []));
  }
  const ending = endingOf(matcher.state, 100_000);
  if (!feed(matcher, ending) || !matcher.canEnd()) throw new Error(`No ending after ${Buffer.from(bytes)}`);
  return new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from([...bytes, ...ending]));
}
