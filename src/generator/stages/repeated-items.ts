import type { JsonReader } from "../../constrainer/syntax/json-reader.ts";
import type { ScriptDecoding } from "../../engine/request-decoder.ts";
import { textOf } from "../../engine/tokenize.ts";
import { spansOf } from "./read-spans.ts";

/** For an answer that is a list: how often it may hold an item, given as JSON, before the model counts as stuck. */
export type MaxCopies = (json: string) => number;

/** Follows one decoding, and marks it as stuck at a copy too many. The decode loop then closes the list. */
export function watchCopies(maxCopies: MaxCopies | undefined): (progress: ScriptDecoding) => void {
  const copies = new Map<string, number>();
  let reader: JsonReader | undefined;
  let [bytesRead, itemsRead] = [0, 0];
  return (progress) => {
    const [span] = maxCopies ? spansOf(progress, "output") : [];
    if (!maxCopies || span?.part.kind !== "bytes" || !span.part.document || span.isComplete) return;
    reader ??= span.part.document.reader();
    reader.read(progress.bytes.slice(span.start + bytesRead, span.end));
    bytesRead = span.end - span.start;
    for (const { start, end } of reader.members.slice(itemsRead)) {
      const json = textOf(progress.bytes.slice(span.start + start, span.start + end)).trim();
      const count = (copies.get(json) ?? 0) + 1;
      copies.set(json, count);
      if (count > maxCopies(json)) progress.isStuck = true;
    }
    itemsRead = reader.members.length;
  };
}
