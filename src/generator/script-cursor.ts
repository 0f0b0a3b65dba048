import { either } from "../constrainer/grammar.ts";
import { canExtend, Matcher } from "../constrainer/matcher.ts";
import { endingOf, forcedBytes, type State } from "../constrainer/state.ts";
import type { Model } from "../models/model.ts";
import { CONTROL_BYTES, type Cursor, type Ending } from "./cursor.ts";
import { bytesOf, tokenizeBytes } from "./prompt-tokens.ts";
import type { BytesPart, ControlPart, EndPart, Part } from "./script.ts";

/** The bytes that one part has taken. */
export interface Span {
  readonly part: Part;
  readonly start: number;
  readonly end: number;
}

interface Place<P extends Part> {
  readonly part: P;
  readonly start: number;
  /** The characters so far that count against `maxLength`. */
  readonly length: number;
  readonly previous: Thread | undefined;
}

type BytesThread = Place<BytesPart> & { readonly state: State; readonly joined: State };

/** One reading of the bytes so far. Several are alive while, say, `<tool` may be text or open a call. */
type Thread = BytesThread | Place<ControlPart> | Place<EndPart>;

/** A position in a script. */
export class ScriptCursor implements Cursor<ScriptCursor> {
  private constructor(
    private readonly model: Model,
    private readonly threads: readonly Thread[],
    readonly offset: number,
  ) {}

  static start(model: Model, script: readonly Part[]): ScriptCursor {
    return new ScriptCursor(model, enter(script, 0, undefined), 0);
  }

  get finished(): boolean {
    return this.threads.every(({ part }) => part.kind === "end");
  }

  get inJson(): boolean {
    return this.threads.some(
      ({ part }) => part.kind === "bytes" && ["arguments", "output"].includes(part.role),
    );
  }

  /** The characters of a finished result that count against `maxLength`. */
  get length(): number {
    return this.threads[0].length;
  }

  after(token: number): ScriptCursor | undefined {
    const { vocabulary } = this.model;
    const offset = this.offset + CONTROL_BYTES.length;
    const passed = this.threads.flatMap((thread) => {
      const { part } = thread;
      return part.kind === "control" && part.token === token ? enter(part.next(), offset, thread) : [];
    });
    if (passed.length > 0) return new ScriptCursor(this.model, passed, offset);
    if (vocabulary.endTokens.includes(token)) return this.end();
    const bytes = vocabulary.bytes(token);
    return bytes?.length ? this.advance(bytes) : undefined;
  }

  end(isCut = false): ScriptCursor | undefined {
    const thread = this.threads.find((each): each is Place<EndPart> => each.part.kind === "end");
    if (!thread) return undefined;
    // Text that is cut at `<tool` was on its way to a call, so it ends where that markup began.
    const opening = isCut ? this.threads.filter((each) => takesBytes(each) && each.part.opensCall) : [];
    const [{ start, length, previous } = thread] = opening.sort((a, b) => a.start - b.start);
    return new ScriptCursor(this.model, [{ part: thread.part, start, length, previous }], this.offset);
  }

  /**
   * Splits forced bytes as the tokenizer does, and holds back the last tokens where a longer one is
   * allowed. Otherwise the model would read `"` and `:` apart, which it never saw in training.
   */
  forced(): number[] {
    const [{ part }] = this.threads;
    if (part.kind === "control" && this.threads.length === 1) return [part.token];
    const bytes = this.forcedBytes();
    const after = bytes.length > 0 ? this.advance(bytes) : undefined;
    if (!after) return [];

    const tokens = tokenizeBytes(this.model, bytes) ?? [];
    let offset = 0;
    const held = tokens.findIndex((token) => {
      const rest = bytes.subarray(offset);
      offset += bytesOf(this.model, token).length;
      return after.extends(rest);
    });
    return held < 0 ? tokens : tokens.slice(0, held);
  }

  forcedBytes(): Uint8Array {
    if (!this.threads.every(takesBytes)) return new Uint8Array();
    return forcedBytes(either(this.threads.map(({ joined }) => joined)));
  }

  /** Whether an allowed token begins with the last bytes written, and goes on past them. */
  extends(lastBytes: Uint8Array): boolean {
    return this.threads.some(
      (thread) => takesBytes(thread) && canExtend(this.model.vocabulary, lastBytes, thread.joined),
    );
  }

