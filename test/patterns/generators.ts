import fc from "fast-check";
import type { Language } from "../../src/patterns/pattern.ts";

const ATOMS = [
  "a",
  "a",
  "b",
  "b",
  "A",
  "-",
  "😀",
  ".",
  "[ab]",
  "[^a]",
  "\\w",
  "\\W",
  "\\s",
  "[^]",
  "\\p{Ll}",
];
const QUANTIFIERS = ["*", "+", "?", "*?", "+?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0,3}?", "{0}"];

/** Patterns that are valid under the `u` flag, given that the extra atoms are. */
export function patterns(extraAtoms: string[] = []) {
  const atom = fc.constantFrom(...ATOMS, ...extraAtoms);
  const quantifier = fc.constantFrom(...QUANTIFIERS);
  const nested = (depth: number): fc.Arbitrary<string> => {
    const terms = [atom, atom, fc.tuple(atom, quantifier).map((parts) => parts.join(""))];
    terms.push(fc.constantFrom("^", "$", "\\b", "\\B", "|", "|"));
    if (depth > 0) {
      const body = nested(depth - 1);
      const look = fc.constantFrom("?=", "?!", "?<=", "?<!");
      terms.push(fc.tuple(body, fc.option(quantifier)).map(([inner, count]) => `(${inner})${count ?? ""}`));
      terms.push(fc.tuple(look, body).map(([kind, inner]) => `(${kind}${inner})`));
    }
    return fc.array(fc.oneof(...terms), { maxLength: 4 }).map((parts) => parts.join(""));
  };
  return fc
    .tuple(fc.constantFrom("", "^"), nested(3), fc.constantFrom("", "$"))
    .map((parts) => parts.join(""));
}

export const texts = fc.array(fc.string({ unit: fc.constantFrom(..."aaabbA- \n😀ſ"), maxLength: 6 }), {
  minLength: 25,
  maxLength: 25,
});

/** RegExp's answer, from each code point in turn: V8's own search also starts inside surrogate pairs. */
export function nativeTest(source: string, text: string, flags = "") {
  const regExp = new RegExp(source, `uy${flags}`);
  let index = 0;
  return ["", ...text].some((char) => {
    index += char.length;
    regExp.lastIndex = index;
    return regExp.test(text);
  });
}

/** Random members of a language. The ends of each edge are favoured, since mistakes gather there. */
export function walks({ dfa, minLength, maxLength }: Language, count: number, maxSteps: number) {
  if (!dfa.canFinish(0, minLength, maxLength)) return [];
  const dice = fc.array(fc.noBias(fc.nat()), { maxLength: maxSteps, size: "max" });
  return fc.sample(dice, { seed: 1, numRuns: count }).map((rolls) => {
    let [state, length, text] = [0, 0, ""];
    for (const roll of rolls) {
      const open = dfa
        .edges(state)
        .filter(({ target }) => dfa.canFinish(target, minLength - length - 1, maxLength - length - 1));
      if (open.length === 0) break;
      const { first, last, target } = open[(roll >> 2) % open.length];
      text += String.fromCodePoint([first, last][roll % 4] ?? first + ((roll >> 10) % (last - first + 1)));
      state = target;
      length++;
    }
    return text + dfa.finish(state, minLength - length, maxLength - length);
  });
}
