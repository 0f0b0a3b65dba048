// A small model often quotes a part of a number or a date, such as "tomorrow" of "tomorrow at 5", or writes the value
// itself, such as "2" for "two". Both plainly mean the request's whole words, so those take their place.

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
  let { json, disagreements, probabilities } = written;
  for (const { path, text, pointers, mustQuote } of schema.markedIn(json)) {
    const kind = quoted.values.get(pointers[0])?.kind;
    if (!kind || !mustQuote) continue;
    const refused = disagreements.find((each) => pointerOf(each.path) === path && each.kind !== "absent");
    const meant = refused?.meant === undefined ? undefined : String(refused.meant);
    const found =
      meant === undefined
        ? undefined
        : ((await wholeOf(meant, kind, request)) ?? (await wordsFor(meant, kind, request)));
    const words = found ?? (await wholeOf(text, kind, request)) ?? (await dayIn(text, kind, request));
    if (words === undefined || !request.quotable.index().holds(words)) continue;
    const mended = words === text ? json : withValue(json, keysOf(path), words);
    if (mended !== json && schema.findProblem(mended)) continue;
    json = mended;
    if (!refused || found === undefined) continue;
    disagreements = disagreements.filter((each) => each !== refused);
    // The referee gave no probability to what it wrote in the model's place.
    if (refused.path.length < 2)
      probabilities = { ...probabilities, [refused.path[0] ?? ""]: refused.weakestStep };
  }
  return { ...written, json, disagreements, probabilities };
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

/** The request's words for the value that the model wrote in its own. */
async function wordsFor(meant: string, kind: ValueKind, request: ActiveRequest): Promise<string | undefined> {
  const { reading, quotable } = request;
  // The model cannot know the time zone, so only its clock counts.
  const clockOf = (json: string | undefined): string | undefined =>
    json?.replace(/(?:Z|[-+]\d\d:\d\d)"$/, "");
  const value = await readWords(meant, kind, { now: reading.now });
  if (value.json === undefined || value.doubt !== undefined) return undefined;
  for (const { text } of await phrasesIn(quotable.index().text.slice(-SEARCHED), kind, reading)) {
    if (clockOf((await readWords(text, kind, reading)).json) === clockOf(value.json)) return text;
  }
  return undefined;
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
