// Where every answer is a label, nothing is copied from a text, so its words can be changed freely. A model then
// weighs all of them, where it would learn a few sentences by heart.

import { canonicalJson, parseExactJson } from "../core/exact-json.ts";
import { groupBy } from "../core/group-by.ts";
import type { Example } from "../eval/examples/example.ts";
import { lastRequest } from "../generator/input.ts";
import { scalarsIn } from "../generator/problems/json-paths.ts";
import type { Random } from "./random.ts";

const SPLICE_CHANCE = 0.3;
/** Each text loses a share of its words, up to this one. */
const MOST_DROPPED = 0.4;
/** Without one of these, a text often says the opposite. */
const NEGATION = /^(?:no|not|never|without|\w+n['’]t)\W*$/i;

export function answerOf({ calls }: Example): string {
  return canonicalJson(calls.map(({ name, argumentsJson }) => [name, parseExactJson(argumentsJson)]));
}

/** Whether the answers are only choices from short lists. */
export function areLabels(examples: readonly Example[]): boolean {
  const scalars = examples.flatMap(({ calls }) =>
    calls.flatMap(({ argumentsJson }) => [...scalarsIn(parseExactJson(argumentsJson))]),
  );
  return [...groupBy(scalars, ([path]) => path.join("/")).values()].every((uses) => {
    const values = new Set(uses.map(([, value]) => value));
    return values.size <= uses.length / 3 && [...values].every((value) => typeof value !== "number");
  });
}

/** For each answer that is one string, an example whose text is that string. No prompt shows the model its labels. */
export function labelNames(examples: readonly Example[]): Example[] {
  return [...groupBy(examples, answerOf).values()].flatMap(([first]) => {
    const values = first.calls.flatMap(({ argumentsJson }) => [...scalarsIn(parseExactJson(argumentsJson))]);
    const name = values.length === 1 ? values[0][1] : undefined;
    return typeof name === "string" ? saying(first, name.replaceAll("_", " ")) : [];
  });
}

/** Drops words, and may end the text as one of `peers` does, which have the same answer. */
export function reworded<E extends Example>(example: E, peers: readonly Example[], random: Random): E {
  const wordsIn = ({ messages }: Example): string[] => `${lastRequest(messages)} `.match(/\S+\s+/g) ?? [];
  const anyOf = (words: readonly string[]): number => Math.floor(random.next() * words.length);
  const [own, other] = [wordsIn(example), wordsIn(random.pick(peers))];
  // Half of a text can lose its negation, or pass it on to words that never had one.
  const isSpliced = random.next() < SPLICE_CHANCE && ![...own, ...other].some((word) => NEGATION.test(word));
  const words = isSpliced ? [...own.slice(0, anyOf(own) + 1), ...other.slice(anyOf(other))] : own;
  const dropped = random.next() * MOST_DROPPED;
  return saying(example, words.filter((word) => random.next() >= dropped || NEGATION.test(word)).join(""));
}

function saying<E extends Example>(example: E, text: string): E {
  const last = example.messages.at(-1);
  if (last?.role !== "user" || text.trim() === "") return example;
  return { ...example, messages: example.messages.with(-1, { ...last, content: text.trim() }) };
}
