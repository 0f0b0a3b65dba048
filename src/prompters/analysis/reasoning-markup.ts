import type { TextFormat } from "../formats/text-format.ts";
import { GENERIC_THINKING, type Thinking } from "../formats/thinking.ts";
import type { ChatTurn } from "../history.ts";
import type { TemplateConventions } from "../template/renderer.ts";
import { atomsOf, isTag, splitAfterShared } from "./atoms.ts";
import {
  ANSWER,
  around,
  calling,
  PROBE,
  PROBE_FUNCTION,
  probeCall,
  REQUEST,
  type Samples,
  THINK_TAG,
} from "./samples.ts";

const REASONING_KEYS = ["reasoning_content", "reasoning", "thinking", "thought", "tool_plan", "content"];

const SWITCHES: readonly TemplateConventions["thinkingSwitch"][] = [
  () => ({}),
  (think) => ({ thinking: think }),
  (think) => ({ thinking_mode: think ? "enabled" : "disabled" }),
  (think) => ({ disable_reasoning: !think }),
];

/** Some templates show reasoning only beside an answer, and some only beside a call. */
const TURNS: readonly ChatTurn[] = [ANSWER, calling(probeCall(1))];

/** How the template wants to be given reasoning, and what switches it. */
export function findReasoningDialect(
  samples: Samples,
): Pick<TemplateConventions, "reasoningKey" | "thinkingSwitch"> {
  const switches = (thinkingSwitch: TemplateConventions["thinkingSwitch"]): boolean =>
    [[PROBE_FUNCTION], []].some((functions) => {
      const [on, off] = [true, false].map((think) =>
        samples.with({ thinkingSwitch }).whole([REQUEST], { functions, think }),
      );
      return on !== "" && off !== "" && on !== off;
    });
  const thinkingSwitch = SWITCHES.find(switches) ?? SWITCHES[0];
  const shows = (reasoningKey: string): boolean =>
    TURNS.some((turn) => reasoned(samples.with({ reasoningKey, thinkingSwitch }), turn));
  return { reasoningKey: REASONING_KEYS.find(shows) ?? REASONING_KEYS[0], thinkingSwitch };
}

/** The text before and after the reasoning of a turn, if the template shows it. */
function reasoned(samples: Samples, turn: ChatTurn): [before: string, after: string] | undefined {
  const parts = around(samples.turn({ ...turn, reasoning: PROBE.reasoning }, true), PROBE.reasoning);
  // A template that knows no parts prints the whole list.
  return parts && !/["']$/.test(parts[0]) ? parts : undefined;
}

/** The markup around reasoning, as the template writes it, or else as its source mentions it. */
export function deriveThinking(samples: Samples, format: Partial<TextFormat>, source: string): Thinking {
  const [answer, call] = TURNS.map((turn) => reasoned(samples, turn));
  const [before] = answer ?? call ?? [];
  const toAnswer = answer && around(answer[1], PROBE.answer)?.[0];
  const toCall = call && around(call[1], PROBE.name)?.[0];
  const close =
    toAnswer !== undefined
      ? withoutOpen(toAnswer, format.answerOpen)
      : withoutOpen(toCall ?? "", format.open);
  const open = before === undefined ? "" : openingIn(before, samples);
  return open.trim() && close.trim() ? { open, close, native: true } : mentionedIn(source, samples.cue(true));
}

/** The opening may hold a placeholder, so its atoms are counted and not compared. */
function withoutOpen(text: string, open = ""): string {
  const count = atomsOf(open).length;
  const rest = count === 0 ? text : text.slice(0, atomsOf(text).at(-count)?.start ?? 0);
  return /^\s/.test(open) ? rest.trimEnd() : rest;
}

/** What stands before the reasoning, less the header that every turn has. */
function openingIn(before: string, samples: Samples): string {
  const others = [samples.cue(), samples.cue(true), ...TURNS.map((turn) => samples.turn(turn))];
  // A switch such as GLM's `/nothink` stands before the header, and leaves nothing to compare.
  const inTurn = splitAfterShared(before, ...others.filter((other) => splitAfterShared(before, other)[0]))[1];
  const inCue = splitAfterShared(samples.cue(true), before)[1];
  const lastTag = atomsOf(before).findLast(isTag);
  const inEvery = lastTag && THINK_TAG.test(lastTag.text) ? before.slice(lastTag.start) : "";
  // Where a prompt has another header than a past turn, words such as `assistant: ` are left before the tag.
  const words = inEvery && inTurn.endsWith(inEvery) ? inTurn.slice(0, -inEvery.length) : "";
  const isHeader = samples.turn(ANSWER).startsWith(before.slice(0, lastTag?.start));
  if (words.trim() && isHeader && !atomsOf(words).some(isTag)) return inEvery;
  const opening = [inTurn, inCue, inEvery].find((text) => text.trim() !== "") ?? "";
  // A line break belongs to the header, and a space to a word such as `to=`.
  return opening.replace(/^\s*\n\s*/, "");
}

function mentionedIn(source: string, cue: string): Thinking {
  // Other words count only where the prompt opens them, since instructions use such tags for anything.
  const opened = /<([\w:|]+)>\s*$/.exec(cue)?.[1] ?? "";
  const tag =
    /<\/?((?:\w+[:|])?think)>/.exec(source)?.[1] ?? (/^\w/.test(opened) && THINK_TAG.test(opened) && opened);
  if (tag) return { open: `<${tag}>\n`, close: `\n</${tag}>\n\n`, native: true };
  const pair = OTHER_PAIRS.find((markers) => markers.some((marker) => source.includes(marker)));
  return pair ? { open: pair[0], close: pair[1], native: true } : GENERIC_THINKING;
}

/** The reasoning tags of Mistral and Apertus. */
const OTHER_PAIRS = [
  ["[THINK]", "[/THINK]"],
  ["<|inner_prefix|>", "<|inner_suffix|>"],
];
