// What may be written in place of a scalar that the mask refused. The mask decides which of these is valid.

import leven from "leven";
import { type StringShape, startRecognizer } from "../../constrainer/text/recognizer.ts";
import { hasWord } from "../../constrainer/text/words.ts";
import type { BegunValue } from "./begun-value.ts";
import { datesMeant, timeSpellings } from "./dates.ts";
import { fold, type Mentions } from "./mentions.ts";
import { numbersMeant } from "./numbers.ts";
import type { Literal, Scalar } from "./scalar.ts";

const CONSTANTS = new Map([
  ["true", "true"],
  ["false", "false"],
  ["null", "null"],
  ["none", "null"],
  ["", "null"],
]);

const BOOLEANS = new Map(Object.entries({ 1: "true", yes: "true", 0: "false", no: "false" }));

/** The JSON of the constant that a text names. An empty text stands for no value. */
export function constantMeant(text: string): string | undefined {
  return CONSTANTS.get(text.trim().toLowerCase());
}

/** The meanings of a scalar that has more than one in this place. Otherwise none. */
export function rivalMeanings({ slot }: BegunValue, { kind, text }: Scalar): string[] {
  const strings = slot.shapes("strings");
  const meanings = [
    listedAlike(strings, text),
    strings.length > 0 ? datesMeant(text) : [],
    // Without quotes, and where a fraction is allowed, `1.200` is what JSON says.
    slot.shapes("numbers").some(({ shape }) => kind === "quoted" || Number(shape.step?.approximate) >= 1)
      ? numbersMeant(text)
      : [],
  ];
  return meanings.find(({ length }) => length > 1) ?? [];
}

/** Other spellings of the same value, the plainest first. */
export function respellings(value: BegunValue, scalar: Scalar, mentions: Mentions): Literal[] {
  const { kind, text, json } = scalar;
  const strings = value.slot.shapes("strings");
  const isJson = json !== undefined && value.document.syntax?.kind !== "delimited";
  const numbers = numbersMeant(text);
  const others = [numbers[0], constantMeant(text), BOOLEANS.get(fold(text))].flatMap((each) =>
    each ? { json: each } : [],
  );
  // A bare word may be the start of a sentence, so it stands only for a string that the schema lists.
  const asText =
    kind === "bare" && numbers.length === 0 && !/^(?:true|false)$/i.test(text)
      ? []
      : [...(isJson ? [{ json }] : []), text];
  if (rivalMeanings(value, scalar).length > 0) return asText;

  const isRepeated = strings.some((shape) => "excluded" in shape && hasWord(shape.excluded, text));
  const variants =
    kind === "bare" || value.takesFreeText || isRepeated
      ? []
      : [
          ...(value.takesQuotation ? mentions.spellings(text) : []),
          ...[text.trim(), text.toUpperCase(), text.toLowerCase(), capitalized(text)],
          ...datesMeant(text),
          ...timeSpellings(text),
          text.replace(/(?<=\d\d:\d\d[:.\d]*[-+]\d\d)(?=\d\d$)/, ":"),
        ];
  const numerals = value.takesQuotation && !text.startsWith("-") ? mentions.numeralsFor(text) : [];
  const texts = [...asText, ...listedAlike(strings, text), ...variants, ...numerals];
  const scalars = kind === "bare" ? [...others, ...texts] : [...texts, ...others];
  // Where a list is due, a text with commas may be several items.
  const isOneItem = value.slot.depth > 0 && text !== "" && !text.includes(",") && !constantMeant(text);
  return [...scalars, ...(isOneItem ? scalars.map((each): Literal => [each]) : [])];
}

/** A time that lacks only its zone, in UTC. That is no other spelling, but it changes nothing that the model wrote. */
export function withZone({ text }: Scalar): string[] {
  const [, date, time] =
    /^(?:(\d{4}-\d\d-\d\d)(?:[T ]|$))?(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?$/.exec(text) ?? [];
  if (!date && !time)
    return timeSpellings(text)
      .slice(-1)
      .map((each) => `${each}Z`);
  return [`${date ? `${date}T` : ""}${timeSpellings(time ?? "00:00").at(-1) ?? time}Z`];
}

/** Values that are likely to be valid, the closest to the scalar first. */
export function closestValues({ slot }: BegunValue, { text }: Scalar): Literal[] {
  const meant = Number(numbersMeant(text)[0] ?? Number.parseFloat(text)) || 0;
  const numbers = slot.shapes("numbers").flatMap(({ shape: { ranges, step }, example }) => {
    const stride = step?.approximate;
    const inside = ranges.map(({ low, high }) =>
      Math.min(Math.max(meant, low.approximate), high.approximate),
    );
    const onStep = (number: number): number[] =>
      stride
        ? [Math.floor, Math.ceil].map((round) => Number((round(number / stride) * stride).toPrecision(15)))
        : [number];
    return [...inside.flatMap(onStep), Number(example)];
  });
  numbers.sort((a, b) => Math.abs(a - meant) - Math.abs(b - meant));
  return [
    ...numbers.map((number) => ({ json: String(number) })),
    ...slot.shapes("strings").flatMap((shape) => closestString(shape, text)),
  ];
}

/** The listed word with the fewest edits, or else as much of the text as is allowed, and a short ending. */
function closestString(shape: StringShape, text: string): string[] {
  if ("words" in shape) {
    const distances = new Map(shape.words.map((word) => [word, leven(fold(word), fold(text.slice(0, 100)))]));
    return [...distances]
      .sort((a, b) => a[1] - b[1])
      .slice(0, 1)
      .map(([word]) => word);
  }
  let recognizer = startRecognizer(shape, undefined);
  let kept = "";
  for (const character of text) {
    const next = recognizer?.next(character.codePointAt(0) as number);
    if (!next) break;
    recognizer = next;
    kept += character;
  }
  return (recognizer?.remainders(1) ?? []).map((rest) => kept + rest);
}

/** The listed strings that differ from the text only in case, or in what stands between its words. */
function listedAlike(shapes: readonly StringShape[], text: string): string[] {
  const keyOf = (each: string): string =>
    fold(each.normalize())
      .trim()
      .replace(/(?<=\p{L})[ _-](?=\p{L})/gu, "");
  const key = keyOf(text);
  const words = new Set(shapes.flatMap((shape) => ("words" in shape ? shape.words : [])));
  return words.has(text) ? [text] : [...words].filter((word) => keyOf(word) === key);
}

function capitalized(text: string): string {
  return text.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase());
}
