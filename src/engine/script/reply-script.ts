import type { Leading, Markup } from "../../constrainer/markup.ts";
import { ANY_TEXT } from "../../constrainer/text/free-text.ts";
import { Prose } from "../../constrainer/text/prose.ts";
import { InvalidArgumentError } from "../../core/errors.ts";
import { once } from "../../core/once.ts";
import { type CallShape, callsFrom } from "./call-scripts.ts";
import type { Format } from "./format.ts";
import { nearMisses } from "./near-misses.ts";
import { callOpener, inText, otherOpener } from "./openers.ts";
import type { DocumentSchema } from "./script.ts";
import {
  answer,
  detour,
  END_ANYHOW,
  END_TOKEN,
  type EndPart,
  exactly,
  freeText,
  markup,
  type Part,
} from "./script.ts";
import { trailerFrom } from "./trailer.ts";

const END_AT_SPACE: EndPart = { kind: "end", trailer: trailerFrom((first) => " \n\xff".includes(first)) };

export interface ReplyShape extends CallShape {
  readonly mustCall: boolean;
  readonly output: DocumentSchema | undefined;
  readonly stops: readonly string[];
  /** The text that the prompt has begun the answer with. */
  readonly prefix: string;
  /** Whether the prompt already holds the format's `answerOpen`. */
  readonly isAnswerOpen: boolean;
}

export function reasoningScript({ thinkClose }: Format): Part[] {
  const close = otherOpener(inText(thinkClose), () => [END_TOKEN]);
  return [freeText("reasoning", ANY_TEXT, () => close)];
}

/**
 * Calls, or a structured answer, or text that calls may follow.
 * @param onThink Where the script ends if the model opens reasoning in place of text.
 */
export function replyScript(shape: ReplyShape, onThink?: EndPart): readonly Part[] {
  const { format, functions, output } = shape;
  if (shape.mustCall) return markup(format.open(0), callsFrom(0, shape, format.beforeArguments), "free");

  if (functions.size > 0 && format.open(0).length === 0 && format.answerOpen.length === 0) {
    throw new InvalidArgumentError("The prompter's format needs an `open` that tells a call from an answer.");
  }
  const answerOpen = shape.isAnswerOpen ? [] : format.answerOpen;
  const think =
    onThink && format.thinkOpen.length > 0 ? otherOpener(inText(format.thinkOpen), () => [onThink]) : [];
  if (output) {
    const structured = otherOpener(answerOpen, () => [answer(output, () => [END_AT_SPACE])]);
    // Where reasoning has a header like an answer's, refusing it halfway could press the model into a call.
    const reasoned = answerOpen.length > 0 ? detour(think) : [];
    return [...firstCalls(shape, (open) => open, "free"), ...structured, ...reasoned];
  }
  if (answerOpen.length === 0) return [prose(shape, [...think, ...firstCalls(shape, inText)])];
  const opened = (): Part[] => [prose(shape, callsAfterText(shape))];
  if (functions.size === 0) return markup(answerOpen, opened);
  const texts = [answerOpen, format.preambleOpen].flatMap((open) =>
    open.length === 0 ? [] : otherOpener(inText(open), opened),
  );
  return [prose(shape, [...think, ...firstCalls(shape, inText), ...texts])];
}

/** The script, which may also follow a space that is no part of the reply: the one that a tokenizer adds. */
export function afterAddedSpace(script: readonly Part[]): readonly Part[] {
  return [...detour([{ ...exactly(" ", () => script), opens: "other", commits: true }]), ...script];
}

/** A call that nothing comes before, with any of the format's headings. */
function firstCalls(shape: CallShape, trim: (open: Markup) => Markup, leading?: Leading): Part[] {
  const headings = shape.functions.size > 0 ? [shape.format, ...shape.format.alternatives] : [];
  return headings.flatMap(({ open, beforeArguments }) =>
    callOpener(trim(open(0)), callsFrom(0, shape, beforeArguments), leading),
  );
}

function callsAfterText(shape: CallShape): Part[] {
  const { afterText } = shape.format;
  if (!afterText || shape.functions.size === 0) return firstCalls(shape, inText);
  return afterText.flatMap(({ open, beforeArguments }) =>
    open(0).length === 0 ? [] : callOpener(inText(open(0)), callsFrom(0, shape, beforeArguments)),
  );
}

/** Free text. `atStart` is allowed only before the first word, and no call is allowed in a code block. */
function prose(shape: ReplyShape, atStart: readonly Part[]): Part {
  const { format, functions, stops, prefix } = shape;
  const stopped = stops.map(
    (stop): Part => ({ ...exactly(stop, () => [END_ANYHOW]), opens: "other", commits: true }),
  );
  const closed =
    format.answerClose.length > 0 ? otherOpener(inText(format.answerClose), () => [END_ANYHOW]) : [];
  const missed = once(() => (functions.size > 0 ? nearMisses(shape) : []));
  const interrupted = (parts: readonly Part[]): Part[] => [
    END_TOKEN,
    ...detour([...parts, ...closed, ...stopped]),
  ];
  const next = {
    start: once(() => interrupted([...atStart, ...missed()])),
    text: once(() => interrupted([...callsAfterText(shape), ...missed()])),
    code: once(() => interrupted([])),
  };
  const start = Prose.after(prefix, [...format.controlTexts.keys()]);
  return {
    ...freeText("text", start, (last) => next[(last as Prose).place]()),
    controlLength: Math.max(0, ...Array.from(format.controlTexts.values(), (text) => text.length)),
  };
}
