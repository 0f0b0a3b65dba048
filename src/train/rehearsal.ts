// A model that is taught only calls learns to do nothing else. It would call again after a result, and call for any
// request. These examples, made from the user's, keep up what theirs leave out.

import { stemmer } from "stemmer";
import { contentText, type Message } from "../core/messages.ts";
import type { Example } from "../eval/examples/example.ts";
import { Generator } from "../generator/generator.ts";
import { lastRequest } from "../generator/input.ts";
import { wordsOf } from "../generator/shortlist/words.ts";
import type { Model } from "../models/model.ts";
import type { Source } from "./lessons.ts";
import { OTHER_REQUESTS } from "./other-requests.ts";
import { groupBy, type Random } from "./random.ts";

export const REFUSAL = "Sorry, I cannot do that.";

/** How many of each kind there are for each of the user's examples, and at the most. */
const SHARES = {
  afterResult: [0.04, 24],
  plain: [0.02, 12],
  other: [0.35, Number.POSITIVE_INFINITY],
} as const;
const OWN_REPLY_TOKENS = 32;
const RESULTS = [
  '{"status": "ok"}',
  "Error: the service is not available.",
  "Done.",
  '{"found": 3}',
  "Nothing was found.",
];

/** Words that say nothing of a request's subject. Their presence also shows that it is in English. */
const COMMON = new Set(
  wordsOf(
    `a about all am an and any are as at be can could d did do does find for from get give has have help how i in is
     it like list ll look m make me much my need of on or please s search should show some t tell that the this to up
     want was what when where which who why will with would you`,
  ).map(stemmer),
);

export class Rehearsal {
  constructor(
    private readonly model: Model,
    private readonly random: Random,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** An example without a call gets a text, if it has none. */
  async withReply(example: Example): Promise<Source> {
    if (example.calls.length > 0 || example.reply) return example;
    return endsWith(example, "tool") ? this.inOwnWords(example) : { ...example, reply: REFUSAL };
  }

  async extras(examples: readonly Example[]): Promise<Source[]> {
    const some = <T>(kind: keyof typeof SHARES, items: readonly T[]): T[] =>
      this.random
        .shuffled(items)
        .slice(0, Math.min(Math.ceil(SHARES[kind][0] * examples.length), SHARES[kind][1]));
    const conversations = [...groupBy(examples, ({ group }) => group).values()];
    const lastCalls = conversations
      .map((turns) => turns.reduce((a, b) => (b.messages.length > a.messages.length ? b : a)))
      .filter(({ calls }) => calls.length > 0);
    const answersResults = examples.some((each) => each.calls.length === 0 && endsWith(each, "tool"));
    const requests = examples.filter((each) => endsWith(each, "user"));

    const extras: Source[] = [];
    for (const [index, each] of (answersResults ? [] : some("afterResult", lastCalls)).entries())
      extras.push(await this.inOwnWords(afterResults(each, RESULTS[index % RESULTS.length])));
    for (const each of some("plain", requests))
      extras.push({ ...(await this.inOwnWords(each)), toolChoice: "none" });
    for (const other of some("other", unrelatedRequests(requests))) {
      const like = this.random.pick(requests);
      const messages: Message[] = [
        ...like.messages.slice(0, -1),
        { role: "user", content: typedAs(like, other) },
      ];
      extras.push({ ...like, messages, calls: [], reply: REFUSAL });
    }
    return extras;
  }

  /** The untrained model's reply, with no functions on offer. */
  private async inOwnWords(example: Example): Promise<Source> {
    const options = { maxTokens: OWN_REPLY_TOKENS, think: 0, signal: this.signal };
    const { message, finishReason } = await new Generator([], this.model).respond(example.messages, options);
    return { ...example, calls: [], reply: message.content ?? "", isOpen: finishReason === "length" };
  }
}

function endsWith({ messages }: Example, role: Message["role"]): boolean {
  return messages.at(-1)?.role === role;
}

function afterResults(example: Example, content: string): Example {
  const calls = example.calls.map(({ name, argumentsJson }, index) => ({
    id: `late${String(index).padStart(5, "0")}`,
    type: "function" as const,
    function: { name, arguments: argumentsJson },
  }));
  const results = calls.map(({ id }): Message => ({ role: "tool", tool_call_id: id, content }));
  return {
    ...example,
    messages: [...example.messages, { role: "assistant", tool_calls: calls }, ...results],
  };
}

/**
 * Those that share no subject with the functions or their examples. There are none unless the user's own examples
 * refuse something, since a function such as a web search may be meant for everything.
 */
export function unrelatedRequests(examples: readonly Example[]): string[] {
  const stemsOf = (text: string): string[] => wordsOf(text).map(stemmer);
  const called = examples.filter(({ calls }) => calls.length > 0);
  const inEnglish = examples.filter(
    ({ messages }) => stemsOf(lastRequest(messages)).filter((stem) => COMMON.has(stem)).length >= 2,
  );
  if (called.length === examples.length || inEnglish.length < examples.length / 3) return [];

  const definitions = new Set(examples.map(({ functions }) => JSON.stringify(functions)));
  const subjects = new Set([...definitions].flatMap(stemsOf));
  // A word of one request alone is mostly a part of a name.
  const said = groupBy(
    called.flatMap(({ messages }) => [...new Set(stemsOf(lastRequest(messages)))]),
    String,
  );
  for (const [stem, uses] of said) if (uses.length > 1) subjects.add(stem);
  return OTHER_REQUESTS.filter((text) =>
    stemsOf(text).every((stem) => COMMON.has(stem) || !subjects.has(stem)),
  );
}

/** With the case and the last mark of a real request, so that those do not give the answer away. */
function typedAs({ messages }: Example, text: string): string {
  const real = contentText(messages.at(-1)?.content);
  const cased = /^\p{Ll}/u.test(real) ? text.toLowerCase() : text;
  return /[.?!]\s*$/.test(real) ? cased : cased.slice(0, -1);
}
