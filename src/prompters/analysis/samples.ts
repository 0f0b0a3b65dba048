// A template is analysed by rendering sample conversations. A model's name or a search of the source would
// mislead: templates are edited and reused across families, and many drop text silently.

import { ChatTemplateError } from "../errors.ts";
import type { ChatTurn, PastCall } from "../history.ts";
import type { FunctionDescription } from "../prompter.ts";
import type { Render, RenderOptions, TemplateConventions } from "../template/renderer.ts";
import { afterEndOf, atomsOf, isTag, splitAfterShared } from "./atoms.ts";

/** Words that no template holds, so each can be found again in the output. */
export const PROBE = {
  request: "probe_request",
  answer: "probe_answer",
  reasoning: "probe_reasoning",
  result: "probe_result",
  name: "probe_function",
  firstKey: "probe_key_a",
  firstValue: "probe_value_a",
  secondKey: "probe_key_b",
  secondValue: "probe_value_b",
} as const;

const PROPERTY = { type: "string", description: "probe_property" };

export const PROBE_FUNCTION: FunctionDescription = {
  name: PROBE.name,
  description: "probe_description",
  parameters: {
    type: "object",
    properties: { [PROBE.firstKey]: PROPERTY, [PROBE.secondKey]: PROPERTY },
    required: [PROBE.firstKey, PROBE.secondKey],
  },
};

export const PROBE_ID = /probe000\d/g;
export const REQUEST: ChatTurn = { role: "user", text: PROBE.request };
export const ANSWER: ChatTurn = { role: "assistant", text: PROBE.answer };

const TWO_STRINGS = { [PROBE.firstKey]: PROBE.firstValue, [PROBE.secondKey]: PROBE.secondValue };

export function probeCall(number: number, values: object = TWO_STRINGS): PastCall {
  // Spaced, since a template that takes arguments as text must not be thought to want them compact.
  const json = JSON.stringify(values).replaceAll('":', '": ').replaceAll('",', '", ');
  return { id: `probe000${number}`, name: PROBE.name, arguments: json };
}

export function calling(...calls: PastCall[]): ChatTurn {
  return { role: "assistant", text: "", calls };
}

/** The text on both sides of a word's first occurrence. */
export function around(text: string, word: string): [before: string, after: string] | undefined {
  const index = text.indexOf(word);
  return index < 0 ? undefined : [text.slice(0, index), text.slice(index + word.length)];
}

export const THINK_TAG = /think|thought|reason/i;

/** Renders samples with one template, under one set of conventions. A sample that the template refuses is empty. */
export class Samples {
  constructor(
    private readonly render: Render,
    readonly conventions: TemplateConventions,
    private readonly eosToken: string | undefined,
  ) {}

  with(changes: Partial<TemplateConventions>): Samples {
    return new Samples(this.render, { ...this.conventions, ...changes }, this.eosToken);
  }

  whole(turns: readonly ChatTurn[], options?: Omit<RenderOptions, "conventions">): string {
    try {
      return this.render(turns, { conventions: this.conventions, ...options });
    } catch (error) {
      if (error instanceof ChatTemplateError) return "";
      throw error;
    }
  }

  /** What a prompt has after the user's text. */
  cue(think = false): string {
    return this.afterRequest([REQUEST], { think });
  }

  /** What a finished conversation has after the user's text, where this is the assistant's turn. */
  turn(turn: ChatTurn, think = false): string {
    return this.afterRequest([REQUEST, turn], { think, forReply: false });
  }

  /**
   * Of the start of a rendered turn, the part that the model writes itself: what the prompt does not hold,
   * less any empty reasoning.
   */
  ownStart(start: string): string {
    const cue = this.cue();
    const [, afterHeader] = splitAfterShared(start, cue);
    const unmatched = atomsOf(splitAfterShared(cue, start)[1]);
    // Command R+ puts an instruction before the header of a prompt, so the two agree only at its end.
    const afterCue = unmatched.length > 0 ? afterEndOf(start, cue) : undefined;
    const isAfterCue = afterCue !== undefined && afterCue.length < afterHeader.length;
    let own = isAfterCue ? afterCue : afterHeader;
    // Where a past turn has another header than the prompt, only a tag can be told from that header.
    if (!isAfterCue && unmatched.some(({ text }) => !THINK_TAG.test(text))) {
      own = own.slice(atomsOf(own).find(isTag)?.start ?? own.search(/[{[]|$/));
    }
    const atoms = atomsOf(own);
    const thought = atoms.findIndex((atom) => !(isTag(atom) && THINK_TAG.test(atom.text)));
    if (thought !== 0) return thought < 0 ? "" : own.slice(atoms[thought].start);
    return /\s$/.test(cue) ? this.withoutCueSpace(own, cue) : own;
  }

  /** The end of a rendered turn, up to the model's end token. */
  ownEnd(end: string): string {
    return this.eosToken ? end.split(this.eosToken)[0] : end;
  }

  private withoutCueSpace(own: string, cue: string): string {
    const space = cue.slice(cue.trimEnd().length);
    return own.startsWith(space) ? own.slice(space.length) : own.trimStart();
  }

  private afterRequest(turns: readonly ChatTurn[], options: Omit<RenderOptions, "conventions">): string {
    const rendered =
      this.whole(turns, { functions: [PROBE_FUNCTION], ...options }) || this.whole(turns, options);
    const index = rendered.lastIndexOf(PROBE.request);
    return index < 0 ? "" : rendered.slice(index + PROBE.request.length);
  }
}
