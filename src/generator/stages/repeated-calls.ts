// Ends a reply whose calls would go on for ever, and takes the repeats of a loop out of it.

import { canonicalJson, parseExactJson } from "../../core/exact-json.ts";
import { MAX_CALLS } from "../../core/limits.ts";
import { once } from "../../core/once.ts";
import type { ScriptDecoding } from "../../engine/request-decoder.ts";
import type { BytesPart } from "../../engine/script/script.ts";
import type { ScriptCursor, Span } from "../../engine/script/script-cursor.ts";
import { DEFAULT_IDENTICAL_CALLS } from "../options.ts";
import type { CallsCutCause } from "../results.ts";
import { jsonIn, spansOf, textIn, type WrittenCall } from "./read-spans.ts";

/** Watches the calls of one reply. */
export class CallGuard {
  /** Why it ended the reply, if it did. */
  cutBy: CallsCutCause | undefined;

  constructor(private readonly mostIdentical: number) {}

  /** The finished cursor, once the model has gone past a limit. A reply that only reaches one may end by itself. */
  readonly interrupt = (decoding: ScriptDecoding): ScriptCursor | undefined => {
    const calls = spansOf(decoding, "arguments");
    const last = calls.at(-1);
    if (calls.length > MAX_CALLS) {
      this.cutBy = "callLimit";
      return decoding.cursor.endAfter(calls[MAX_CALLS - 1]);
    }
    if (!last?.isComplete || copiesBefore(decoding, last) < this.mostIdentical) return undefined;
    this.cutBy = "identicalCalls";
    return decoding.cursor.endAfter(last);
  };

  /**
   * The calls of a finished reply. Only the model's own ending shows that a repeat is meant, and not a loop that
   * something else cut first, unless the caller has allowed more repeats.
   */
  meant(decoding: ScriptDecoding, calls: readonly WrittenCall[]): WrittenCall[] {
    const isCut = this.cutBy !== undefined || decoding.cutAt !== undefined;
    const isLoop =
      this.cutBy === "identicalCalls" || (isCut && this.mostIdentical <= DEFAULT_IDENTICAL_CALLS);
    const spans = spansOf(decoding, "arguments");
    return calls.filter((_, index) => !isLoop || copiesBefore(decoding, spans[index]) === 0);
  }
}

/** Whether arguments repeat an earlier call, or could still come to. */
export function mayRepeat(decoding: ScriptDecoding, span: Span): boolean {
  return span.isComplete ? copiesBefore(decoding, span) > 0 : similarCalls(decoding, span).length > 0;
}

/** The earlier calls of the same function that have all the words of these arguments. A new word sets a call apart. */
function similarCalls(decoding: ScriptDecoding, span: Span): Span[] {
  const { name } = span.part as BytesPart;
  const words = once(() => [...new Set(textIn(decoding, span).match(/[\p{L}\p{N}]+/gu))]);
  return spansOf(decoding, "arguments").filter((each) => {
    if (each.start >= span.start || (each.part as BytesPart).name !== name) return false;
    const text = textIn(decoding, each);
    return words().every((word) => text.includes(word));
  });
}

/** By value, since a loop may change the order of its keys. */
function copiesBefore(decoding: ScriptDecoding, span: Span): number {
  const earlier = similarCalls(decoding, span);
  if (earlier.length === 0) return 0;
  const [own, ...others] = [span, ...earlier].map((each) =>
    canonicalJson(parseExactJson(jsonIn(decoding, each))),
  );
  return others.filter((other) => other === own).length;
}
