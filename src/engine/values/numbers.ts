import { parseDecimal } from "../../constrainer/shapes/decimal.ts";

/** The source of a pattern for digits with the marks between them. */
export const NUMERAL = String.raw`\d(?:[.,'’_]?\d|\s\d{3}(?!\d))*`;

/** Groups of three digits, or India's groups of two before them, then a fraction, then an exponent. */
const SPELLINGS = [
  /^(?<whole>\d*)(?:\.(?<fraction>\d*))?(?:e(?<exponent>[-+]?\d{1,2}))?$/i,
  /^(?<whole>[1-9]\d{0,2}(?:,\d{2})*(?:,\d{3})+)(?:\.(?<fraction>\d+))?$/,
  /^(?<whole>[1-9]\d{0,2}(?:[\s_'’]\d{3})+)(?:[.,](?<fraction>\d+))?$/,
  /^(?<whole>[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,(?<fraction>\d+))?$/,
];

/**
 * The JSON of each number that a text can stand for. The text is the model's, written in code where a point is
 * the decimal mark, so `1,200` has one meaning. `1.200` has two, since a request may have spelt 1200 so.
 * @param decimalMark Where it is known, it leaves one meaning.
 */
export function numbersMeant(text: string, decimalMark?: string): string[] {
  const [, sign = "", unsigned = ""] = /^([-−+]?)(.*\d.*)$/.exec(text.trim()) ?? [];
  const readings =
    unsigned === ""
      ? []
      : SPELLINGS.map((spelling) => spelling.exec(unsigned)?.groups).filter((groups) => groups !== undefined);
  const mark = decimalMark ?? (unsigned.includes(",") ? "." : undefined);
  const meant = mark === undefined ? readings : mark === "," ? readings.slice(-1) : readings.slice(0, 1);
  const numbers = meant.map(({ whole, fraction = "", exponent = "0" }) =>
    plain(`${/[-−]/.test(sign) ? "-" : ""}0${whole.replace(/\D/g, "")}.${fraction}0e${exponent}`),
  );
  return [...new Set(numbers)];
}

/** A number's JSON, times a power of ten. */
export function scaled(number: string, power: number): string {
  return plain(`${number}e${power}`);
}

/** Without an exponent or needless zeros, and with every digit. */
function plain(number: string): string {
  const { units, exponent } = parseDecimal(number);
  if (exponent >= 0) return String(units * 10n ** BigInt(exponent));
  const digits = String(units < 0n ? -units : units).padStart(1 - exponent, "0");
  const unsigned = `${digits.slice(0, exponent)}.${digits.slice(exponent)}`.replace(/\.?0*$/, "");
  return units < 0n ? `-${unsigned}` : unsigned;
}

const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth";
const ADDED = new Map([
  ...SMALL.split(" ").map((word, index) => [word, index] as const),
  ...TENS.split(" ").map((word, index) => [word, 20 + 10 * index] as const),
  ...ORDINALS.split(" ").map((word, index) => [word, 1 + index] as const),
  ...Object.entries({
    half: 0.5,
    quarter: 0.25,
    once: 1,
    single: 1,
    alone: 1,
    twice: 2,
    double: 2,
    couple: 2,
    pair: 2,
  }),
]);
const SCALES = new Map(
  Object.entries({ dozen: 12, hundred: 100, thousand: 1e3, million: 1e6, billion: 1e9 }),
);
const WORD = `(?:${[...ADDED.keys(), ...SCALES.keys()].join("|")})\\b`;
const PHRASE = new RegExp(`\\b${WORD}(?:(?:[ -]|(?<=hundred|thousand) and )${WORD}){0,20}`, "g");

/** The numbers that a text in lower case gives in English words, such as "twelve hundred". */
export function numbersInWords(text: string): number[] {
  return (text.match(PHRASE) ?? []).map((phrase) => {
    let [total, group] = [0, 0];
    for (const word of phrase.split(/[ -]/)) {
      const scale = SCALES.get(word);
      group = scale ? (group || 1) * scale : group + (ADDED.get(word) ?? 0);
      if (scale && scale > 100) [total, group] = [total + group, 0];
    }
    return total + group;
  });
}

const [UNITS, TEENS] = [SMALL.split(" ").slice(1, 10).join("|"), SMALL.split(" ").slice(10).join("|")];
const BELOW_100 = `(?:(?:${TENS.replaceAll(" ", "|")})(?: (?:${UNITS}))?|${TEENS}|${UNITS})`;
const GROUP = `(?:(?:${BELOW_100} )?hundred(?: (?:and )?${BELOW_100})?|${BELOW_100})`;
const LARGE = ["billion", "million", "thousand"];
const LARGE_GROUPS = LARGE.map((word) => `(?:(?:${GROUP} )?${word}(?: and)?(?: |$))?`).join("");
const WELL_FORMED = new RegExp(
  `^(?:zero|half (?:dozen|${LARGE.join("|")})|(?:${BELOW_100} )?dozen|${LARGE_GROUPS}${GROUP}?)$`,
);
export const CARDINAL_WORDS = [...SMALL.split(" "), ...TENS.split(" "), ...SCALES.keys()];
const CARDINAL = `(?:${CARDINAL_WORDS.join("|")})\\b`;
const CARDINALS = new RegExp(
  `\\b(?:half an? )?${CARDINAL}(?:(?:[ -]|(?<=hundred|thousand|illion),? (?:and )?)${CARDINAL}){0,20}`,
  "g",
);

/** The runs of English words for whole numbers in a text in lower case. */
export function cardinalsIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(CARDINALS)];
}

/** The JSON of such a run. It has none where the words are no one number, as in "twelve fifty". */
export function cardinalMeant(run: string): string[] {
  const words = run.replace(/^half an?/, "half").replace(/-|, /g, " ");
  return WELL_FORMED.test(words) ? numbersInWords(words.replaceAll(" and ", " ")).map(String) : [];
}
