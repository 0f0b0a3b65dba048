// Reads and writes one scalar in any call syntax, with no regard to its schema. Bytes are held as binary strings:
// one character for each byte.

import { controlBytes } from "../../constrainer/control-bytes.ts";
import type { Markup } from "../../constrainer/markup.ts";
import { utf8 } from "../../constrainer/state.ts";
import type { Slot } from "../../constrainer/syntax/json/slot.ts";
import type { JsonType, TaggedSyntax } from "../../core/argument-syntax.ts";
import { stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import type { Document } from "../script/script.ts";
import { textOf } from "../tokenize.ts";

/** Where a scalar stands, which decides how it is spelt. */
export interface Site {
  readonly slot: Slot;
  readonly document: Document;
  readonly takesFreeText: boolean;
}

export interface Scalar {
  /** A raw value stands between tags, which do not show its type. */
  readonly kind: "quoted" | "bare" | "raw";
  /** What it says so far. */
  readonly text: string;
  /** Whether it is known to have ended. That can take a few bytes after its end. */
  readonly isWhole: boolean;
  /** How many bytes it takes, with its delimiters. */
  readonly length: number;
  /** Where the first closing delimiter begins, which may yet turn out to be text. */
  readonly firstClose?: number | undefined;
  /** Whether its text holds its own closing delimiter. */
  readonly holdsDelimiter?: boolean;
  /** Whether the markup after it ends it, in place of its own closing tag. */
  readonly isUnclosed?: boolean;
  /** What it is the first scalar of, if the model opened a list or an object. `length` then covers all of that. */
  readonly container?: Container;
  /** A quoted string as JSON, with the model's own escapes. */
  readonly json?: string;
}

export interface Container {
  readonly json: string;
  readonly value: JsonValue;
  /** How many scalars it holds. */
  readonly size: number;
}

/** A string, the JSON of any other value, or a list of one of these. */
export type Literal = string | { readonly json: string } | readonly [Literal];

export function binaryOf(bytes: Iterable<number>): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

export function bytesIn(binary: string): Uint8Array {
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

function spell(markup: Markup): string {
  return markup
    .map((piece) => binaryOf(typeof piece === "number" ? controlBytes(piece) : utf8(String(piece))))
    .join("");
}

/** `String.trim` would take the byte 0xA0 for white space. */
function trim(binary: string): string {
  return binary.replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "");
}

function tagsOf({ document: { syntax }, slot }: Site): TaggedSyntax<Markup> | undefined {
  return syntax?.kind === "tagged" && slot.depth === 1 ? syntax : undefined;
}

/** @param isOver Whether the model has stopped, so that nothing more will follow. */
export function readScalar(value: Site, written: string, isOver: boolean): Scalar | undefined {
  const tags = tagsOf(value);
  if (tags) return readTagged(value, tags, written, isOver);
  const start = written.search(/[^ \t\r\n]|$/);
  const { syntax } = value.document;
  const quote = syntax?.kind === "delimited" ? spell(syntax.quote) : undefined;
  if (quote && written.startsWith(quote.slice(0, written.length - start), start)) {
    return readRaw("quoted", written, start + quote.length, quote, [",", "}", "]"], isOver);
  }
  if (/[[{]/.test(written.charAt(start))) return undefined;
  if (/["']/.test(written.charAt(start))) return readQuoted(written, start, isOver);
  return readBare(value, written, isOver);
}

/** A comma before a digit belongs to a number. In a list it parts two numbers, unless JSON has no such second one. */
const BARE = {
  member: /^[ \t\r\n]*(?:(?! (?:\/[/*]|#))[^,\]})\r\n"<\xff]|(?<=\d),(?=\d))*/,
  item: /^[ \t\r\n]*(?:(?! (?:\/[/*]|#))[^,\]})\r\n"<\xff]|(?<=\d),(?=0\d\d)|(?<=,\d{3}),(?=\d{3}))*/,
  root: /^[ \t\r\n]*(?:[^, \r\n\xff]|(?<=\d)[, ](?=\d))*/,
};

function readBare({ slot }: Site, written: string, isOver: boolean): Scalar {
  const [body] = BARE[slot.depth === 0 ? "root" : slot.isItem ? "item" : "member"].exec(written) as string[];
  const rest = written.slice(body.length);
  const mayGoOn = rest === "" || (/\d$/.test(body) && /^(?:,(?:0\d?)?| )$/.test(rest));
  return {
    kind: "bare",
    text: textOf(bytesIn(trim(body))),
    isWhole: isOver || !mayGoOn,
    length: body.length,
  };
}

/** Models forget to escape a quote inside a string. One that a word or another quote follows does not close it. */
function readQuoted(written: string, start: number, isOver: boolean): Scalar {
  const quote = written[start];
  const upTo = (end: number, isWhole: boolean, firstClose?: number): Scalar => {
    const json = asJson(textOf(bytesIn(written.slice(start + 1, end))));
    const length = Math.min(end + 1, written.length);
    return { kind: "quoted", text: JSON.parse(json), json, isWhole, length, firstClose };
  };
  if (written.startsWith(quote.repeat(3), start)) {
    const end = written.indexOf(quote.repeat(3), start + 3);
    const json = asJson(textOf(bytesIn(written.slice(start + 3, end < 0 ? undefined : end))));
    const length = end < 0 ? written.length : end + 3;
    return { kind: "quoted", text: JSON.parse(json), json, isWhole: end >= 0, length, firstClose: start + 1 };
  }
  let first: number | undefined;
  for (let at = start + 1; at < written.length; at += written[at] === "\\" ? 2 : 1) {
    if (written[at] !== quote) continue;
    // What follows the first quote is the next member, whose comma was forgotten.
    if (first !== undefined && /[:=] ?$/.test(written.slice(at - 2, at))) return upTo(first, true);
    first ??= at;
    const after = written.slice(at + 1, at + 3);
    if (/^ ?$/.test(after)) return upTo(at, isOver, first);
    if (!/^(?:["']| ?[\w\x80-\xfe.!?])/.test(after)) return upTo(at, true);
  }
  return first !== undefined && isOver ? upTo(first, true) : upTo(written.length, false, first);
}

const ESCAPED_OR_SPECIAL = /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|["'\\/bfnrt])|["\\\p{Control}]/gu;

/** The inside of a JSON or Python string as JSON. A backslash that begins no escape is text. */
function asJson(body: string): string {
  const mended = body.replace(ESCAPED_OR_SPECIAL, (found) => {
    if (found.length === 1) return JSON.stringify(found).slice(1, -1);
    return found === "\\'" ? "'" : found.replace("\\x", "\\u00");
  });
  return `"${mended}"`;
}

function readTagged(
  value: Site,
  { beforeKey, byType, afterValue }: TaggedSyntax<Markup>,
  written: string,
  isOver: boolean,
): Scalar | undefined {
  const typed = Object.values(byType ?? {}).map(spell);
  const start = typed.find((prefix) => written.startsWith(prefix))?.length ?? 0;
  const isContainer = /[[{]/.test(written.charAt(start)) && value.slot.shapes("strings").length === 0;
  if (isContainer) return undefined;
  const followers = [beforeKey, value.document.close ?? []].map((markup) => trim(spell(markup)));
  const scalar = readRaw("raw", written, start, spell(afterValue), followers, isOver);
  // Only free text can hold the next parameter's tag. Any other value ends there, also without its closing tag.
  const next = value.takesFreeText ? -1 : written.indexOf(followers[0], start);
  const isCallClosed = isOver || trim(written).endsWith(followers[1]);
  const end = next >= 0 ? next : isCallClosed ? callCloseIn(value, written) : undefined;
  if (end === undefined || end >= (scalar.firstClose ?? written.length)) return scalar;
  const body = written.slice(start, end).replace(/\n$/, "");
  return {
    kind: "raw",
    text: textOf(bytesIn(body)),
    isWhole: true,
    length: start + body.length,
    isUnclosed: true,
  };
}

/** Where a value between tags ends in the markup that closes the call, or in the start of that. */
export function callCloseIn(value: Site, written: string): number | undefined {
  const close = tagsOf(value) ? spell(value.document.close ?? []) : "";
  const solid = (binary: string): string => binary.replace(/[ \t\r\n]/g, "");
  for (let at = Math.max(0, written.length - 2 * close.length); at < written.length; at++) {
    const rest = solid(written.slice(at));
    if (/[^ \t\r]/.test(written[at]) && solid(close).startsWith(rest)) return at;
  }
  return undefined;
}

/** A string without escapes. A delimiter closes it only where one of `followers` comes next. */
function readRaw(
  kind: Scalar["kind"],
  written: string,
  start: number,
  delimiter: string,
  followers: readonly string[],
  isOver: boolean,
): Scalar {
  const mark = trim(delimiter) || delimiter;
  const space = delimiter.slice(0, delimiter.indexOf(mark));
  const first = written.indexOf(mark, start);
  const upTo = (end: number, isWhole: boolean): Scalar => {
    const body = written.slice(start, written.endsWith(space, end) ? end - space.length : end);
    const length = Math.min(end + mark.length, written.length);
    const firstClose = first < 0 ? undefined : first;
    return {
      kind,
      text: textOf(bytesIn(body)),
      isWhole,
      length,
      firstClose,
      holdsDelimiter: first >= 0 && end > first,
    };
  };
  for (let at = first; at >= 0; at = written.indexOf(mark, at + 1)) {
    const after = written.slice(at + mark.length).replace(/^[ \t\r\n]+/, "");
    if (followers.some((follower) => after.startsWith(follower))) return upTo(at, true);
    if (followers.some((follower) => follower.startsWith(after))) return upTo(at, isOver);
  }
  return first >= 0 && isOver ? upTo(first, true) : upTo(written.length, isOver && kind === "raw");
}

/** The bytes of a literal in the value's place. */
export function writeLiteral(value: Site, literal: Literal): string {
  const { syntax } = value.document;
  const inline = (each: Literal): Markup => {
    if (typeof each === "object") return "json" in each ? [each.json] : ["[", ...inline(each[0]), "]"];
    return syntax?.kind === "delimited"
      ? [...syntax.quote, each, ...syntax.quote]
      : [stringifyExactJson(each)];
  };
  const tags = tagsOf(value);
  if (!tags) return spell(inline(literal));
  const body = typeof literal === "string" ? [literal] : inline(literal);
  const close = spell(tags.afterValue);
  const mark = trim(close) || close;
  return (
    spell([...(tags.byType?.[typeOf(literal)] ?? []), ...body]) +
    close.slice(0, close.indexOf(mark) + mark.length)
  );
}

function typeOf(literal: Literal): JsonType {
  if (typeof literal === "string") return "string";
  if (!("json" in literal)) return "array";
  const types: Record<string, JsonType> = {
    n: "null",
    t: "boolean",
    f: "boolean",
    "[": "array",
    "{": "object",
  };
  return types[literal.json[0]] ?? "number";
}
