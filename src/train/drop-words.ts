import { parseExactJson } from "../core/exact-json.ts";
import { groupBy } from "../core/group-by.ts";
import { contentText } from "../core/messages.ts";
import type { Example } from "../eval/examples/example.ts";
import { scalarsIn } from "../generator/problems/json-paths.ts";
import type { Random } from "./random.ts";

const DROP_CHANCE = 0.15;
/** Without one of these, a text often says the opposite. */
const NEGATION = /^(?:no|not|never|without|\w+n['’]t)\W*$/i;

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

/** Word dropout. The model then cannot know a label by one word alone, and keeps to the labels where it is unsure. */
export function withFewerWords<E extends Example>(example: E, random: Random): E {
  const last = example.messages.at(-1);
  if (last?.role !== "user") return example;
  const content = contentText(last.content)
    .replace(/\S+ ?/g, (word) => (random.next() < DROP_CHANCE && !NEGATION.test(word) ? "" : word))
    .trim();
  return content === "" ? example : { ...example, messages: example.messages.with(-1, { ...last, content }) };
}
