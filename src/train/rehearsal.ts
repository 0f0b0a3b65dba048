// A model that is taught only calls learns to do nothing else. It would call again after a result, and call for any
// request. These examples, made from the user's, keep up what theirs leave out.

import { stemmer } from "stemmer";
import { groupBy } from "../core/group-by.ts";
import { contentText, type Message } from "../core/messages.ts";
import type { Example } from "../eval/examples/example.ts";
import { Generator } from "../generator/generator.ts";
import { lastRequest } from "../generator/input.ts";
import { wordsOf } from "../generator/shortlist/words.ts";
import type { Model } from "../models/model.ts";
import type { Source } from "./lessons.ts";
import { OTHER_FUNCTIONS } from "./other-functions.ts";
import { OTHER_REQUESTS } from "./other-requests.ts";
import { OTHER_RESULTS } from "./other-results.ts";
import type { Random } from "./random.ts";

export const REFUSAL = "Sorry, I cannot do that.";

/** Steps of each kind, for each of the user's examples. Each is taken once, so that none is learnt by heart. */
const STEP_SHARES = { afterResult: 0.1, plain: 0.02, shown: 0.05, joined: 0.1, later: 0.04 } as const;
const MOST_STEPS = 16;
const OTHER_SHARE = 0.35;
const OTHERS_PER_REFUSAL = 3;
const OWN_REPLY_TOKENS = 32;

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

  /** Requests that no function fits, to be taught as the examples are. */
  refusals(examples: readonly Example[]): Source[] {
    // Later in a conversation, a request need not name its subject, and so looks unrelated too.
    const requests = examples.filter(isOpening);
    const count = Math.min(
      OTHER_SHARE * examples.length,
      OTHERS_PER_REFUSAL * requests.filter(isRefusal).length,
    );
    const others = this.random.shuffled(unrelatedRequests(requests)).slice(0, count);
    return others.map((other) => {
      const like = this.random.pick(requests);
      return { ...asking(like, typedAs(like, other)), reply: REFUSAL };
    });
  }

  /** Whole steps, to be put between the others. */
  async steps(examples: readonly Example[]): Promise<Source[][]> {
    const { random } = this;
    const requests = examples.filter((each) => endsWith(each, "user"));
    const lastCalls = [...groupBy(examples, ({ group }) => group).values()]
      .map((turns) => turns.reduce((a, b) => (b.messages.length > a.messages.length ? b : a)))
      .filter(({ calls }) => calls.length > 0);
    const answersResults = examples.some((each) => each.calls.length === 0 && endsWith(each, "tool"));
    const subjects = subjectsOf(requests);
    const unknown = OTHER_FUNCTIONS.filter(({ definition }) =>
      isApart(`${definition.name} ${definition.description}`, subjects),
    );

    const steps: Source[][] = [];
    const add = async (
      kind: keyof typeof STEP_SHARES,
      make: (index: number) => Promise<Source[]>,
    ): Promise<void> => {
      const count = Math.min(Math.ceil(STEP_SHARES[kind] * Math.max(examples.length, 100)), MOST_STEPS);
      for (let index = 0; index < count; index++) steps.push(await make(index));
    };
    if (!answersResults && lastCalls.length > 0) {
      const results = random.shuffled(OTHER_RESULTS);
      const isEnglish = areInEnglish(requests);
      await add("afterResult", async () => {
        const answered: Source[] = [];
        for (const [index, [result, reply]] of results.splice(0, 3).entries()) {
          const asked = { ...afterResults(random.pick(lastCalls), result), calls: [] };
          const source = isEnglish ? { ...asked, reply } : await this.inOwnWords(asked);
          // A generator mostly asks for a text here, and its prompt then says so.
          answered.push(index === 0 ? source : { ...source, toolChoice: "none" });
        }
        return answered;
      });
    }
    const single = requests.filter(({ calls }) => calls.length === 1);
    const twoOf = (): Example[] => random.shuffled(single).slice(0, 2);
    if (single.length > 1 && examples.every(({ calls }) => calls.length < 2))
      await add("joined", async () => [0, 1, 2].map(() => joined(twoOf(), random.next() < 0.7)));
    if (single.length > 1 && requests.every(isOpening))
      await add("later", async () =>
        [0, 1].map(() => inTurn(twoOf(), random.pick(OTHER_RESULTS)[0], random.next() < 0.5)),
      );
    if (requests.length === 0) return steps;
    await add("plain", async () => {
      const like = random.pick(requests);
      const texts: Source[] = [];
      for (const each of [like, ...[0, 1].map(() => asking(like, random.pick(OTHER_REQUESTS)))])
        texts.push({ ...(await this.inOwnWords(each)), toolChoice: "none" });
      return texts;
    });
    if (unknown.length === 0) return steps;
    await add("shown", async (index) => {
      const { definition: shown, uses } = unknown[index % unknown.length];
      const own = [random.pick(requests), random.pick(requests)];
      const calls = uses.map(([request, values]) => ({
        ...asking(own[0], request),
        calls: [{ name: shown.name, argumentsJson: JSON.stringify(values) }],
      }));
      return [...calls, ...own].map((each) => ({ ...each, shown, reply: each.reply ?? REFUSAL }));
    });
    return random.shuffled(steps);
  }

  /** The untrained model's reply, with no functions on offer. */
  private async inOwnWords(example: Example): Promise<Source> {
    const options = { maxTokens: OWN_REPLY_TOKENS, think: 0, signal: this.signal };
    const { message, finishReason } = await new Generator([], this.model).respond(example.messages, options);
    return { ...example, calls: [], reply: message.content ?? "", isOpen: finishReason === "length" };
  }
}

