import { CONTROL_LEAD, controlBytes, nextControls } from "../../constrainer/control-bytes.ts";
import { either } from "../../constrainer/grammar.ts";
import type { LongEndings } from "../../constrainer/long-endings.ts";
import { canExtend, Matcher } from "../../constrainer/matcher.ts";
import { forcedBytes, type State } from "../../constrainer/state.ts";
import { BACKSLASH } from "../../constrainer/text/characters.ts";
import type { Model } from "../../models/model.ts";
import type { Cursor, Ending } from "../decode/cursor.ts";
import type { Move } from "../decode/moves.ts";
import { bytesOf, textOf } from "../tokenize.ts";
import { BegunValue } from "../values/begun-value.ts";
import { jumpForward } from "./jump-forward.ts";
import { END_TOKEN, type Part } from "./script.ts";
import { endingsOf, enter, isEnd, stepAll, type Thread, takesBytes } from "./threads.ts";

/** The bytes that one part has taken. */
export interface Span {
  readonly part: Part;
  readonly start: number;
  readonly end: number;
  /** Whether the part can take no more. */
  readonly isComplete: boolean;
}

/** A position in a script. */
export class ScriptCursor implements Cursor<ScriptCursor> {
  private constructor(
    private readonly model: Model,
    private readonly threads: readonly Thread[],
    readonly offset: number,
    /** The latest value that has begun. */
    readonly value?: BegunValue,
  ) {}

  static start(model: Model, script: readonly Part[]): ScriptCursor {
    const threads = enter(script, 0);
    return new ScriptCursor(model, threads, 0, valueAt(threads, 0));
  }

  get finished(): boolean {
    if (!this.threads.every(isEnd)) return false;
    // A number that is the whole answer has no closing mark, so the model may still want more digits.
    const scalar = this.value?.slot.depth === 0 ? this.value.read() : undefined;
    return scalar?.kind !== "bare" || scalar.isWhole;
  }

  get inDocument(): boolean {
    return this.threads.some((thread) => takesBytes(thread) && thread.part.document);
  }

  /** Whether a byte of arguments or of a structured answer has been written. */
  get hasBegunDocument(): boolean {
    return this.settled().some(
      ({ part, start, end }) => part.kind === "bytes" && part.document && end > start,
    );
  }

  get needsNoEscape(): boolean {
    return this.states.every((state) => state.isRespelling(BACKSLASH));
  }

  /** One for each thread that takes bytes. */
  get states(): State[] {
    return this.threads.filter(takesBytes).map(({ state }) => state);
  }

  /** The characters of a finished result that count against `maxLength`. */
  get length(): number {
    return this.threads[0].length;
  }

  after(token: number): ScriptCursor | undefined {
    const { vocabulary } = this.model;
    const bytes = vocabulary.bytes(token);
    if (bytes) return bytes.includes(CONTROL_LEAD) ? undefined : this.advance(bytes);
    // Some models have more logits than tokens.
    if (token >= vocabulary.size) return undefined;
    return (vocabulary.endTokens.includes(token) && this.end()) || this.advance(controlBytes(token));
  }

  end(isCut = false): ScriptCursor | undefined {
    const thread = this.threads.find(isEnd);
    if (!thread) return undefined;
    // Text that is cut at `<tool` was on its way to a call, so it ends where that markup began.
    const origins = this.threads.flatMap((each) => (isCut && takesBytes(each) && each.origin) || []);
    const calls = origins.filter(({ part }) => part.opens === "call").sort((a, b) => a.start - b.start);
    const [{ start, length, previous } = thread] = calls;
    return new ScriptCursor(this.model, [{ ...thread, start, length, previous }], this.offset);
  }

  /** The cursor that is finished after a complete span, whatever has been written since. */
  endAfter({ part, start, end }: Span): ScriptCursor {
    let [next] = this.threads;
    while (next.previous && (next.previous.part !== part || next.previous.start !== start))
      next = next.previous;
    const { length, previous } = next;
    return new ScriptCursor(
      this.model,
      [{ part: END_TOKEN, start: end, length, previous, trailer: undefined }],
      this.offset,
    );
  }

  forced(): number[] {
    return jumpForward(this.model, this);
  }

  /** The cursor at the start of the latest value, from which it can be written again. */
  rewound({ before, start, slot, document }: BegunValue): ScriptCursor {
    return new ScriptCursor(this.model, before, start, new BegunValue(before, start, slot, document));
  }

