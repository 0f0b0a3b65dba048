// A script is followed like a nondeterministic automaton. Each thread is one reading of the bytes so far:
// several are alive while, say, `<tool` may be text or may open a call.

import { CONTROL_LEAD } from "../../constrainer/control-bytes.ts";
import type { LongEndings } from "../../constrainer/long-endings.ts";
import { advance, endingOf, type State } from "../../constrainer/state.ts";
import { finished } from "../../constrainer/syntax/translation.ts";
import type { Ending } from "../decode/cursor.ts";
import { JoinedState } from "./joined-state.ts";
import type { BytesPart, EndPart, Part } from "./script.ts";

interface Place<P extends Part> {
  readonly part: P;
  readonly start: number;
  /** The characters so far that count against `maxLength`. */
  readonly length: number;
  readonly previous: BytesThread | undefined;
}

export interface BytesThread extends Place<BytesPart> {
  readonly state: State;
  readonly joined: JoinedState;
  /** Where the markup that this thread is in began, if that part `opens`. */
  readonly origin: Place<BytesPart> | undefined;
}

export interface EndThread extends Place<EndPart> {
  readonly trailer: State | undefined;
}

export type Thread = BytesThread | EndThread;

export function takesBytes(thread: Thread): thread is BytesThread {
  return thread.part.kind === "bytes";
}

export function isEnd(thread: Thread): thread is EndThread {
  return thread.part.kind === "end";
}

export function enter(parts: readonly Part[], start: number, previous?: BytesThread): Thread[] {
  const length = previous ? previous.length + translatedLength(previous.part, previous.state) : 0;
  const threads: Thread[] = [];
  for (const part of parts) {
    if (part.kind === "end") {
      threads.push({ part, start, length, previous, trailer: part.trailer });
      continue;
    }
    const inherited = part.role === "markup" || part.role === "name" ? previous?.origin : undefined;
    const origin = part.opens ? { part, start, length, previous } : inherited;
    const joined = JoinedState.from(part.joined);
    fork({ part, start, length, previous, state: part.start, joined, origin }, start, threads);
  }
  return threads;
}

/** The threads after one more byte, which ends at `offset`. This is the hottest loop, so it avoids `flatMap`. */
export function stepAll(threads: readonly Thread[], byte: number, offset: number): Thread[] {
  const moved: Thread[] = [];
  for (const thread of threads) {
    const next = step(thread, byte);
    if (next) moved.push(next);
  }
  const forked: Thread[] = [];
  for (const thread of moved.length > 1 ? afterCall(afterCommit(moved), offset) : moved) {
    if (takesBytes(thread)) fork(thread, offset, forked);
    else forked.push(thread);
  }
  return forked;
}

/** Drops the threads that committed markup rules out. Markup that began earlier may contain it, and stays. */
function afterCommit(threads: readonly Thread[]): readonly Thread[] {
  const commits = threads.filter(takesBytes).filter(({ part, state }) => part.commits && state.canEnd);
  const start = Math.min(...commits.map(originOf));
  return commits.length === 0 ? threads : threads.filter((thread) => originOf(thread) <= start);
}

/** A call that has reached its arguments is a call, and keeps one reading: the one that began first. */
function afterCall(threads: readonly Thread[], offset: number): readonly Thread[] {
  const headings = threads.map((thread) =>
    takesBytes(thread) ? completeHeading(thread, offset) : undefined,
  );
  const [first] = headings
    .filter((heading) => heading !== undefined)
    .sort((a, b) => Math.sign(originOf(a) - originOf(b)) || 0);
  return first ? threads.filter((_, index) => headings[index] === first) : threads;
}

/**
 * The thread that leads into arguments, if the latest byte has made that certain. Where they follow a name
 * directly, that takes one more byte, since the name may be the start of a longer word.
 */
