// Training has two stages. The first leaves some examples out, so that its adapter can be measured on them. The
// second is short, and teaches those too: few examples are too precious to be spent on a figure.

import { commonPrefixLength } from "../models/cache/prefill.ts";
import type { Lesson, Source } from "./lessons.ts";
import type { Random } from "./random.ts";

export const TRIAL_ADAPTER = "trial.gguf";
export const ADAPTER = "adapter.gguf";

const LESSONS_PER_STEP = 4;
const PEAK_RATE = 5e-4;
const WARM_UP_STEPS = 10;

/** About 20 minutes for a model of 350M parameters on two cores. */
const TOKEN_BUDGET = 110_000;
const EPOCHS = { least: 2, most: 8 };

/** Its share of all lessons, the share of the held-back examples in it, and its rate against the first stage's. */
const SECOND_STAGE = { share: 0.25, heldBack: 0.5, rate: 0.5 };

export interface Step {
  readonly rate: number;
  readonly lessons: readonly Lesson[];
  /** The file to write the adapter to after this step. */
  readonly adapter: string | null;
}

/** Gives an example's lesson, and from the second time on a variation of it. */
type Teach = (source: Source, stage: number) => Promise<Lesson>;

export function defaultEpochs(lessons: readonly Lesson[]): number {
  // What all prompts begin with is computed once for each step.
  const shared = lessons.reduce(
    (least, { prompt }) => Math.min(least, commonPrefixLength(prompt, lessons[0].prompt)),
    Number.POSITIVE_INFINITY,
  );
  const tokens = lessons.reduce(
    (sum, { prompt, reply }) => sum + prompt.length + reply.length - shared + shared / LESSONS_PER_STEP,
    0,
  );
  return Math.min(Math.max(TOKEN_BUDGET / tokens, EPOCHS.least), EPOCHS.most);
}

export async function scheduleSteps(
  { taught, heldBack }: Readonly<Record<"taught" | "heldBack", readonly Source[]>>,
  epochs: number,
  teach: Teach,
  random: Random,
): Promise<Step[]> {
  const total = epochs * (taught.length + heldBack.length);
  const second = total * SECOND_STAGE.share;
  const old = cycle(taught, random);
  const first = take(old, total - second);
  const late = take(cycle(heldBack, random), second * SECOND_STAGE.heldBack);
  const mixed = random.shuffled([...late, ...take(old, second - late.length)]);
  return [
    ...(await stage(first, PEAK_RATE, TRIAL_ADAPTER, (source) => teach(source, 0))),
    ...(await stage(mixed, PEAK_RATE * SECOND_STAGE.rate, ADAPTER, (source) => teach(source, 1))),
  ];
}

/** The rate rises briefly, and then falls evenly to zero. */
async function stage(
  sources: readonly Source[],
  peak: number,
  adapter: string,
  teach: (source: Source) => Promise<Lesson>,
): Promise<Step[]> {
  const count = Math.ceil(sources.length / LESSONS_PER_STEP);
  const warmUp = Math.min(WARM_UP_STEPS, Math.floor(count / 5));
  const steps: Step[] = [];
  for (let index = 0; index < count; index++) {
    const lessons: Lesson[] = [];
    for (const source of sources.slice(index * LESSONS_PER_STEP, (index + 1) * LESSONS_PER_STEP))
      lessons.push(await teach(source));
    const rate = peak * Math.min((index + 1) / (warmUp + 1), (count - index) / (count - warmUp));
    steps.push({ rate, lessons, adapter: index === count - 1 ? adapter : null });
  }
  return steps;
}

function* cycle(sources: readonly Source[], random: Random): Generator<Source, never> {
  for (;;) yield* random.shuffled(sources);
}

function take(sources: Iterator<Source, never>, count: number): Source[] {
  return Array.from({ length: Math.max(1, Math.round(count)) }, () => sources.next().value);
}