  mask(): Uint32Array {
    const { vocabulary } = this.model;
    const mask = vocabulary.emptyMask();
    const controls = this.end() ? [...vocabulary.endTokens] : [];
    for (const thread of this.threads) {
      if (thread.part.kind === "control") controls.push(thread.part.token);
      const state = takesBytes(thread) ? thread.joined : thread.part.kind === "end" && thread.part.trailer;
      if (!state) continue;
      const words = new Matcher(state, vocabulary).mask();
      for (let index = 0; index < mask.length; index++) mask[index] |= words[index];
    }
    // A state that stops at a control token can end, which the script cannot.
    for (const token of vocabulary.endTokens) mask[token >>> 5] &= ~(1 << token);
    for (const token of controls) mask[token >>> 5] |= 1 << token;
    return mask;
  }

  *endings(mostBytes: number): Generator<Ending> {
    const ended = this.end()?.threads ?? [];
    for (const thread of new Set([...ended, ...this.threads])) {
      const state = takesBytes(thread) ? thread.state : undefined;
      yield* endingsFrom(thread.part, state, [], thread.length, mostBytes);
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
      settled.push({ part, start, end: Math.min(...spans.map((span) => span.end)) });
    }
    return settled;
  }

  /** Where bytes lead, if they are allowed. */
  advance(bytes: Uint8Array): ScriptCursor | undefined {
    let { threads, offset } = this;
    for (const byte of bytes) {
      const ended = threads.find(({ part }) => part.kind === "end" && part.trailer?.step(byte));
      if (ended) return new ScriptCursor(this.model, [ended], offset);
      offset++;
      threads = threads.flatMap((thread) => (takesBytes(thread) ? step(thread, byte, offset) : []));
      if (threads.length === 0) return undefined;
    }
    return new ScriptCursor(this.model, threads, offset);
  }
}

function takesBytes(thread: Thread): thread is BytesThread {
  return thread.part.kind === "bytes";
}

function enter(parts: readonly Part[], start: number, previous: Thread | undefined): Thread[] {
  const place = { start, length: previous?.length ?? 0, previous };
  return parts.flatMap((part) => {
    if (part.kind !== "bytes") return { ...place, part } as Thread;
    return fork({ ...place, part, state: part.start, joined: part.joined() }, start);
  });
}

function step(thread: BytesThread, byte: number, offset: number): Thread[] {
  const state = thread.state.step(byte);
  const joined = state && thread.joined.step(byte);
  if (!state || !joined) return [];
  return fork({ ...thread, state, joined, length: thread.length + lengthOf(thread.part, [byte]) }, offset);
}

/** The thread itself while its part can go on, and the next parts where it can end. */
function fork(thread: BytesThread, offset: number): Thread[] {
  const { part, state } = thread;
  if (!state.canEnd) return [thread];
  if (canGoOn(state)) return [thread, ...enter(part.next(), offset, thread)];
  return part.isFree ? [] : enter(part.next(), offset, thread);
}

function canGoOn(state: State): boolean {
  for (let byte = 0; byte < 256; byte++) if (state.step(byte)) return true;
  return false;
}

function* endingsFrom(
  part: Part,
  state: State | undefined,
  before: Ending["pieces"],
  lengthBefore: number,
  mostBytes: number,
): Generator<Ending> {
  if (part.kind === "end") {
    const reserve = part.reserve?.() ?? { tokens: 0, length: 0 };
    yield { pieces: before, length: lengthBefore + reserve.length, reserve: reserve.tokens };
    return;
  }
  const piece = part.kind === "control" ? part.token : endingOf(state ?? part.start, mostBytes);
  const length = lengthBefore + (typeof piece === "number" ? 0 : lengthOf(part, piece));
  for (const next of part.next()) {
    if (!next.isDetour) yield* endingsFrom(next, undefined, [...before, piece], length, mostBytes);
  }
}

/** The UTF-16 units that these bytes add to the result. A character counts at its first byte. */
function lengthOf(part: Part, bytes: Iterable<number>): number {
  if (part.kind !== "bytes" || !["arguments", "output", "text"].includes(part.role)) return 0;
  let length = 0;
  for (const byte of bytes) length += byte >= 0xf0 ? 2 : (byte & 0xc0) === 0x80 ? 0 : 1;
  return length;
}

function spansOf(last: Thread, offset: number): Span[] {
  const spans: Span[] = [];
  for (let thread: Thread | undefined = last; thread; thread = thread.previous) {
    spans.unshift({ part: thread.part, start: thread.start, end: spans[0]?.start ?? offset });
  }
  return spans;
}