function completeHeading(thread: BytesThread, offset: number): BytesThread | undefined {
  const { part, state, start, previous } = thread;
  if (part.role === "markup" && state.canEnd && part.next(state).some(isArguments)) return thread;
  // Arguments in tags may be empty, and then the byte belongs to what closes them.
  const own = isArguments(part) ? thread : previous?.start === start ? previous : undefined;
  const name = own && isArguments(own.part) && start === offset - 1 ? own.previous : undefined;
  return name?.part.role === "name" ? name : undefined;
}

function isArguments(part: Part): boolean {
  return part.kind === "bytes" && part.role === "arguments";
}

function originOf(thread: Thread): number {
  return (takesBytes(thread) ? thread.origin?.start : undefined) ?? Number.POSITIVE_INFINITY;
}

function step(thread: Thread, byte: number): Thread | undefined {
  if (isEnd(thread)) {
    const trailer = thread.trailer?.step(byte);
    return trailer && { ...thread, trailer };
  }
  const state = thread.state.step(byte);
  if (!state) return undefined;
  const { part, start, previous, origin } = thread;
  const length = thread.length + lengthOf(part, [byte]);
  return { part, start, length, previous, state, joined: thread.joined.after(byte), origin };
}

/** Adds the thread itself while its part can go on, and the next parts where it can end. */
function fork(thread: BytesThread, offset: number, threads: Thread[]): void {
  const { part, state } = thread;
  if (!state.canEnd || canGoOn(state)) threads.push(thread);
  if (state.canEnd) for (const next of enter(part.next(state), offset, thread)) threads.push(next);
}

function canGoOn(state: State): boolean {
  for (let byte = state.skipTo(0); byte < 256; byte = state.skipTo(byte + 1))
    if (state.step(byte)) return true;
  return false;
}

/** Short ways to finish from a thread. */
export function endingsOf(thread: Thread, mostBytes: number, long?: LongEndings): Iterable<Ending> {
  function* from(
    part: Part,
    state: State | undefined,
    before: Uint8Array[],
    length: number,
    skipped: number,
  ): Generator<Ending> {
    if (part.kind === "end") {
      const reserve = part.reserve?.() ?? { tokens: 0, length: 0 };
      yield { pieces: before, length: length + reserve.length, reserve: skipped + reserve.tokens };
      return;
    }
    const start = state ?? part.start;
    const { bytes: piece, rest } = long?.endingOf(start, mostBytes) ?? { bytes: endingOf(start, mostBytes) };
    const last = part.document && !isTranslated(part) ? start : (advance(start, piece) as State);
    // The bytes of another syntax do not tell how long its JSON is.
    const unwritten = rest === undefined ? 0 : isTranslated(part) ? Number.POSITIVE_INFINITY : rest.bytes;
    const added = lengthOf(part, piece) + translatedLength(part, last) + unwritten;
    for (const next of part.next(last)) {
      if (!next.isDetour)
        yield* from(next, undefined, [...before, piece], length + added, skipped + (rest?.tokens ?? 0));
    }
  }
  return from(thread.part, takesBytes(thread) ? thread.state : undefined, [], thread.length, 0);
}

function isTranslated({ document }: BytesPart): boolean {
  return document?.syntax !== undefined;
}

/** Arguments in another syntax count as their JSON does, once they are complete. */
function translatedLength(part: BytesPart, last: State): number {
  return isTranslated(part) ? (finished(last)?.text.length ?? 0) : 0;
}

/** The UTF-16 units that these bytes add to the result. A character counts at its first byte. */
function lengthOf(part: BytesPart, bytes: Iterable<number>): number {
  if (!(part.document || part.role === "text") || isTranslated(part)) return 0;
  let length = 0;
  for (const byte of bytes) {
    if (byte === CONTROL_LEAD) length += part.controlLength ?? 0;
    else length += byte >= 0xf0 ? 2 : (byte & 0xc0) === 0x80 ? 0 : 1;
  }
  return length;
}
