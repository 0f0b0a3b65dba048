// A small model often quotes a part of a number or a date, such as "tomorrow" of "tomorrow at 5", or writes the value
// itself, such as "2" for "two". Both plainly mean the request's whole words, so those take their place.

import type { Disagreement } from "../../engine/decode/decoding.ts";
import { datesIn } from "../../engine/values/dates.ts";
import { keysOf } from "../../schema/json-pointer.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import { pointerOf, withValue } from "../problems/json-paths.ts";
import type { WrittenDocument } from "../stages/read-spans.ts";
import type { ActiveRequest } from "../stages/request.ts";
import { phrasesIn, readWords } from "./phrases.ts";
import type { ValueKind } from "./reading.ts";

/** How far a phrase may reach to each side of its part. */
const REACH = 60;
/** Words that stand in more places say too little of which phrase they are a part. */
const MAX_PLACES = 16;
/** A value is sought in this many characters at the end of the request. */
const SEARCHED = 20_000;

export async function mendWords(
  request: ActiveRequest,
  schema: CheckedSchema,
  written: WrittenDocument,
): Promise<WrittenDocument> {
  const { quoted } = schema.source;
  if (!quoted || schema.findProblem(written.json)) return written;
  let result = written;
  for (const { path, text, pointers, mustQuote } of schema.markedIn(written.json)) {
    const kind = quoted.values.get(pointers[0])?.kind;
    if (!kind || !mustQuote) continue;
    const refused = written.disagreements.find(
      (each) => pointerOf(each.path) === path && each.kind !== "absent",
    );
    const found =
      refused?.meant === undefined ? undefined : await wordsMeant(String(refused.meant), kind, request);
    const whole = found?.words ?? (await wholeOf(text, kind, request)) ?? text;
    const words = (await dayIn(whole, kind, request)) ?? whole;
    if ((words === text && !found) || !request.quotable.index().holds(words)) continue;
    const json = withValue(result.json, keysOf(path), words);
    if (schema.findProblem(json)) continue;
    result = { ...(refused && found ? settled(result, refused, found.isSame) : result), json };
  }
  return result;
}

/** @param isSame Whether the words mean what the model wrote. If not, the value stays marked. */
function settled(written: WrittenDocument, refused: Disagreement, isSame: boolean): WrittenDocument {
  const others = written.disagreements.filter((each) => each !== refused);
  // With the miscounted number, the value would pass for one that nobody gave.
  const { meant: _, ...marked } = refused;
  if (!isSame) return { ...written, disagreements: [...others, { ...marked, kind: "reworded" }] };
  // The referee gave no probability to what it wrote in the model's place. A member that is this value can have it back.
  const [key = "", deeper] = refused.path;
  const probabilities = {
    ...written.probabilities,
    ...(deeper === undefined && { [key]: refused.weakestStep }),
  };
  return { ...written, disagreements: others, probabilities };
}

/** The phrase that the words are a part of, where there is only one, and it says something else than they do. */
async function wholeOf(words: string, kind: ValueKind, request: ActiveRequest): Promise<string | undefined> {
  const index = request.quotable.index();
  const places = [...index.placesOf(words)];
  if (places.length > MAX_PLACES) return undefined;
  const wholes = new Set<string>();
  for (const start of places) {
    const from = Math.max(0, start - REACH);
    const [first, last] = [start - from, start - from + words.length];
    const around = index.text.slice(from, from + last + REACH);
    const phrases = await phrasesIn(around, kind, request.reading);
    const phrase = phrases.find(({ index, text }) => index < last && index + text.length > first);
    if (!phrase) continue;
    const end = Math.max(last, phrase.index + phrase.text.length);
    wholes.add(around.slice(Math.min(first, phrase.index), end));
  }
  const [whole, second] = wholes;
  if (whole === undefined || second !== undefined || whole === words) return undefined;
  const [part, all] = await Promise.all([words, whole].map((each) => readWords(each, kind, request.reading)));
  // A range, or two dates in a row, has no value, and the part is then the better one.
  if (all.json === undefined) return part.json === undefined ? whole : undefined;
  return all.json !== part.json || (part.isFilledIn && !all.isFilledIn) ? whole : undefined;
}

/** The request's words for a value that the model wrote in its own. */
async function wordsMeant(
  meant: string,
  kind: ValueKind,
  request: ActiveRequest,
): Promise<{ words: string; isSame: boolean } | undefined> {
  const whole = await wholeOf(meant, kind, request);
  if (whole !== undefined) return { words: whole, isSame: true };
  const { reading, quotable } = request;
  const { json, doubt } = await readWords(meant, kind, { now: reading.now });
  if (json === undefined || doubt !== undefined) return undefined;
  // The model cannot know the time zone, so only its clock counts.
  const clockOf = (value: string): string => value.replace(/(?:Z|[-+]\d\d:\d\d)"$/, "");
  // It also miscounts zeros, and writes 12000 for "twelve hundred".
  const digitsOf = (value: string): string => value.replace(".", "").replace(/^0+|0+$/g, "");
  const near = new Set<string>();
  for (const { text } of await phrasesIn(quotable.index().text.slice(-SEARCHED), kind, reading)) {
    const value = (await readWords(text, kind, reading)).json ?? "";
    if (clockOf(value) === clockOf(json)) return { words: text, isSame: true };
    const isScaled = kind === "number" && /\p{L}/u.test(text) && Number(value) >= 100;
    if (isScaled && digitsOf(value) === digitsOf(json)) near.add(text);
  }
  return near.size === 1 ? { words: [...near][0], isSame: false } : undefined;
}

/** A date without the sentence around it. */
async function dayIn(
  words: string,
  kind: ValueKind,
  { reading }: ActiveRequest,
): Promise<string | undefined> {
  const [day] = kind === "date" ? datesIn(words) : [];
  if (day === undefined || day === words) return undefined;
  const [part, all] = await Promise.all([day, words].map((each) => readWords(each, kind, reading)));
  return part.json === all.json ? day : undefined;
}
