// From a few examples a model learns their sentences by heart. With values and phrases moved between them, it
// learns what a value is, and to copy it.

import { parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import { groupBy } from "../core/group-by.ts";
import type { JsonValue } from "../core/json-schema.ts";
import { contentText, type Message } from "../core/messages.ts";
import type { Example } from "../eval/examples/example.ts";
import { withValue } from "../generator/problems/json-paths.ts";
import { type CopiedValue, copiedValueFinder, wordsPattern } from "./copied-values.ts";
import type { Random } from "./random.ts";

const SWAP_CHANCE = 0.7;
const PHRASE_CHANCE = 0.35;
const LEAD = /^,? \p{Ll}{1,6} (?:\p{Ll}{1,3} )?$/u;
/** Two arguments that chance would have brought together this often, and that never are, exclude each other. */
const EXPECTED_TOGETHER = 2.5;

/** A value of a request with the words that lead to it from the value before, as in " for 4" or ", on Friday". */
interface Phrase extends CopiedValue {
  readonly text: string;
  readonly end: number;
  readonly isMovable: boolean;
}

export class Variations {
  private readonly copiedIn: (example: Example) => CopiedValue[];
  private readonly pools: ReadonlyMap<string, readonly CopiedValue[]>;
  /** By the function's name. */
  private readonly phrases: ReadonlyMap<string, readonly Phrase[]>;
  /** The keys of each call, by the function's name. */
  private readonly keys: ReadonlyMap<string, readonly { readonly keys: readonly string[] }[]>;

  /** @param invented More values, by their pool. */
  constructor(
    examples: readonly Example[],
    private readonly invented: ReadonlyMap<string, readonly string[]> = new Map(),
  ) {
    this.copiedIn = copiedValueFinder(examples);
    this.pools = groupBy(examples.flatMap(this.copiedIn), ({ pool }) => pool);
    const movable = examples.flatMap((example) =>
      this.phrasesIn(example).flatMap((each) =>
        each.isMovable ? { ...each, name: example.calls[0].name } : [],
      ),
    );
    this.phrases = groupBy(movable, ({ name }) => name);
    const calls = examples.flatMap((example) => example.calls);
    const keyed = calls.map(({ name, argumentsJson }) => ({
      name,
      keys: Object.keys(JSON.parse(argumentsJson)),
    }));
    this.keys = groupBy(keyed, ({ name }) => name);
  }

  vary(example: Example, random: Random): Example {
    return this.withOtherValues(
      random.next() < PHRASE_CHANCE ? this.withPhrase(example, random) : example,
      random,
    );
  }

  /** Adds an argument that the call lacks, in another example's words. Rare ones are as likely as common ones. */
  private withPhrase(example: Example, random: Random): Example {
    const own = this.phrasesIn(example);
    if (own.length === 0) return example;
    const [{ name, argumentsJson }] = example.calls;
    const request = contentText(example.messages.at(-1)?.content);
    const lacking = (this.phrases.get(name) ?? []).filter(
      ({ path, value }) =>
        own.every((each) => each.path[0] !== path[0] && !this.exclude(name, each.path[0], path[0])) &&
        !wordsPattern([String(value)]).test(request),
    );
    if (lacking.length === 0) return example;
    const { text, path, value } = random.pick(
      random.pick([...groupBy(lacking, ({ parameter }) => parameter).values()]),
    );
    const ends = [
      ...own.filter(({ isMovable }) => isMovable).map(({ end }) => end),
      request.search(/[\s.?!]*$/),
    ];
    // A value can end with a mark of its own, as "a.m." does.
    const at = random.pick(ends.with(-1, Math.max(Number(ends.at(-1)), Number(own.at(-1)?.end))));
    return {
      ...example,
      messages: example.messages.with(-1, {
        role: "user",
        content: request.slice(0, at) + text + request.slice(at),
      }),
      calls: [{ name, argumentsJson: withValue(argumentsJson, path, value) }],
    };
  }

  private exclude(name: string, one: string, other: string): boolean {
    const calls = this.keys.get(name) ?? [];
    const having = (...wanted: string[]): number =>
      calls.filter(({ keys }) => wanted.every((key) => keys.includes(key))).length;
    return having(one, other) === 0 && (having(one) * having(other)) / calls.length >= EXPECTED_TOGETHER;
  }

  /** Swaps values wherever they stand in the messages, the calls and the reply. */
  private withOtherValues(example: Example, random: Random): Example {
    const copied = this.copiedIn(example);
    const swaps = new Map(copied.map(({ value }) => [String(value), String(value)]));
    const said = example.messages.flatMap(({ role, content }) =>
      role === "user" ? contentText(content) : [],
    );
    for (const { value, pool } of copied) {
      const own = wordsPattern([String(value)]);
      const real = this.pools.get(pool)?.map((each) => String(each.value)) ?? [String(value)];
      const invented = this.invented.get(pool) ?? [];
      const share = Math.min(0.5, invented.length / (invented.length + real.length));
      const other = random.pick(random.next() < share ? invented : real);
      // A value that stands twice may have two roles, and so would one that is there already.
      const isPlain =
        said.every((text) => Number(text.match(own)?.length ?? 0) <= 1) &&
        copied.filter((each) => String(each.value) === String(value)).length === 1 &&
        ![...swaps.values()].includes(other);
      if (isPlain && random.next() < SWAP_CHANCE) swaps.set(String(value), other);
    }
    return swaps.size === 0 ? example : replaced(example, swaps);
  }

  /** In their order. There are none unless the latest request gives the one call all of its arguments. */
  private phrasesIn(example: Example): Phrase[] {
    const last = example.messages.at(-1);
    const copied = this.copiedIn(example);
    const isPlain = copied.every(({ standsAlone, path }) => standsAlone && path.length === 1);
    if (last?.role !== "user" || example.calls.length !== 1 || copied.length === 0 || !isPlain) return [];
    const request = contentText(last.content);
    const found = [...request.matchAll(wordsPattern(copied.map(({ value }) => String(value))))];
    if (found.length !== copied.length || new Set(found.map(String)).size < found.length) return [];
    return found.map(({ 0: words, index }, place) => {
      const before = found[place - 1];
      const lead = before ? request.slice(before.index + before[0].length, index) : "";
      // A word that runs on into the next value, as "my" does, is no phrase. Nor is a bare word, as in "4 stars".
      const runsOn = found[place + 1]?.index === index + words.length + 1 && !words.includes(" ");
      const isMovable = !runsOn && (LEAD.test(lead) || (lead === " " && words.split(" ").length > 2));
      const value = copied.find((each) => String(each.value) === words) as CopiedValue;
      return { ...value, text: lead + words, end: index + words.length, isMovable };
    });
  }
}

function replaced(example: Example, swaps: ReadonlyMap<string, string>): Example {
  const pattern = wordsPattern(swaps.keys());
  const inText = (text: string): string => text.replace(pattern, (found) => swaps.get(found) ?? found);
  const inValue = (value: JsonValue): JsonValue => {
    if (typeof value === "string") return inText(value);
    if (typeof value === "number") return Number(swaps.get(String(value)) ?? value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(inValue);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inValue(member)]));
  };
  const inMessage = (message: Message): Message => {
    if (message.role === "system" || message.role === "developer") return message;
    const calls = message.role === "assistant" ? message.tool_calls : undefined;
    return {
      ...message,
      content: inText(contentText(message.content)),
      ...(calls && {
        tool_calls: calls.map((call) => ({
          ...call,
          function: { ...call.function, arguments: inText(call.function.arguments) },
        })),
      }),
    };
  };
  return {
    ...example,
    messages: example.messages.map(inMessage),
    calls: example.calls.map(({ name, argumentsJson }) => ({
      name,
      argumentsJson: stringifyExactJson(inValue(parseExactJson(argumentsJson))),
    })),
    reply: example.reply && inText(example.reply),
  };
}
