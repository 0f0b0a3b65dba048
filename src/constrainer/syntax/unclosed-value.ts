// A model may leave out a value's closing tag. The value then ends where the next declared parameter begins.

import type { TaggedSyntax } from "../../core/argument-syntax.ts";
import { choice, unusual } from "../grammar.ts";
import { joinMarkup, type Markup, readMarkup, splitLeadingSpace } from "../markup.ts";
import type { State } from "../state.ts";
import { escapeText } from "../text/characters.ts";
import type { StringState } from "./json/string-state.ts";
import { afterKey } from "./literals.ts";
import { finish, type Translation } from "./translation.ts";

/** What stands between an unclosed value and the next key. Empty where the syntax has no tags to tell it by. */
export function openingAfterValue({ beforeKey, afterValue }: TaggedSyntax<Markup>): Markup {
  const [opening, closing] = [splitLeadingSpace(beforeKey), splitLeadingSpace(afterValue)];
  if (opening.rest.length === 0 || closing.rest.length === 0) return [];
  const last = closing.rest.at(-1);
  const trailing = typeof last === "string" ? last.slice(last.trimEnd().length) : "";
  return joinMarkup([closing.space || trailing + opening.space], opening.rest);
}

/** Reads the tag of a declared parameter that may follow the value, and finishes before its value. */
export function nextParameter(json: Translation, opening: Markup, closing: Markup): State | undefined {
  const start = opening.length === 0 ? undefined : json.write(', "');
  const key = start?.state as StringState<unknown> | undefined;
  if (!start || !key?.lists("")) return undefined;
  const anyKey = (): State => {
    const keys = key.listed();
    const named = (index: number): Translation => start.write(`${escapeText(keys[index])}"`) as Translation;
    return choice(keys, (index) => readMarkup(closing, () => finish(afterKey(named(index)))));
  };
  return unusual([readMarkup(opening, anyKey, "optional")]);
}
