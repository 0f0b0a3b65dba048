// Training has two stages. The first leaves some examples out, so that its model can be measured on them. The
// second is short, and teaches those too: few examples are too precious to be spent on a figure.

import { groupBy } from "../core/group-by.ts";
import { interleave } from "../core/interleave.ts";
import { commonPrefixLength } from "../models/cache/prefill.ts";
import type { Lesson, Source } from "./lessons.ts";
import type { Random } from "./random.ts";
import { OUTPUTS } from "./work-folder.ts";

const WARM_UP_STEPS = 10;

/** About 20 minutes for a model of 350M parameters on two cores. */
const TOKEN_BUDGET = 90_000;
const EPOCHS = { least: 2, most: 8 };

/** Its share of all lessons, the share of the held-back examples in it, and its rate against the first stage's. */
const SECOND_STAGE = { share: 0.25, heldBack: 0.5, rate: 0.5 };

export interface Step {
  readonly rate: number;
  readonly lessons: readonly Lesson[];
  /** The folder to write the model to after this step. */
  readonly output: string | null;
}

/** Gives an example's lesson, and from the second time on a variation of it. */
type Teach = (source: Source, stage: number) => Promise<Lesson>;

export function defaultEpochs(lessons: readonly Lesson[], perStep: number): number {
  // What all prompts begin with is computed once for each step.
  const shared = lessons.reduce(
    (least, { prompt }) => Math.min(least, commonPrefixLength(prompt, lessons[0].prompt)),
    Number.POSITIVE_INFINITY,
  );
  const tokens = lessons.reduce(
    (sum, { prompt, reply }) => sum + prompt.length + reply.length - shared + shared / perStep,
    0,
  );
  return Math.min(Math.max(TOKEN_BUDGET / tokens, EPOCHS.least), EPOCHS.most);
}

export interface Material {
  readonly taught: readonly Source[];
  readonly heldBack: readonly Source[];
  /** Steps that are taken once, spread evenly among the others. */
  readonly between: readonly (readonly Lesson[])[];
  readonly perStep: number;
  /** The learning rate at its peak. */
  readonly rate: number;
  /** Each kind is spread evenly, so that no run of steps leans to one. */
  readonly kindOf: (source: Source) => string;
}

export async function scheduleSteps(
  { taught, heldBack, between, perStep, rate, kindOf }: Material,
  epochs: number,
  teach: Teach,
  random: Random,
): Promise<Step[]> {
  const total = epochs * (taught.length + heldBack.length);
  const second = total * SECOND_STAGE.share;
  const spread = (sources: readonly Source[]): Source[] =>
    interleave(groupBy(random.shuffled(sources), kindOf).values());
  function* cycle(sources: readonly Source[]): Generator<Source, never> {
    for (;;) yield* spread(sources);
  }
  const old = cycle(taught);
  const first = take(old, total - second);
  const late = take(cycle(heldBack), second * SECOND_STAGE.heldBack);
  const mixed = spread([...late, ...take(old, second - late.length)]);
  const stepsOf = async (sources: readonly Source[], stage: number): Promise<Lesson[][]> => {
    const steps: Lesson[][] = [];
    for (const [index, source] of sources.entries()) {
      if (index % perStep === 0) steps.push([]);
      steps[steps.length - 1].push(await teach(source, stage));
    }
    return steps;
  };
  // What comes late is kept best, so the second stage has more than its share of these.
  const cut = Math.floor(between.length * (1 - 1.5 * SECOND_STAGE.share));
  return [
    ...withRates(interleave([await stepsOf(first, 0), between.slice(0, cut)]), rate, OUTPUTS.trial),
    ...withRates(
      interleave([await stepsOf(mixed, 1), between.slice(cut)]),
      rate * SECOND_STAGE.rate,
      OUTPUTS.final,
    ),
  ];
}

/** The rate rises briefly, and then falls evenly to zero. */
function withRates(steps: readonly (readonly Lesson[])[], peak: number, output: string): Step[] {
  const count = steps.length;
  const warmUp = Math.min(WARM_UP_STEPS, Math.floor(count / 5));
  return steps.map((lessons, index) => ({
    rate: peak * Math.min((index + 1) / (warmUp + 1), (count - index) / (count - warmUp)),
    lessons,
    output: index === count - 1 ? output : null,
  }));
}

function take(sources: Iterator<Source, never>, count: number): Source[] {
  return Array.from({ length: Math.max(1, Math.round(count)) }, () => sources.next().value);
}
