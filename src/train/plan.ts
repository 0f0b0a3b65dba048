// All that PyTorch is to do, as tokens.

import { reasonOf, SurecallError } from "../core/errors.ts";
import { oneLine } from "../core/terminal.ts";
import { BadExamplesError } from "../eval/errors.ts";
import type { Example } from "../eval/examples/example.ts";
import { Generator } from "../generator/generator.ts";
import type { Model } from "../models/model.ts";
import type { FunctionDescription } from "../prompters/prompter.ts";
import type { Split } from "./hold-back.ts";
import { type Lesson, LessonWriter, type Source } from "./lessons.ts";
import { Random } from "./random.ts";
import { defaultEpochs, type Step, scheduleSteps } from "./schedule.ts";
import { ValueSwapper } from "./swap-values.ts";
import type { Spelling } from "./written-arguments.ts";

const ADAPTER_SHAPE = { rank: 16, alpha: 32 };
const LISTED_FAULTS = 20;
/** Enough to keep the model's way of beginning a text. */
const OWN_REPLY_TOKENS = 12;

export interface Plan {
  readonly rank: number;
  readonly alpha: number;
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
  const completed = async (examples: readonly Example[]): Promise<Source[]> => {
    const sources: Source[] = [];
    for (const example of examples) sources.push(await withReply(model, example, settings.signal));
    return sources;
  };
  const sources = { taught: await completed(split.taught), heldBack: await completed(split.heldBack) };

  const random = new Random(settings.seed);
  const unseen = new Set(split.heldBack.map(({ id }) => id));
  const early = new ValueSwapper(split.taught);
  const late = new ValueSwapper([...split.taught, ...split.heldBack]);
  const seen = new Set<Source>();
  let swapper = early;
  const teach = async (source: Source): Promise<Lesson> => {
    settings.signal?.throwIfAborted();
    // The first stage must not see a value of the examples that it is measured on.
    if (unseen.has(source.id)) swapper = late;
    const isFirst = !seen.has(source);
    seen.add(source);
    if (isFirst) return writer.write(source);
    // A swap can break a rule between two values, or overflow the context.
    return writer.write({ ...source, ...swapper.swap(source, random) }).catch(() => writer.write(source));
  };
  const steps = await scheduleSteps(sources, settings.epochs ?? defaultEpochs(lessons), teach, random);
  return { ...ADAPTER_SHAPE, steps, sample: lessons.find(({ reply }) => reply.length > 2) ?? lessons[0] };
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

/** Where no call is due and the example has no text, the model keeps the words that it has without functions. */
async function withReply(model: Model, example: Example, signal: AbortSignal | undefined): Promise<Source> {
  if (example.calls.length > 0 || example.reply) return example;
  const options = { maxTokens: OWN_REPLY_TOKENS, think: 0, signal };
  const { message, finishReason } = await new Generator([], model).respond(example.messages, options);
  return { ...example, reply: message.content ?? "", isOpen: finishReason === "length" };
}
