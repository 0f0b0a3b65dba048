import type { JsonReader } from "../../constrainer/syntax/json-reader.ts";
import { LAYOUT } from "../../constrainer/text/prose.ts";
import type { ScriptDecoding } from "../../engine/request-decoder.ts";
import type { BytesPart } from "../../engine/script/script.ts";
import type { Span } from "../../engine/script/script-cursor.ts";
import { withControlsAsText } from "../../engine/tokenize.ts";
import type { Delta } from "../results.ts";
import { mayRepeat } from "./repeated-calls.ts";

export interface DeltaEmitterOptions {
  readonly emit: (delta: Delta) => void;
  readonly idOf: (index: number) => string;
  /** Whether a part may yet be written again, and so must not be shown. */
  readonly isHeld: (part: BytesPart) => boolean;
  /** Whether arguments or an answer have a problem, as far as they are written. They are then never completed. */
  readonly isRejected: (decoding: ScriptDecoding, span: Span) => boolean;
  readonly controlTexts: ReadonlyMap<number, string>;
}

/** Turns a decoding in progress into stream deltas. It emits nothing from the first held, rejected or repeated part on. */
export class DeltaEmitter {
  /** How many calls have been announced. */
  calls = 0;
  /** The free text so far. */
  text = "";
  /** The span that is being read, and the offset reached. */
  private index = 0;
  private offset = 0;
  private isStopped = false;
  private reader: JsonReader | undefined;
  /** Text that is only layout so far. It is dropped if a call or the answer's own opening follows. */
  private held = "";
  // It keeps a split character until its last byte arrives. Parts end between characters.
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  constructor(private readonly options: DeltaEmitterOptions) {}

  readonly update = (decoding: ScriptDecoding): void => {
    const { cursor, bytes, cutAt, settledTo } = decoding;
    for (const written of this.isStopped ? [] : cursor.settled().slice(this.index)) {
      const isSettled = written.end <= settledTo;
      const span = isSettled
        ? written
        : { ...written, end: Math.max(settledTo, this.offset), isComplete: false };
      const { part, end } = span;
      if (part.kind === "end") {
        // Where the script ends for reasoning, the reply begins again afterwards.
        if (!part.reserve) this.release();
        return;
      }
      if (part.role === "name" && span.isComplete) this.held = "";
      // A reader may run a call that it has whole, and a repeat is dropped if it turns out to be a loop's.
      if (part.role === "arguments" && !this.reader && mayRepeat(decoding, span)) {
        this.isStopped = span.isComplete;
        return;
      }
      this.isStopped = part.document !== undefined && this.options.isRejected(decoding, span);
      if (this.isStopped || this.options.isHeld(part)) return;
      this.read(part, span, Uint8Array.from(bytes.slice(this.offset, end)), cutAt !== undefined);
      this.offset = end;
      if (!span.isComplete) return;
      this.index++;
      this.reader = undefined;
    }
  };

  private read(part: BytesPart, { start, isComplete }: Span, added: Uint8Array, isCut: boolean): void {
    const { emit, idOf, controlTexts } = this.options;
    if (part.document) {
      const mark = isCut && { isCut };
      if (!this.reader && part.role === "arguments") {
        const index = this.calls++;
        emit({ type: "call", index, id: idOf(index), name: String(part.name), ...mark });
      }
      this.reader ??= part.document.reader();
      const delta = this.reader.read(added) + (isComplete ? this.reader.end() : "");
      if (delta === "") return;
      emit(
        part.role === "arguments"
          ? { type: "arguments", index: this.calls - 1, delta, ...mark }
          : { type: "text", delta },
      );
    } else if (part.role === "text" || part.role === "reasoning") {
      const delta = this.decoder.decode(withControlsAsText(added, controlTexts), { stream: true });
      if (part.role === "text") this.say(delta, start === this.offset);
      else if (delta !== "") emit({ type: "reasoning", delta });
    }
  }

  private say(delta: string, isFirst: boolean): void {
    this.held = (isFirst ? "" : this.held) + delta;
    if (this.text !== "" || !LAYOUT.test(this.held)) this.release();
  }

  private release(): void {
    const delta = this.held;
    this.held = "";
    this.text += delta;
    if (delta !== "") this.options.emit({ type: "text", delta });
  }
}
