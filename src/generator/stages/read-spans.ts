// Reads names, arguments and their confidence out of a finished decoding.

import type { JsonReader } from "../../constrainer/syntax/json-reader.ts";
import { once } from "../../core/once.ts";
import { probabilityOf, stepProbabilities } from "../../engine/decode/confidence.ts";
import type { Disagreement } from "../../engine/decode/decoding.ts";
import type { RequestDecoder, ScriptDecoding } from "../../engine/request-decoder.ts";
import type { BytesPart, Document, Part, Role } from "../../engine/script/script.ts";
import type { Span } from "../../engine/script/script-cursor.ts";
import { textOf } from "../../engine/tokenize.ts";
import type { Model } from "../../models/model.ts";
import { pointerOf } from "../problems/json-paths.ts";

export interface ChosenName {
  readonly name: string;
  readonly probability: number;
  readonly isCut: boolean;
}

export interface WrittenDocument {
  readonly json: string;
  /** Whether the budget changed it. */
  readonly isCut: boolean;
  /** For the value of each top-level member. */
  readonly probabilities: Record<string, number>;
  /** The probability of the least likely token of each scalar, by its pointer. */
  readonly weakestSteps: () => ReadonlyMap<string, number>;
  readonly disagreements: readonly Disagreement[];
}

export interface WrittenCall {
  readonly chosen: ChosenName;
  readonly written: WrittenDocument;
  /** That of all its tokens, with the choices to make it and to make no more. */
  readonly probability?: () => number;
}

export function spansOf({ cursor }: ScriptDecoding, role: Role): Span[] {
  return cursor.settled().filter(({ part }) => part.kind === "bytes" && part.role === role);
}

export function textIn({ bytes }: ScriptDecoding, { start, end }: Span): string {
  return textOf(bytes.slice(start, end));
}

/** The one of `stops` at which the text ended. */
export function stopIn(decoding: ScriptDecoding, stops: readonly string[]): string | undefined {
  const last = decoding.cursor.settled().findLast(({ part }) => part.kind === "bytes");
  if (last?.part.kind !== "bytes" || !last.part.commits) return undefined;
  const text = textIn(decoding, last);
  return stops.find((stop) => stop === text);
}

export function callsIn(decoder: RequestDecoder, decoding: ScriptDecoding): WrittenCall[] {
  const names = spansOf(decoding, "name");
  return spansOf(decoding, "arguments").map((span, index, all) => ({
    probability: () =>
      probabilityOf(decoder.model, decoding, {
        start: all[index - 1]?.end ?? 0,
        end: index + 1 < all.length ? span.end : decoding.bytes.length,
      }),
    chosen: nameIn(decoder, decoding, names[index]),
    written: argumentsIn(decoder, decoding, span),
  }));
}

export function disagreementsIn({ disagreements }: ScriptDecoding, { start, end }: Span): Disagreement[] {
  return disagreements.filter(({ offset }) => offset >= start && offset <= end);
}

export function nameIn({ model }: RequestDecoder, decoding: ScriptDecoding, span: Span): ChosenName {
  // A cut at the very end of a name may have kept it from growing into a longer one.
  const isCut = decoding.cutAt !== undefined && decoding.cutAt <= span.end;
  return { name: textIn(decoding, span), probability: probabilityOf(model, decoding, span), isCut };
}

export function argumentsIn(
  { model }: RequestDecoder,
  decoding: ScriptDecoding,
  span: Span,
): WrittenDocument {
  // Arguments in tags have no closing mark of their own, so they are open until the markup after them is whole.
  const spans = decoding.cursor.settled();
  const closing = spans[spans.findIndex(({ part, start }) => part === span.part && start === span.start) + 1];
  const end =
    documentOf(span.part).syntax?.kind === "tagged" && closing?.part.kind === "bytes"
      ? closing.end
      : span.end;
  const isCut = decoding.cutAt !== undefined && decoding.cutAt < end;
  return { ...documentIn(model, decoding, span), isCut };
}

/** The JSON of arguments or of a structured answer, whatever syntax it was written in. */
export function jsonIn(
  { bytes }: ScriptDecoding,
  { part, start, end }: Span,
  reader: JsonReader = documentOf(part).reader(),
): string {
  return reader.read(bytes.slice(start, end)) + reader.end();
}

export function documentIn(
  model: Model,
  decoding: ScriptDecoding,
  span: Span,
): Omit<WrittenDocument, "isCut"> {
  const reader = documentOf(span.part).reader();
  const json = jsonIn(decoding, span, reader);
  const members = /^[[{]/.test(json) ? reader.members : [{ key: "", start: 0, end: span.end - span.start }];
  const probabilities = members.map(({ key, start, end }) => [
    key,
    probabilityOf(model, decoding, { start: span.start + start, end: span.start + end }),
  ]);
  return {
    json,
    probabilities: Object.fromEntries(probabilities),
    weakestSteps: once(() => weakestStepsIn(model, decoding, span)),
    disagreements: disagreementsIn(decoding, span),
  };
}

function weakestStepsIn(model: Model, decoding: ScriptDecoding, span: Span): Map<string, number> {
  const values = decoding.values.filter(({ start }) => start >= span.start && start < span.end);
  return new Map(
    values.map((value, index) => {
      const { start } = value;
      const length = value.lengthIn(decoding.bytes.slice(start, values[index + 1]?.start ?? span.end));
      const steps = length === 0 ? [] : stepProbabilities(model, decoding, { start, end: start + length });
      return [pointerOf(value.path), steps.reduce((least, each) => Math.min(least, each), 1)];
    }),
  );
}

function documentOf(part: Part): Document {
  return (part as BytesPart).document as Document;
}
