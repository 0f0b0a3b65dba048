import { groupBy } from "../core/group-by.ts";
import type { Example } from "../eval/examples/example.ts";
import { answerOf } from "./labels.ts";
import type { Random } from "./random.ts";

const SHARE = 0.2;
/** More would take long to measure, and narrow the intervals little. */
const MOST = 200;

export interface Split {
  readonly taught: readonly Example[];
  readonly heldBack: readonly Example[];
}

/**
 * Keeps a fifth of the examples back, evenly over functions and labels. A conversation stays together,
 * or the model would be measured on what it has seen.
 */
export function holdBack(examples: readonly Example[], random: Random): Split {
  const groups = random.shuffled(groupBy(examples, ({ group }) => group).values());
  const kinds = groupBy(groups, ([first]) => first.calls.map(({ name }) => name).join());
  const labels = groupBy(groups, ([first]) => answerOf(first));
  const isLabel = (example: Example): boolean => Number(labels.get(answerOf(example))?.length) >= 1 / SHARE;
  const ordered = [...kinds.values()].flatMap((kind) =>
    [...groupBy(kind, ([first]) => (isLabel(first) ? answerOf(first) : "")).values()].flat(),
  );
  const every = Math.max(1 / SHARE, Math.ceil(examples.length / MOST));
  const isHeld = (_: unknown, index: number): boolean => index % every === every - 1;
  return {
    taught: ordered.filter((group, index) => !isHeld(group, index)).flat(),
    heldBack: ordered.filter(isHeld).flat(),
  };
}
