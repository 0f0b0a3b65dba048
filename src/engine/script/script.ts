import { choice, END, either } from "../../constrainer/grammar.ts";
import type { JsonGrammar } from "../../constrainer/json-grammar.ts";
import { type Leading, type Markup, readMarkup } from "../../constrainer/markup.ts";
import type { State } from "../../constrainer/state.ts";
import { beginArguments } from "../../constrainer/syntax/arguments.ts";
import { JsonReader } from "../../constrainer/syntax/json-reader.ts";
import { finish } from "../../constrainer/syntax/translation.ts";
import { ANY_TEXT } from "../../constrainer/text/free-text.ts";
import type { Syntax } from "../../core/argument-syntax.ts";
import { once } from "../../core/once.ts";
import type { KeyHabits } from "../speculation/habits.ts";
import { ANY_TRAILER } from "./trailer.ts";

/**
 * A script is a graph of parts, and any path through it is a valid result. The constrainer's states only
 * accept bytes. A script also records what each byte is: markup, a name, arguments or text.
 */
export type Part = BytesPart | EndPart;

/** The parts that may come next. They are built on demand, since few paths are ever taken. */
export type Next = () => readonly Part[];

export type Role = "markup" | "name" | "arguments" | "output" | "text" | "reasoning";

export interface BytesPart {
  readonly kind: "bytes";
  readonly role: Role;
  /** The function that a name or arguments belong to. */
  readonly name?: string;
  /** Reads this part alone, and so tells where it ends. */
  readonly start: State;
  /** Reads this part and what follows. Masks need that, since one token may span both, as `"}}` does. */
  readonly joined: () => State;
  /** Given the state in which this part ends. */
  readonly next: (last: State) => readonly Part[];
  /** Set on arguments and structured answers. */
  readonly document?: Document;
  /** The longest text that a control token in this part can stand for. */
  readonly controlLength?: number;
  /** Set on the first part of markup that could still turn out to be plain text. */
  readonly opens?: "call" | "other";
  /** Once this part is complete, the bytes are markup for certain, and the other threads are dropped. */
  readonly commits?: boolean;
  readonly isDetour?: boolean;
}

/** What a script needs of a schema. */
export interface DocumentSchema {
  readonly grammar: JsonGrammar;
  /** From these, speculation proposes the next key. */
  readonly habits: KeyHabits;
}

/** Arguments or a structured answer. */
export interface Document {
  /** Undefined for JSON. */
  readonly syntax?: Syntax<Markup>;
  /** The markup after arguments in another syntax. */
  readonly close?: Markup;
  readonly habits: KeyHabits;
  reader(): JsonReader;
}

export interface EndPart {
  readonly kind: "end";
  /** What may follow the result, and is dropped. It lets the model close with a token like `"})`. */
  readonly trailer?: State;
  /** What is decoded afterwards, and must fit the same budget. */
  readonly reserve?: () => { readonly tokens: number; readonly length: number };
  readonly isDetour?: boolean;
}

/** Only an end token ends the result here. */
export const END_TOKEN: EndPart = { kind: "end" };
/** Any token that no other part accepts ends the result here. */
export const END_ANYHOW: EndPart = { kind: "end", trailer: ANY_TRAILER };

/** Marks parts that the shortest ending never passes through, such as those of one more call. */
export function detour(parts: readonly Part[]): Part[] {
  return parts.map((part) => ({ ...part, isDetour: true }));
}

export function markup(pieces: Markup, next: Next, leading?: Leading): readonly Part[] {
  return pieces.length === 0 ? next() : [markupPart((after) => readMarkup(pieces, after, leading), next)];
}

/** Exactly this text, whitespace included. */
export function exactly(literal: string, next: Next): BytesPart {
  return markupPart((after) => choice([literal], after), next);
}

/** @param read The state that reads the part, and then what its argument gives. */
export function markupPart(read: (after: () => State) => State, next: Next): BytesPart {
  const following = once(next);
  return {
    kind: "bytes",
    role: "markup",
    start: read(() => END),
    joined: once(() => read(once(() => join(following())))),
    next: following,
  };
}

export function functionName(name: string, next: Next): BytesPart {
  return { ...exactly(name, next), role: "name", name };
}

/** A function's arguments, in JSON unless a syntax is given. */
export function callArguments(
  name: string,
  schema: DocumentSchema,
  next: Next,
  { syntax, close }: { readonly syntax?: Syntax<Markup> | undefined; readonly close?: Markup } = {},
): BytesPart {
  const inJson: BytesPart = { ...answer(schema, next), role: "arguments", name };
  if (!syntax) return inJson;
  const { grammar } = schema;
  const start = beginArguments(grammar, syntax, finish);
  const after = once(() => join(inJson.next(END)));
  return {
    ...inJson,
    start,
    joined: once(() => beginArguments(grammar, syntax, after)),
    document: { syntax, close, habits: schema.habits, reader: () => new JsonReader(inJson.start, start) },
  };
}

/** A structured answer. */
export function answer({ grammar, habits }: DocumentSchema, next: Next): BytesPart {
  const following = once(next);
  const start = grammar.begin(END);
  return {
    kind: "bytes",
    role: "output",
    start,
    joined: once(() => grammar.begin(join(following()))),
    next: following,
    document: { habits, reader: () => new JsonReader(start) },
  };
}

/** Free text, which has no end of its own: it goes on beside the parts that follow until one commits. */
export function freeText(role: "text" | "reasoning", start: State, next: BytesPart["next"]): BytesPart {
  return { kind: "bytes", role, start, joined: () => ANY_TEXT, next };
}

/** A whole result, given as a state of the constrainer. */
export function constrained(start: State): BytesPart {
  return { kind: "bytes", role: "text", start, joined: () => start, next: () => [END_TOKEN] };
}

function join(parts: readonly Part[]): State {
  return either([
    ...new Set(parts.map((part) => (part.kind === "bytes" ? part.joined() : (part.trailer ?? END)))),
  ]);
}
