import { choice, END, either, freeText } from "../constrainer/grammar.ts";
import type { State } from "../constrainer/state.ts";
import type { CheckedSchema } from "./checked-schema.ts";

/**
 * A script is a graph of parts, and any path through it is a valid result. It adds to the
 * constrainer's byte states what they leave out: control tokens, and which bytes mean what.
 */
export type Part = BytesPart | ControlPart | EndPart;

/** The parts that may come next. They are built on demand, since few paths are ever taken. */
export type Next = () => readonly Part[];

export type Role = "markup" | "name" | "arguments" | "output" | "text" | "reasoning";

export interface BytesPart {
  readonly kind: "bytes";
  readonly role: Role;
  /** The function that a name or arguments belong to. */
  readonly name?: string;
  /** The keys that JSON is likely to have, in their likely order. */
  readonly keys?: readonly string[];
  /** This part alone, which tells where it ends. */
  readonly start: State;
  /** This part and what follows, for the masks: one token may span both, as `"}}` does. */
  readonly joined: () => State;
  readonly next: Next;
  /** Free text, which has no end of its own: it only gives way to one of its stops. */
  readonly isFree?: boolean;
  /** The tag that interrupts free text for a call. */
  readonly opensCall?: boolean;
  readonly isDetour?: boolean;
}

export interface ControlPart {
  readonly kind: "control";
  readonly token: number;
  readonly next: Next;
  readonly isDetour?: boolean;
}

export interface EndPart {
  readonly kind: "end";
  /** Text that also ends the result, and is dropped. It lets the model close with a token like `"})`. */
  readonly trailer?: State;
  /** What is decoded afterwards, and must fit the same budget. */
  readonly reserve?: () => { readonly tokens: number; readonly length: number };
  readonly isDetour?: boolean;
}

/** Literal text, and control tokens by id. */
export type Markup = readonly (string | number)[];

export const ANY_TEXT: State = freeText({});

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Marks parts that the shortest ending never passes through, such as those of one more call. */
export function detour(parts: readonly Part[]): Part[] {
  return parts.map((part) => ({ ...part, isDetour: true }));
}

export function markup(pieces: Markup, next: Next): readonly Part[] {
  if (pieces.length === 0) return next();
  const [first, ...others] = pieces;
  const rest = once(() => markup(others, next));
  if (first === "") return rest();
  return [typeof first === "number" ? { kind: "control", token: first, next: rest } : fixed(first, rest)];
}

export function functionName(name: string, next: Next): BytesPart {
  return { ...fixed(name, once(next)), role: "name", name };
}

export function json({ grammar, keys }: CheckedSchema, next: Next, name?: string): BytesPart {
  const following = once(next);
  return {
    kind: "bytes",
    role: name === undefined ? "output" : "arguments",
    name,
    keys,
    start: grammar.begin(END),
    joined: once(() => grammar.begin(join(following()))),
    next: following,
  };
}

/** Any text that holds none of `stops`. Each of them must begin one of the `next` parts. */
export function text(role: "text" | "reasoning", stops: readonly string[], next: Next): BytesPart {
  const until = (after: State): State =>
    stops.length === 0 ? ANY_TEXT : freeText({ stops: [...stops], afterStop: () => after });
  const joined = once(() => until(ANY_TEXT));
  return { kind: "bytes", role, start: until(END), joined, next: once(next), isFree: true };
}

/** A whole result, given as a state of the constrainer. */
export function constrained(start: State): BytesPart {
  return { kind: "bytes", role: "text", start, joined: () => start, next: () => [{ kind: "end" }] };
}

/** Any text that begins with one of these characters. */
export function startingWith(characters: readonly string[]): State {
  return choice([...characters], () => ANY_TEXT);
}

function fixed(literal: string, next: Next): BytesPart {
  return {
    kind: "bytes",
    role: "markup",
    start: choice([literal], () => END),
    joined: once(() => choice([literal], () => join(next()))),
    next,
  };
}

function join(parts: readonly Part[]): State {
  const states = parts.flatMap((part) => {
    if (part.kind === "bytes") return part.joined();
    return part.kind === "end" && part.trailer ? [END, part.trailer] : END;
  });
  return either([...new Set(states)]);
}
