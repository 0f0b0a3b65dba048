// All that PyTorch is to do, as tokens.

import { BadExamplesError, reasonOf, SurecallError } from "../core/errors.ts";
import { groupBy } from "../core/group-by.ts";
import { oneLine } from "../core/terminal.ts";
import type { Example } from "../eval/examples/example.ts";
import type { Model } from "../models/model.ts";
import type { FunctionDescription } from "../prompters/prompter.ts";
import type { Split } from "./hold-back.ts";
import { inventValues } from "./invent-values.ts";
import { answerOf, areLabels, labelNames, reworded } from "./labels.ts";
import { type Lesson, LessonWriter, type Source } from "./lessons.ts";
import { Random } from "./random.ts";
import { isOpening, REFUSAL, Rehearsal } from "./rehearsal.ts";
import { defaultEpochs, type Step, scheduleSteps } from "./schedule.ts";
import { Variations } from "./variations.ts";
import type { Spelling } from "./written-arguments.ts";

const ADAPTER_SHAPE = { rank: 16, alpha: 32 };
/** A label is one choice, where a call is many, so its steps take more lessons. Only copying needs a clear view. */
const RECIPES = {
  calls: { perStep: 4, rate: 4e-4, noise: 0, kindOf: (): string => "" },
  labels: { perStep: 8, rate: 3e-4, noise: 0.4, kindOf: answerOf },
};
const LISTED_FAULTS = 20;

export interface Plan {
  readonly rank: number;
  readonly alpha: number;
  /** Added to each embedding, as a share of its own spread. */
  readonly noise: number;
  readonly steps: readonly Step[];
  /** The lesson on which PyTorch's logits are compared with llama.cpp's. */
  readonly sample: Lesson;
}

export interface PlanSettings extends Spelling {
  readonly functions: readonly FunctionDescription[];
  readonly epochs?: number | undefined;
  readonly seed: number;
  readonly signal?: AbortSignal | undefined;
}

export async function planTraining(model: Model, split: Split, settings: PlanSettings): Promise<Plan> {
  const writer = new LessonWriter(model, settings.functions, settings);
  const lessons = await checkedLessons(writer, [...split.taught, ...split.heldBack]);
  const random = new Random(settings.seed);
  const rehearsal = new Rehearsal(model, random, settings.signal);
  const sources: Record<keyof Split, Source[]> = { taught: [], heldBack: [] };
  for (const part of ["taught", "heldBack"] as const)
    for (const example of split[part]) sources[part].push(await rehearsal.withReply(example));
  // A schema's answer is always one call.
  const isSchema = settings.keyOrder === "schema";
  const all = [...split.taught, ...split.heldBack];
  const isLabelling = isSchema && areLabels(all);
  // An example of our own that overflows the context is left out.
  const fitting = (source: Source): Promise<Lesson | []> => writer.write(source).catch((): [] => []);
  const named = isLabelling ? labelNames(split.taught) : [];
  for (const own of isSchema ? named : rehearsal.refusals(split.taught)) {
    const lesson = await fitting(own);
    if (!Array.isArray(lesson) && lessons.push(lesson)) sources.taught.push(own);
  }
  const between: Lesson[][] = [];
  for (const step of isSchema ? [] : await rehearsal.steps(split.taught))
    between.push((await Promise.all(step.map(fitting))).flat());

  // The first stage must not see a word of the examples that it is measured on.
  const invented = await inventValues(model, split.taught, settings);
  const variers = [split.taught, all].map((examples): ((source: Source) => Source) => {
    const [peers, variations] = [groupBy(examples, answerOf), new Variations(examples, invented)];
    return (source) =>
      isLabelling
        ? reworded(source, peers.get(answerOf(source)) ?? [source], random)
        : { ...source, ...variations.vary(source, random) };
  });
  const seen = new Set<Source>();
  const teach = async (source: Source, stage: number): Promise<Lesson> => {
    settings.signal?.throwIfAborted();
    const isFirst = !seen.has(source);
    seen.add(source);
    if (isFirst) return writer.write(source);
    // A swap can break a rule of the schema, or overflow the context.
    const lesson = await writer.write(variers[stage](source)).catch(() => writer.write(source));
    return { ...lesson, loose: isLabelling || (isOpening(source) && source.reply === REFUSAL) };
  };
  const { perStep, rate, noise, kindOf } = RECIPES[isLabelling ? "labels" : "calls"];
  const steps = await scheduleSteps(
    { ...sources, between: between.filter((step) => step.length > 0), perStep, rate, kindOf },
    settings.epochs ?? defaultEpochs(lessons, perStep),
    teach,
    random,
  );
  return {
    ...ADAPTER_SHAPE,
    noise,
    steps,
    sample: lessons.find(({ reply }) => reply.length > 2) ?? lessons[0],
  };
}

async function checkedLessons(writer: LessonWriter, examples: readonly Example[]): Promise<Lesson[]> {
  const [lessons, faults]: [Lesson[], string[]] = [[], []];
  for (const example of examples) {
    try {
      lessons.push(await writer.write(example));
    } catch (error) {
      if (!(error instanceof SurecallError)) throw error;
      faults.push(`${example.id}: ${reasonOf(error)}`);
    }
  }
  if (faults.length === 0) return lessons;
  const listed = faults.sort(new Intl.Collator("en", { numeric: true }).compare).slice(0, LISTED_FAULTS);
  throw new BadExamplesError(
    [`${faults.length} example(s) cannot be taught:`, ...listed.map(oneLine)].join("\n  "),
  );
}
