import { cardinalMeant, cardinalsIn, NUMERAL, numbersMeant, scaled } from "../../engine/values/numbers.ts";
import { ambiguous, type Phrase, type Reading, type ReadingOptions } from "./reading.ts";

const NUMERALS = new RegExp(String.raw`(?:(?<![\p{L}.])\.)?${NUMERAL}(?:e[-+]?\d\d?\b)?`, "gu");
const MINUS =
  /(?:(?:(?<![\p{L}\d])|\b(?:chf|eur|gbp|usd))[-−–](?:\p{Sc} ?|[a-z]{3} )?|\b(?:minus|negative) \p{Sc}?)$/u;
/** Ledgers write `12.50-`. A price such as `12,-` is not negative. */
const TRAILING_MINUS = /^[-−](?: |$)/;

/** The power of ten that a word after a numeral stands for. */
const POWERS: readonly (readonly [RegExp, number])[] = [
  [/^ hundred\b/, 2],
  [/^(?:k| thousand| tausend| tsd)\b/, 3],
  [/^ ?(?:mn|mio|mln|million(?:s|en)?|millones|millón|milion[ei]|miljoen|milh(?:ão|ões))(?!\p{L})/u, 6],
  [/^ ?(?:bn|mrd|billion|milliard(?:s|en?)?|miljard)\b/, 9],
];
/** These change a number too. To pass over them, as over a unit, would give a wrong value. */
const OTHER_SCALES =
  /[¼-¾⅐-⅞十百千万萬億亿만억]|^-(?:first|second|\w+th)\b|\b(?:tenths?|hundredths?|half|halves|quarters?|thirds?|dozens?|hundreds?|thousands?|mil|mila|mille|duizend|lakhs?|crores?|\w*illi(?:on|ard)\w*)\b|тыс|млн|млрд/;

/** The one number in some words, such as "1.234,50 €", "$1.2 million" or "twelve hundred". */
export function readNumber(words: string, { locale }: ReadingOptions): Reading {
  const text = words.toLowerCase().replace(/\s+/g, " ");
  const numerals = [...text.replace(/(?<=\b[ck]?m)[23]\b/g, " ").matchAll(NUMERALS)];
  const found = numerals.length > 0 ? numerals : cardinalsIn(text);
  if (found.length === 0) return { doubt: "it is not a number" };
  if (found.length > 1) return { doubt: "it holds more than one number" };

  const [{ 0: spelt, index }] = found;
  const [before, after] = [text.slice(0, index), text.slice(index + spelt.length)];
  // Only beside a currency is `5m` no length.
  const rest = /\p{Sc} ?$/u.test(before) ? after.replace(/^m\b/, "mn").replace(/^b\b/, "bn") : after;
  const [scale = /^/, power = 0] = POWERS.find(([word]) => word.test(rest)) ?? [];
  const others = [before, rest.replace(scale, "")];
  if (others.some((each) => OTHER_SCALES.test(each))) return { doubt: "it is not a plain number" };

  const sign = MINUS.test(before) || TRAILING_MINUS.test(after) ? "-" : "";
  const unsigned = numerals.length > 0 ? numbersMeant(spelt, decimalMarkOf(locale)) : cardinalMeant(spelt);
  const meanings = unsigned.map((number) => scaled(sign + number, power));
  const [json] = meanings;
  if (json === undefined) return { doubt: "it is not a plain number" };
  if (meanings.length > 1) return ambiguous(meanings, json);
  if (cardinalsIn(others.join(" ")).length > 0) return { json, doubt: "it holds more than one number" };
  if (!sign && /\p{L}[-_/]$/u.test(before)) return { json, doubt: "it is a code, and not a number" };
  // Accounts write a loss in brackets, and prose an aside.
  if (!sign && /^\(.*\)$/.test(text)) return { json, doubt: `it could mean ${json} or -${json}` };
  return { json };
}

/** Each number of a text, with the word that scales it. */
export function numberPhrasesIn(text: string): Phrase[] {
  // Not `toLowerCase`, which can change a text's length.
  const lower = text.replace(/[A-Z]|\s/g, (each) => each.trim().toLowerCase() || " ");
  let end = 0;
  return [...lower.matchAll(NUMERALS), ...cardinalsIn(lower)]
    .sort((a, b) => a.index - b.index)
    .flatMap(({ 0: spelt, index }) => {
      if (index < end) return [];
      const after = lower.slice(index + spelt.length, index + spelt.length + 20);
      const isShortScale = /\p{Sc}/u.test(lower.charAt(index - 1)) && /^[mb]\b/.test(after);
      const scale = POWERS.map(([word]) => word.exec(after)?.[0]).find(Boolean) ?? "";
      end = index + spelt.length + (isShortScale ? 1 : scale.length);
      const start = isShortScale ? index - 1 : index;
      return { index: start, text: text.slice(start, end) };
    });
}

function decimalMarkOf(locale: string | undefined): string | undefined {
  return locale && new Intl.NumberFormat(locale, { numberingSystem: "latn" }).format(0.5)[1];
}
