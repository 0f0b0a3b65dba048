import type { JsonType, TaggedSyntax } from "../../core/argument-syntax.ts";
import { preferred } from "../grammar.ts";
import { type Markup, readMarkup, splitLeadingSpace } from "../markup.ts";
import type { State } from "../state.ts";
import type { StringState } from "./json/string-state.ts";
import {
  afterKey,
  arrayAlternative,
  constantAlternative,
  isAfterKey,
  members,
  numberAlternative,
  objectAlternative,
} from "./literals.ts";
import { pythonNotation } from "./python.ts";
import { firstToFinish, RawString, rawUpTo, textOfDelimiter } from "./raw-string.ts";
import { StringMasks } from "./string-masks.ts";
import {
  type Alternative,
  alternative,
  type Continuation,
  Fork,
  finish,
  type Translation,
} from "./translation.ts";
import { nextParameter, openingAfterValue } from "./unclosed-value.ts";

/** `<parameter=city>Oslo</parameter>` for each argument. The last one has nothing of its own after it. */
export function taggedArguments(syntax: TaggedSyntax<Markup>, json: Translation, next: Continuation): State {
  const { afterValue, wrapper = [] } = syntax;
  const nextTag = openingAfterValue(syntax);
  const ends = [afterValue, nextTag].flatMap((tag) => [tag, splitLeadingSpace(tag).rest]);
  const masks = new StringMasks([syntax.afterKey, ...ends, ...wrapper].flat());
  const [opening] = syntax.afterKey;
  const key = rawUpTo(syntax.afterKey, ["\n", ...(typeof opening === "string" ? opening[0] : "")], masks);
  const close: Continuation = (after) => {
    const closed = readMarkup(afterValue, () => finish(after), "optional");
    const unclosed = nextParameter(after, nextTag, syntax.afterKey);
    return unclosed ? preferred([closed, unclosed]) : closed;
  };
  const value = (start: Translation, rest: Continuation): State =>
    firstToFinish(
      new Fork(start, () => valueAlternatives(syntax, start, close, masks)),
      (after) => (isAfterKey(after) ? value(after, rest) : rest(after)),
      masks,
    );
  return members(json, {
    member: (start, _isFirst, rest) =>
      readMarkup(syntax.beforeKey, () => key(start, (named) => value(afterKey(named), rest)), "free"),
    close: next,
  });
}

/** Strings come last: text that reads as another allowed type, such as `3` or `null`, is of that type. */
function valueAlternatives(
  syntax: TaggedSyntax<Markup>,
  json: Translation,
  close: Continuation,
  masks: StringMasks,
): Alternative[] {
  const { byType, afterValue, wrapper } = syntax;
  const notation = pythonNotation(masks);
  const typed = (type: JsonType, [initials, state]: Alternative): Alternative => [
    initials,
    state && readMarkup(byType?.[type] ?? [], () => state),
  ];
  // An enum may well list "None", and then that is what the model means.
  const string = json.write('"')?.state as StringState<unknown> | undefined;
  const constant = (type: JsonType, name: "true" | "false" | "null"): Alternative => {
    const spellings = notation.constants[name].filter((word) => byType || !string?.listsWhole(word));
    return typed(type, constantAlternative(json, name, spellings.toReversed(), close));
  };
  const forbidden = [afterValue, ...(wrapper ? [wrapper[0]] : [])].flatMap(textOfDelimiter);
  const wrapped = ([open, end]: readonly [Markup, Markup]): Alternative =>
    alternative(json, '"', (opened) =>
      readMarkup(open, () => rawUpTo(end, textOfDelimiter(end), masks)(opened, close)),
    );
  return [
    typed("number", numberAlternative(json, close)),
    constant("boolean", "true"),
    constant("boolean", "false"),
    constant("null", "null"),
    typed("array", arrayAlternative(json, notation, close)),
    typed("object", objectAlternative(json, notation, close)),
    typed(
      "string",
      alternative(json, '"', (opened) => new RawString(opened, { close, forbidden, masks })),
    ),
    ...(wrapper ? [typed("string", wrapped(wrapper))] : []),
  ];
}
