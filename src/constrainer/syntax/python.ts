import { preferred } from "../grammar.ts";
import type { State } from "../state.ts";
import { enclosedMembers, type Notation, type StringReader, text } from "./literals.ts";
import { QuotedString } from "./quoted-string.ts";
import { rawUpTo } from "./raw-string.ts";
import { StringMasks } from "./string-masks.ts";
import type { Continuation, Translation } from "./translation.ts";

export const QUOTES = ['"', "'"] as const;

/** Reads Python's literals and JSON's alike, since models mix them. */
export function pythonNotation(masks: StringMasks): Notation {
  const string: StringReader = (json, next) =>
    preferred(QUOTES.map((quote) => text(quote, () => new QuotedString(json, { quote, next, masks }))));
  return {
    constants: { true: ["True", "true"], false: ["False", "false"], null: ["None", "null"] },
    space: " ",
    string,
    key: (json, next) => string(json, (after) => text(":", () => next(after))),
  };
}

/** `(city="Oslo", hourly=True)` */
export function pythonArguments(json: Translation, next: Continuation): State {
  const masks = new StringMasks(["=", ")"]);
  const key = rawUpTo(["="], ["=", ")", "\n"], masks);
  return enclosedMembers(json, { brackets: ["(", ")"], key, beforeValue: "" }, pythonNotation(masks), next);
}
