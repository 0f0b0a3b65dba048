// The scripts for calls: those in a reply, and those that write a name or arguments after a prompt of their own.

import { joinMarkup, type Markup, splitLeadingSpace } from "../../constrainer/markup.ts";
import { once } from "../../core/once.ts";
import type { CallMarkup, Format } from "./format.ts";
import { callOpener, opener } from "./openers.ts";
import type { DocumentSchema } from "./script.ts";
import {
  callArguments,
  detour,
  END_ANYHOW,
  type EndPart,
  functionName,
  markup,
  type Next,
  type Part,
} from "./script.ts";
import { trailerFrom } from "./trailer.ts";

export interface CallShape {
  readonly format: Format;
  /** The functions that may be called. */
  readonly functions: ReadonlyMap<string, DocumentSchema>;
  readonly parallel: boolean;
}

/** One of the names. `reserve` tells what the rest of that function's call takes at the least. */
export function nameScript(
  names: readonly string[],
  reserve: (name: string) => ReturnType<NonNullable<EndPart["reserve"]>>,
): Part[] {
  return names.map((name) =>
    functionName(name, () => {
      const end: EndPart = { kind: "end", reserve: once(() => reserve(name)) };
      const continuations = names
        .filter((other) => other.startsWith(name))
        .map((other) => other[name.length]);
      if (continuations.length === 1) return [end];
      // After `get`, the model chooses between `_all` and whatever its prompt has taught it to end names with.
      const endsName = (first: string): boolean =>
        /[^\w.\x80-\xfe-]/.test(first) && !continuations.includes(first);
      return [{ ...end, trailer: trailerFrom(endsName) }];
    }),
  );
}

export function argumentsScript(name: string, schema: DocumentSchema, format: Format): Part[] {
  return [argumentsAt(0, name, schema, format, () => afterLastArguments(format, 0, name))];
}

function argumentsAt(index: number, name: string, schema: DocumentSchema, format: Format, next: Next): Part {
  return callArguments(name, schema, next, { syntax: format.arguments, close: format.close(index, name) });
}

/** The markup after the last call is not generated, unless it is the only sign that the arguments are over. */
function afterLastArguments(format: Format, index: number, name: string): readonly Part[] {
  const close = format.arguments?.kind === "tagged" ? format.close(index, name) : [];
  return markup(close, () => [END_ANYHOW], "free");
}

export function isLastCall(index: number, { format, parallel }: CallShape): boolean {
  return !parallel || format.separator(index).length === 0;
}

/** From the name of the call with this index to the end of the reply. */
export function callsFrom(index: number, shape: CallShape, beforeArguments: CallMarkup): Next {
  const { format, functions } = shape;
  const others = once(() => [END_ANYHOW, ...detour(nextCall(index + 1, shape))]);
  const afterArguments = (name: string): readonly Part[] =>
    isLastCall(index, shape)
      ? afterLastArguments(format, index, name)
      : markup(format.close(index, name), others, "free");
  return once(() =>
    Array.from(functions, ([name, schema]) =>
      functionName(name, () =>
        markup(beforeArguments(index, name), () => [
          argumentsAt(index, name, schema, format, () => afterArguments(name)),
        ]),
      ),
    ),
  );
}

/** The separator before a call. Whatever else the model writes ends the reply, so prose is not pressed into a call. */
function nextCall(index: number, shape: CallShape): Part[] {
  const { format } = shape;
  const separator = format.separator(index);
  const calls = callsFrom(index, shape, format.beforeArguments);
  const inList = format.end.length > 0 ? splitAtComma(separator) : undefined;
  return inList ? opener("call", inList, calls, "free") : callOpener(separator, calls, "free");
}

/** Inside a list, a comma can only mean one more call. */
function splitAtComma(separator: Markup): [Markup, Markup] | undefined {
  const { space, rest } = splitLeadingSpace(separator);
  const [first, ...others] = rest;
  if (typeof first !== "string" || !first.startsWith(",")) return undefined;
  return [[`${space},`], joinMarkup([first.slice(1)], others)];
}
