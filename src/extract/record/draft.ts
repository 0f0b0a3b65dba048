// Merges what the pieces of one document hold into one record: lists are joined, and of other values the surest stays.

import { read } from "../../generator/checked-schema.ts";
import { keysOf } from "../../schema/json-pointer.ts";
import type { Schema } from "../../schema/standard-schema.ts";
import { inWords } from "../../schema/validation/explain.ts";
import { createProblemFinder } from "../../schema/validator.ts";
import type { Gap } from "../extractor.ts";
import { type Found, type Merged, merge } from "../overlap.ts";
import { notValid } from "../piece-asker.ts";
import type { Piece } from "../pieces.ts";
import type { PieceReading } from "./record-reader.ts";

/** What one piece changed, as JSON, so that a job can log it. */
export interface DraftStep {
  readonly fields: readonly (readonly [string, Found])[];
  readonly lists: readonly (readonly [string, Merged])[];
  /** A sentence for each field that has two likely values. */
  readonly doubts: readonly string[];
}

/** Below this, a value is a guess that a piece without it was made to give. The model meant a rejected one this much. */
const LIKELY = 0.5;

export class Draft {
  private readonly fields = new Map<string, Found>();
  private readonly lists = new Map<string, { items: Found[]; held: Merged["held"] }>();
  private readonly doubted = new Set<string>();

  /** Takes in the next piece, and returns what `replay` needs to do the same. */
  add(piece: Piece, reading: PieceReading): DraftStep {
    const given = new Map(reading.lists);
    const pointers = new Set([...this.lists.keys(), ...given.keys()]);
    const step = {
      fields: reading.fields.filter(([pointer, found]) => rankOf(found) > rankOf(this.fields.get(pointer))),
      lists: [...pointers].map(
        (pointer) =>
          [pointer, merge(this.lists.get(pointer)?.held, piece, given.get(pointer) ?? [])] as const,
      ),
      doubts: reading.fields.flatMap(([pointer, found]) => this.doubtOf(pointer, found) ?? []),
    };
    this.replay(step);
    return step;
  }

  replay({ fields, lists, doubts }: DraftStep): void {
    for (const [pointer, found] of fields) this.fields.set(pointer, found);
    for (const [pointer, { settled, held }] of lists)
      this.lists.set(pointer, { items: [...(this.lists.get(pointer)?.items ?? []), ...settled], held });
    for (const doubt of doubts) this.doubted.add(doubt);
  }

  /** After the last piece: the record, which may have problems, or else why there is none. */
  finish(schema: Schema, length: number): { items: Found[]; gaps: Gap[] } {
    const none = (reason: string): { items: Found[]; gaps: Gap[] } => ({
      items: [],
      gaps: [{ start: 0, end: length, reason }],
    });
    const members = new Map(this.fields);
    for (const [pointer, { items }] of this.lists) {
      const other = members.get(pointer);
      if (other && (other.problems || (items.length === 0 && other.json !== "null"))) continue;
      const parts = items.map((item, index) => [`/${index}`, item] as const);
      members.set(pointer, joined(`[${items.map(({ json }) => json).join(",")}]`, parts, length));
    }
    if (members.size === 0) return none("no part of the text gave a record");
    const { json, root } = read(schema);
    const order = Object.keys(json.properties ?? {});
    const indexOf = (pointer: string): number => order.indexOf(keysOf(pointer)[0]) >>> 0;
    const parts = [...members].sort(([a], [b]) => indexOf(a) - indexOf(b));
    const text = parts.map(([pointer, found]) => `${JSON.stringify(keysOf(pointer)[0])}:${found.json}`);
    const whole = members.get("");
    const record = whole
      ? joined(whole.json, [["", whole]], length)
      : joined(`{${text.join(",")}}`, parts, length);
    const problem = record.problems ? undefined : createProblemFinder(root)(record.json);
    return problem ? none(notValid(inWords(problem))) : { items: [record], gaps: [] };
  }

  private doubtOf(pointer: string, found: Found): string | undefined {
    const old = this.fields.get(pointer);
    if (!old || old.json === found.json || Math.min(rankOf(old), rankOf(found)) < LIKELY) return undefined;
    const doubt = `The text gives several values for ${pointer.slice(1) || "the record"}, and the surest is kept.`;
    return this.doubted.has(doubt) ? undefined : doubt;
  }
}

/** A null says only that one piece lacks the value. */
function rankOf(found: Found | undefined): number {
  if (!found) return -2;
  if (found.problems) return LIKELY;
  return found.json === "null" ? -1 : found.confidence;
}

/** One value from its parts, each under its pointer. With no quotation, it stands for the whole text. */
function joined(json: string, parts: readonly (readonly [string, Found])[], length: number): Found {
  const under = <Placed extends { path: string }>(
    of: (part: Found) => readonly Placed[] | undefined,
  ): Placed[] =>
    parts.flatMap(([pointer, part]) =>
      (of(part) ?? []).map((each) => ({ ...each, path: pointer + each.path })),
    );
  const quotes = under((part) => part.quotes);
  const problems = under((part) => part.problems);
  const coerced = under((part) => part.coerced?.map((path) => ({ path }))).map(({ path }) => path);
  return {
    json,
    quotes,
    confidence: parts.reduce((product, [, part]) => product * part.confidence, 1),
    start: quotes.reduce((least, { start }) => Math.min(least, start), quotes[0]?.start ?? 0),
    end: quotes.reduce((most, { end }) => Math.max(most, end), quotes[0]?.end ?? length),
    ...(problems.length > 0 ? { problems } : coerced.length > 0 && { coerced }),
  };
}
