// Calls that a model writes almost as its format has them. Each is a call only once it has named an offered
// function and reached its arguments. Until then it is also followed as text.

import { either } from "../../constrainer/grammar.ts";
import { joinMarkup, type Markup, readMarkup } from "../../constrainer/markup.ts";
import { State } from "../../constrainer/state.ts";
import { once } from "../../core/once.ts";
import { type CallShape, callsFrom, isLastCall } from "./call-scripts.ts";
import type { Format } from "./format.ts";
import { callOpener, inText, opener, splitAtMark } from "./openers.ts";
import {
  callArguments,
  detour,
  END_ANYHOW,
  functionName,
  markupPart,
  type Next,
  type Part,
} from "./script.ts";

const BARE_OPENS = [
  '{"name": "',
  '{"tool": "',
  '{"type": "function", "name": "',
  '{"type": "function", "function": {"name": "',
];
/** The whitespace that ends markup is exact, so compact JSON needs spellings of its own. */
const BARE_MIDDLES = ['", "arguments":', '", "parameters":'].flatMap((middle) => [`${middle} `, middle]);

/** The parts that begin a near miss in free text. */
export function nearMisses(shape: CallShape): Part[] {
  const { format } = shape;
  const calls = callsFrom(0, shape, format.beforeArguments);
  const open = inText(format.open(0));
  const untagged = inText(splitAtMark(open)?.[1] ?? []);
  const spelt = speltOut(open, format);
  return [
    ...bareCall(0, shape),
    // What is left must be markup. A name alone, as in `<tool_call>NAME`, is also a word.
    ...(isMarkup(untagged) ? opener("call", [[], untagged], calls) : []),
    ...(spelt ? callOpener(spelt, calls) : []),
  ];
}

/** JSON is left to `bareCall`, which expects no closing tag. */
function isMarkup([first]: Markup): boolean {
  return typeof first === "number" || (typeof first === "string" && !/^\[?\s*\{/.test(first));
}

/** The markup with its control tokens as plain text, if it has any. */
function speltOut(pieces: Markup, { controlTexts }: Format): Markup | undefined {
  const spelt = pieces.map((piece) => (typeof piece === "number" && controlTexts.get(piece)) || piece);
  return spelt.some((piece, index) => piece !== pieces[index]) ? joinMarkup(spelt) : undefined;
}

/** A call as a JSON object, alone or in a list, whatever syntax the format has. */
function bareCall(index: number, shape: CallShape): Part[] {
  const afterArguments = once(() =>
    isLastCall(index, shape) ? [END_ANYHOW] : [END_ANYHOW, ...detour([between(index + 1, shape)])],
  );
  const names = once(() =>
    Array.from(shape.functions, ([name, schema]) =>
      functionName(name, () => [oneOf(BARE_MIDDLES, () => [callArguments(name, schema, afterArguments)])]),
    ),
  );
  return [{ ...oneOf([...BARE_OPENS, ...BARE_OPENS.map((open) => `[${open}`)], names), opens: "call" }];
}

function oneOf(texts: readonly string[], next: Next): ReturnType<typeof markupPart> {
  return markupPart((after) => either(texts.map((text) => readMarkup([text], after))), next);
}

/** From a bare call's arguments to the next call, bare or not. */
function between(index: number, shape: CallShape): Part {
  const { format } = shape;
  const next = (): Part[] => [
    ...bareCall(index, shape),
    ...callOpener(inText(format.open(index)), callsFrom(index, shape, format.beforeArguments)),
  ];
  return { ...markupPart((after) => new Punctuation(after), next), opens: "call" };
}

const PUNCTUATION = /[\s}\],;`]|[json]/;
const MAX_PUNCTUATION = 32;

/** A short run of closing brackets, commas, whitespace and code fences. */
class Punctuation extends State {
  constructor(
    private readonly next: () => State,
    private readonly room = MAX_PUNCTUATION,
  ) {
    super();
  }

  override get canEnd(): boolean {
    return this.next().canEnd;
  }

  step(byte: number): State | undefined {
    const goesOn = this.room > 0 && byte < 0x80 && PUNCTUATION.test(String.fromCharCode(byte));
    return goesOn ? new Punctuation(this.next, this.room - 1) : this.next().step(byte);
  }

  towardEnd(): Uint8Array {
    return this.next().towardEnd();
  }
}
