import type { Vocabulary } from "../../constrainer/vocabulary.ts";
import type { Cursor } from "./cursor.ts";

const QUOTES = `"'`;
const CLOSERS = '",]})';
const IN_NUMBER = "0123456789.eE";

const masks = new WeakMap<Vocabulary, Map<string, Uint32Array>>();

/**
 * The allowed tokens that may take a refused token's place in a document, where not all may. A model that ends a
 * value with the wrong mark still meant to end it, and its second choice may not: after `1` and a refused `,`, that
 * can be `0`. Nor is it led on through an escape, behind which the mask would pick the character.
 */
export function standIns(
  refused: number,
  vocabulary: Vocabulary,
  cursor: Pick<Cursor<unknown>, "mask" | "needsNoEscape">,
  endsNumber: boolean,
): Uint32Array | undefined {
  const narrowed = (marks: string, isKept: boolean): Uint32Array | undefined => {
    const alike = startingWith(marks, vocabulary);
    const mask = cursor.mask()?.map((word, index) => word & (isKept ? alike[index] : ~alike[index]));
    return mask?.some(Boolean) ? mask : undefined;
  };
  const mark = vocabulary.endTokens.includes(refused) ? "}" : firstOf(refused, vocabulary);
  // A quote may also open a value, so only the same quote stands in for it: `["` must not become `[]`.
  const closers = QUOTES.includes(mark)
    ? narrowed(mark, true)
    : CLOSERS.includes(mark)
      ? narrowed(CLOSERS, true)
      : undefined;
  if (closers) return closers;
  if (endsNumber) return narrowed(IN_NUMBER, false);
  return cursor.needsNoEscape ? narrowed("\\", false) : undefined;
}

function startingWith(marks: string, vocabulary: Vocabulary): Uint32Array {
  const known = masks.get(vocabulary) ?? new Map<string, Uint32Array>();
  let mask = known.get(marks);
  if (mask) return mask;
  mask = vocabulary.emptyMask();
  for (let token = 0; token < vocabulary.size; token++) {
    if (marks.includes(firstOf(token, vocabulary))) mask[token >>> 5] |= 1 << token;
  }
  masks.set(vocabulary, known.set(marks, mask));
  return mask;
}

function firstOf(token: number, vocabulary: Vocabulary): string {
  return String.fromCharCode(vocabulary.bytes(token)?.[0] ?? 0);
}