  mustSee({ token, cursor: { value } }: Move<ScriptCursor>): boolean {
    if (this.value?.isOpen || (value?.start !== this.value?.start && value?.isChoice)) return true;
    // Where a list begins and ends is the model's choice too.
    const marks = `${this.value?.written.slice(-1)}${textOf(bytesOf(this.model, token))}`;
    return this.inDocument && /.[[\]]|[}\]],/s.test(marks);
  }

  forcedBytes(): Uint8Array {
    if (!this.threads.every(takesBytes)) return new Uint8Array();
    return forcedBytes(either(this.threads.map(({ joined }) => joined.get())));
  }

  /** Whether an allowed token begins with the last bytes written, and goes on past them. */
  extends(lastBytes: Uint8Array): boolean {
    return this.threads.some(
      (thread) => takesBytes(thread) && canExtend(this.model.vocabulary, lastBytes, thread.joined.get()),
    );
  }

  mask(): Uint32Array {
    const { vocabulary, controlTokens } = this.model;
    const mask = vocabulary.emptyMask();
    const controls = new Set(this.end() ? vocabulary.endTokens : []);
    for (const state of new Set(
      this.threads.map((each) => (takesBytes(each) ? each.joined.get() : each.trailer)),
    )) {
      const words = state ? new Matcher(state, vocabulary).mask() : [];
      for (let index = 0; index < words.length; index++) mask[index] |= words[index];
    }
    for (const thread of this.threads) {
      const trailing = isEnd(thread) && thread.trailer?.reads(CONTROL_LEAD) ? controlTokens?.values() : [];
      for (const token of takesBytes(thread) ? nextControls(thread.state) : (trailing ?? []))
        controls.add(token);
    }
    // A state can end where the script cannot, and takes the byte that begins a control token for text.
    for (const token of [...vocabulary.endTokens, ...(vocabulary.spell(Uint8Array.of(CONTROL_LEAD)) ?? [])]) {
      mask[token >>> 5] &= ~(1 << token);
    }
    for (const token of controls) mask[token >>> 5] |= 1 << token;
    return mask;
  }

  *endings(mostBytes: number, long?: LongEndings): Generator<Ending> {
    for (const thread of [...this.threads.filter(isEnd), ...this.threads.filter(takesBytes)]) {
      yield* endingsOf(thread, mostBytes, long);
    }
  }

  /** The spans that every reading agrees on. They only ever grow, so they are safe to stream. */
  settled(): Span[] {
    const readings = (this.finished ? this.threads.slice(0, 1) : this.threads).map((thread) =>
      spansOf(thread, this.offset),
    );
    const settled: Span[] = [];
    for (const [index, { part, start }] of readings[0].entries()) {
      const spans = readings.map((reading) => reading.at(index));
      if (!spans.every((span): span is Span => span?.part === part && span.start === start)) break;
      const end = Math.min(...spans.map((span) => span.end));
      settled.push({
        part,
        start,
        end,
        isComplete: spans.every((span) => span.isComplete && span.end === end),
      });
    }
    return settled;
  }

  /** Where bytes lead, if they are allowed. */
  advance(bytes: Uint8Array): ScriptCursor | undefined {
    let { threads, offset, value } = this;
    for (const byte of bytes) {
      threads = stepAll(threads, byte, offset + 1);
      if (threads.length === 0) return undefined;
      // A byte that only a trailer takes is no part of the result.
      if (threads.every((thread) => isEnd(thread) && thread.start <= offset)) {
        return new ScriptCursor(this.model, threads, offset);
      }
      offset++;
      value = valueAt(threads, offset) ?? value?.after(byte);
    }
    return new ScriptCursor(this.model, threads, offset, value);
  }
}

/** The value whose first byte comes next, if one does. */
function valueAt(threads: readonly Thread[], offset: number): BegunValue | undefined {
  for (const thread of threads) {
    if (!takesBytes(thread) || !thread.part.document) continue;
    const slot = thread.state.readings().find((reading) => reading.nextSlot)?.nextSlot;
    if (slot) return new BegunValue(threads, offset, slot, thread.part.document);
  }
  return undefined;
}

function spansOf(last: Thread, offset: number): Span[] {
  const spans: Span[] = [];
  for (let thread: Thread | undefined = last; thread; thread = thread.previous) {
    const { part, start } = thread;
    spans.unshift({ part, start, end: spans[0]?.start ?? offset, isComplete: thread !== last });
  }
  return spans;
}
