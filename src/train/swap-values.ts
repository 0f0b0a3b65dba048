// From a few examples a model learns their names and numbers by heart. With those swapped between examples, it
// learns where a value stands in a request, and to copy it.

import { canonicalJson, parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import type { JsonValue } from "../core/json-schema.ts";
import { contentText, type Message } from "../core/messages.ts";
import type { Example } from "../eval/examples/example.ts";
import { textsOf } from "../generator/input.ts";
import { scalarsIn } from "../generator/problems/json-paths.ts";
import { groupBy, type Random } from "./random.ts";

/** The share of a parameter's values that must stand in their requests. A label does so only by chance. */
const LEAST_QUOTED = 0.8;
const SWAP_CHANCE = 0.7;
/** A parameter takes any text if this share of its values are distinct. */
const LEAST_DISTINCT = 0.75;
/** How often such a text gets a made-up word. Only copying gets that right. */
const NEW_WORD_CHANCE = 0.3;

/** A scalar of a call. */
interface Value {
  /** The function and the path, without the indices of lists. */
  readonly parameter: string;
  readonly value: JsonValue;
  readonly isInRequest: boolean;
}

/** A quoted value, and the `pool` of those that can take its place. */
interface Place extends Value {
  readonly pool: string;
}

export class ValueSwapper {
  private readonly quoted: ReadonlySet<string>;
  private readonly pools: ReadonlyMap<string, readonly Place[]>;
  private readonly words: readonly string[];

  constructor(examples: readonly Example[]) {
    const parameters = groupBy(examples.flatMap(valuesOf), ({ parameter }) => parameter);
    const isQuoted = (values: readonly Value[]): boolean =>
      values.filter(({ isInRequest }) => isInRequest).length >= LEAST_QUOTED * values.length;
    this.quoted = new Set([...parameters].flatMap(([name, values]) => (isQuoted(values) ? name : [])));
    const places = examples.flatMap((example) => this.placesOf(example));
    this.pools = groupBy(places, ({ pool }) => pool);
    this.words = places.flatMap(
      ({ value }) =>
        String(value)
          .toLowerCase()
          .match(/\p{L}{4,}/gu) ?? [],
    );
  }

  /** The example with some values of others, wherever they stand in its messages, calls and reply. */
  swap(example: Example, random: Random): Example {
    const places = this.placesOf(example);
    const swaps = new Map(places.map(({ value }) => [String(value), String(value)]));
    const said = example.messages.flatMap(({ role, content }) =>
      role === "user" ? contentText(content) : [],
    );
    for (const place of places) {
      const { value, pool } = place;
      const own = wordsPattern([String(value)]);
      const other = this.otherValue(this.pools.get(pool) ?? [place], random);
      // A value that stands twice may have two roles, and so would one that is there already.
      const isPlain =
        said.every((text) => Number(text.match(own)?.length ?? 0) <= 1) &&
        places.filter((each) => String(each.value) === String(value)).length === 1 &&
        ![...swaps.values()].includes(other);
      if (isPlain && random.next() < SWAP_CHANCE) swaps.set(String(value), other);
    }
    return swaps.size === 0 ? example : replaced(example, swaps);
  }

  private otherValue(pool: readonly Place[], random: Random): string {
    const value = String(random.pick(pool).value);
    const distinct = new Set(pool.map((each) => each.value)).size;
    // A value with digits or marks has a form, as a time or an id does.
    const isName = pool.every((each) => typeof each.value === "string") && /^[\p{L} ]+$/u.test(value);
    const isOpen = isName && distinct >= Math.max(6, LEAST_DISTINCT * pool.length);
    if (!isOpen || this.words.length === 0 || random.next() >= NEW_WORD_CHANCE) return value;
    const parts = value.split(" ");
    const place = Math.floor(random.next() * parts.length);
    const word = [...random.pick(this.words)]
      .slice(0, 3)
      .concat([...random.pick(this.words)].slice(2))
      .join("");
    const cased = /^\p{Lu}/u.test(parts[place]) ? word[0].toUpperCase() + word.slice(1) : word;
    return parts.with(place, cased).join(" ");
  }

  /** Other arguments, such as a category, may follow from a value. So only examples that agree in those trade values. */
  private placesOf(example: Example): Place[] {
    const values = valuesOf(example);
    const isCopied = (each: Value): boolean => each.isInRequest && this.quoted.has(each.parameter);
    const others = values.filter((each) => !isCopied(each));
    const rest = others.map(({ parameter, value }) => canonicalJson([parameter, value])).sort();
    return values
      .filter(isCopied)
      .map((each) => ({ ...each, pool: [each.parameter, typeof each.value, ...rest].join() }));
  }
}

function valuesOf({ calls, messages }: Example): Value[] {
  const text = textsOf(messages.filter(({ role }) => role !== "system" && role !== "developer")).join("\n");
  return calls.flatMap(({ name, argumentsJson }) =>
    Array.from(scalarsIn(parseExactJson(argumentsJson)), ([path, value]) => ({
      parameter: JSON.stringify([name, ...path.filter((key) => !/^\d+$/.test(key))]),
      value,
      isInRequest: isPlainValue(value) && wordsPattern([String(value)]).test(text),
    })),
  );
}

/** It is spelt the same in a text and in JSON. */
function isPlainValue(value: JsonValue): boolean {
  return typeof value === "number" || (typeof value === "string" && /^[^"\\\p{Control}]+$/u.test(value));
}

/** Whole words only, and the longest first. Digits beside a mark are part of a date, a time or a fraction. */
function wordsPattern(texts: Iterable<string>): RegExp {
  const escaped = [...texts]
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(
    `(?<![\\p{L}\\p{N}_]|\\d[-.,:/])(?:${escaped.join("|")})(?![\\p{L}\\p{N}_]|[-.,:/]\\d)`,
    "gu",
  );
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