export function isOpening(example: Example): boolean {
  return endsWith(example, "user") && example.messages.every(({ role }) => role !== "assistant");
}

function isRefusal({ calls, expects, reply = "" }: Example): boolean {
  return calls.length === 0 && expects !== "ask" && !reply.includes("?");
}

function endsWith({ messages }: Example, role: Message["role"]): boolean {
  return messages.at(-1)?.role === role;
}

/** The example's conversation, with another request at its end. */
function asking(example: Example, content: string): Example {
  return { ...example, messages: example.messages.with(-1, { role: "user", content }), calls: [] };
}

/** Two requests in one message: as one sentence, or as two. */
function joined([first, second]: readonly Example[], isOneSentence: boolean): Example {
  const [one, other] = [first, second].map(({ messages }) => lastRequest(messages));
  // A value keeps its case and its last mark.
  const values = [...first.calls, ...second.calls].map(({ argumentsJson }) => argumentsJson).join();
  const unmarked = one.replace(/\S*[.?!]$/, (word) => (values.includes(word) ? word : word.slice(0, -1)));
  const lower = other.replace(/^\p{Lu}\p{Ll}+/u, (word) =>
    values.includes(word) ? word : word.toLowerCase(),
  );
  const request = isOneSentence
    ? `${unmarked} and ${lower}`
    : `${one}${/[.?!]$/.test(one) ? "" : "."} ${other}`;
  return { ...asking(first, request), calls: [...first.calls, ...second.calls] };
}

/** A request that comes after another's call and result. */
function inTurn([first, second]: readonly Example[], result: string, isAnswered: boolean): Example {
  const answer: Message[] = isAnswered ? [{ role: "assistant", content: "Done." }] : [];
  return {
    ...second,
    messages: [...afterResults(first, result).messages, ...answer, ...second.messages.slice(-1)],
  };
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
 * Those that share no subject with the application. There are none unless its own examples refuse something, since
 * a function such as a web search may be meant for everything.
 */
export function unrelatedRequests(examples: readonly Example[]): string[] {
  if (!examples.some(isRefusal) || !areInEnglish(examples)) return [];
  const subjects = subjectsOf(examples);
  return OTHER_REQUESTS.filter((text) => isApart(text, subjects));
}

function areInEnglish(examples: readonly Example[]): boolean {
  const english = examples.filter(
    ({ messages }) => stemsOf(lastRequest(messages)).filter((stem) => COMMON.has(stem)).length >= 2,
  );
  return english.length >= examples.length / 3;
}

function stemsOf(text: string): string[] {
  return wordsOf(text).map(stemmer);
}

/** The words of the functions, and of the requests that call them. A word of one request alone is mostly a name. */
function subjectsOf(examples: readonly Example[]): Set<string> {
  const definitions = new Set(examples.map(({ functions }) => JSON.stringify(functions)));
  const said = examples.flatMap(({ calls, messages }) =>
    calls.length > 0 ? [...new Set(stemsOf(lastRequest(messages)))] : [],
  );
  const repeated = [...groupBy(said, String)].flatMap(([stem, uses]) => (uses.length > 1 ? stem : []));
  return new Set([...[...definitions].flatMap(stemsOf), ...repeated]);
}

function isApart(text: string, subjects: ReadonlySet<string>): boolean {
  return stemsOf(text).every((stem) => COMMON.has(stem) || !subjects.has(stem));
}

/** With the case and the last mark of a real request, so that those do not give the answer away. */
function typedAs({ messages }: Example, text: string): string {
  const real = contentText(messages.at(-1)?.content);
  const cased = /^\p{Ll}/u.test(real) ? text.toLowerCase() : text;
  return /[.?!]\s*$/.test(real) ? cased : cased.slice(0, -1);
}
