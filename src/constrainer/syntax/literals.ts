// Numbers, constants, arrays and objects, in a notation that is given as data.

import { once } from "../../core/once.ts";
import { literalBytes, preferred } from "../grammar.ts";
import { readSpace } from "../markup.ts";
import { State, utf8 } from "../state.ts";
import { needs } from "./raw-string.ts";
import { type Alternative, alternative, type Continuation, Fork, type Translation } from "./translation.ts";

/** Reads a piece of the text, and then `next`. `json` already holds the JSON's opening quote. */
export type StringReader = (json: Translation, next: Continuation) => State;

export interface Notation {
  /** The spellings of each constant. The first is the usual one. */
  readonly constants: Readonly<Record<"true" | "false" | "null", readonly string[]>>;
  /** The usual whitespace after a comma or a colon. */
  readonly space: string;
  readonly string: StringReader;
  /** A key, with the colon after it. */
  readonly key: StringReader;
}

export const NUMBER_INITIALS = "-0123456789";
const NUMBER_CHARACTERS = /[-+.\deE]/;
const AFTER_VALUE = [...utf8(",]}")];

/**
 * A number, spelt as in JSON. It has no closing delimiter, so a byte that cannot extend it goes to the next
 * state.
 */
class NumberText extends State {
  private readonly following = once(() =>
    AFTER_VALUE.some((byte) => this.json.state.reads(byte)) && this.hasBegun
      ? this.next(this.json)
      : undefined,
  );

  constructor(
    readonly json: Translation,
    private readonly next: Continuation,
    private readonly hasBegun: boolean,
  ) {
    super();
  }

  step(byte: number): State | undefined {
    const character = String.fromCharCode(byte);
    if (!NUMBER_CHARACTERS.test(character)) return this.following()?.step(byte);
    const json = this.json.write(character);
    return json && new NumberText(json, this.next, true);
  }

  towardEnd(): Uint8Array {
    const following = this.following();
    if (following) return following.towardEnd();
    const rest = this.json.towardEnd();
    // Before its first digit, the JSON's ending may be a value of another type.
    return utf8(NUMBER_CHARACTERS.test(rest[0]) ? rest : String(firstOfNumber(this.json)));
  }

  override isRespelling(byte: number): boolean {
    // One more digit is another value. If it counted as a respelling, the closing tag would be forced.
    if (NUMBER_CHARACTERS.test(String.fromCharCode(byte))) return false;
    return this.following()?.isRespelling(byte) ?? false;
  }
}

function firstOfNumber(json: Translation): string | undefined {
  return [...NUMBER_INITIALS].find((initial) => json.write(initial));
}

export function numberAlternative(json: Translation, next: Continuation): Alternative {
  return [NUMBER_INITIALS, firstOfNumber(json) === undefined ? undefined : new NumberText(json, next, false)];
}

export function constantAlternative(
  json: Translation,
  constant: keyof Notation["constants"],
  spellings: readonly string[],
  next: Continuation,
): Alternative {
  if (spellings.length === 0) return [constant[0], undefined];
  return alternative(json, constant, (after) =>
    preferred(spellings.map((spelling) => text(spelling, () => next(after)))),
  );
}

export function arrayAlternative(json: Translation, notation: Notation, next: Continuation): Alternative {
  const rest: Continuation = (after) => readSpace("", () => items(after, false));
  const item: Continuation = (start) => readSpace(notation.space, () => value(start, notation, rest));
  const items = (before: Translation, isFirst: boolean): State =>
    new Fork(before, () => {
      const close = alternative(before, "]", (after) => text("]", () => next(after)));
      if (isFirst) return [close, ...valueAlternatives(before, notation, rest)];
      return [close, alternative(before, ", ", (start) => text(",", () => item(start)))];
    });
  return alternative(json, "[", (opened) => text("[", () => readSpace("", () => items(opened, true))));
}

export function objectAlternative(json: Translation, notation: Notation, next: Continuation): Alternative {
  return alternative(json, "{", (opened) => enclosedMembers(opened, braces(notation), notation, next));
}

/** How the members of an object are enclosed and named. */
export interface Enclosure {
  readonly brackets: readonly [open: string, close: string];
  /** A key, with the colon or the equals sign after it. */
  readonly key: StringReader;
  /** The usual whitespace between that and the value. */
  readonly beforeValue: string;
}

export function braces({ key, space }: Notation): Enclosure {
  return { brackets: ["{", "}"], key, beforeValue: space };
}

/** Members between two brackets. `json` is just inside its own opening brace. */
export function enclosedMembers(
  json: Translation,
  { brackets: [open, close], key, beforeValue }: Enclosure,
  notation: Notation,
  next: Continuation,
): State {
  const member: MemberStyle["member"] = (start, isFirst, rest) => {
    const named: Continuation = (after) =>
      readSpace(beforeValue, () => value(afterKey(after), notation, rest));
    // A bare key may itself begin with whitespace.
    const isKey = (byte: number): boolean => needs(start, String.fromCharCode(byte));
    const spaced = (usual: string): State => readSpace(usual, () => key(start, named), isKey);
    return isFirst ? spaced("") : readSpace("", () => text(",", () => spaced(notation.space)));
  };
  return text(open, () =>
    members(json, { member, close: (after) => readSpace("", () => text(close, () => next(after))) }),
  );
}

export interface MemberStyle {
  /** Reads a whole member. `json` is inside its key. */
  readonly member: (json: Translation, isFirst: boolean, rest: Continuation) => State;
  readonly close: Continuation;
}

export function members(json: Translation, style: MemberStyle, isFirst = true): State {
  const rest: Continuation = (after) => members(after, style, false);
  return new Fork(json, () => [
    alternative(json, "}", style.close),
    alternative(json, isFirst ? '"' : ', "', (start) => style.member(start, isFirst, rest)),
  ]);
}

const COLON = ": ";

/** A colon can follow every complete key. */
export function afterKey(json: Translation): Translation {
  return json.write(COLON) as Translation;
}

export function isAfterKey(json: Translation): boolean {
  return json.text.piece === COLON;
}

function value(json: Translation, notation: Notation, next: Continuation): State {
  return new Fork(json, () => valueAlternatives(json, notation, next));
}

function valueAlternatives(json: Translation, notation: Notation, next: Continuation): Alternative[] {
  return [
    alternative(json, '"', (opened) => notation.string(opened, next)),
    numberAlternative(json, next),
    ...(["true", "false", "null"] as const).map((constant) =>
      constantAlternative(json, constant, notation.constants[constant], next),
    ),
    arrayAlternative(json, notation, next),
    objectAlternative(json, notation, next),
  ];
}

export function text(literal: string, next: () => State): State {
  return literalBytes(utf8(literal), next);
}
