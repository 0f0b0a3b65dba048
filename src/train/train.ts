import type { JsonSchema, JsonValue } from "../core/json-schema.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Example } from "../eval/examples/example.ts";
import type { CaseResult } from "../eval/run-cases.ts";
import { UNCALIBRATED } from "../generator/calibrated.ts";
import { readFunctions } from "../generator/functions.ts";
import { definitionText } from "../generator/learnt.ts";
import type { ReadingOptions } from "../generator/quoted-values/reading.ts";
import { digestOf } from "../jobs/job-file.ts";
import { identifyModel } from "../jobs/model-identity.ts";
import { partsOfGguf } from "../models/local/gguf-files.ts";
import type { Model } from "../models/model.ts";
import { TRAINED_FORMAT, type TrainedModel } from "../models/trained/trained-folder.ts";
import type { FunctionDescription } from "../prompters/prompter.ts";
import { logitDistance } from "./check-logits.ts";
import { TrainingError } from "./errors.ts";
import { holdBack, type Split } from "./hold-back.ts";
import { type Plan, planTraining } from "./plan.ts";
import { Random } from "./random.ts";
import { assess, type TrainingReport } from "./report.ts";
import { runTrainer, type TrainerOptions } from "./trainer.ts";
import { OUTPUTS, WorkFolder } from "./work-folder.ts";

/** Well above what rounding gives, which is under 0.2 on Granite at Q8_0. */
const MAX_LOGIT_DISTANCE = 1;

export interface TrainingJob extends TrainerOptions, ReadingOptions {
  readonly examples: readonly Example[];
  readonly schema?: JsonSchema | undefined;
  readonly system?: string | undefined;
  readonly prompt?: string | undefined;
  /** The path of the GGUF file. */
  readonly weights: string;
  readonly base: string;
  readonly out: string;
  readonly overwrite: boolean;
  readonly epochs?: number | undefined;
  readonly seed: number;
  readonly precision: number;
  /** Loads a GGUF file or a trained folder. */
  readonly load: (source: string) => Promise<Model>;
  readonly onProgress: (progress: TrainingProgress) => void;
}

export interface TrainingProgress {
  readonly stage: "training" | "measuring";
  readonly done: number;
  readonly total: number;
  readonly loss?: number;
  readonly device?: string;
}

/** Makes the folder `out`. Only one model is in memory at a time, in this process or in Python's. */
export async function train(job: TrainingJob): Promise<TrainingReport> {
  const { examples, schema, system, prompt, base, epochs, seed, now, locale } = job;
  const functions = calledFunctions(examples);
  const split = holdBack(examples, new Random(seed));
  if (split.heldBack.length === 0)
    throw new TrainingError(
      "Training needs at least 5 examples, where a conversation counts once. Give 20 or more for each function.",
    );
  const folder = await WorkFolder.open(job.out, {
    input: digestOf(examples),
    functions: digestOf([schema]),
    options: digestOf([
      (await identifyModel({ model: job.weights })).digest,
      base,
      epochs,
      seed,
      now,
      locale,
    ]),
  });

  try {
    const keyOrder = schema === undefined ? "any" : "schema";
    const plan = await folder.keep("plan.json", async () => ({
      ...(await using(job, job.weights, (model) =>
        planTraining(model, split, { ...job, functions, keyOrder }),
      )),
      base,
    }));
    const torch = await runTrainer(folder.path, partsOfGguf(job.weights), job, (progress) => {
      job.onProgress({ stage: "training", total: plan.steps.length, ...progress });
    });

    const model: TrainedModel = {
      ...({ format: TRAINED_FORMAT, ...torch.files, base } as const),
      ...{ functions, schema, system, prompt, calibration: UNCALIBRATED },
      // Rehearsal alone does not keep a model from calling again. Examples that answer results do.
      stopsAtResults: examples.every(({ messages }) => messages.at(-1)?.role !== "tool"),
    };
    const measure = measurer(job, split, plan);
    const before = await using(job, job.weights, measure);
    const after = await using(job, await folder.describe(OUTPUTS.trial, model), measure);
    const { calibration, report } = assess(split.heldBack, { before, after }, job.precision);

    const measured = { ...model, calibration, report: report as unknown as JsonValue };
    const final = await folder.describe(OUTPUTS.final, measured);
    const distance = await using(job, final, (trained) => logitDistance(trained, plan.sample, torch));
    if (!(distance <= MAX_LOGIT_DISTANCE)) {
      throw new TrainingError(
        `llama.cpp does not compute what was trained: its logits differ from PyTorch's by ${distance.toFixed(1)}. ` +
          `Check that ${base} is the model that the GGUF file was made from.`,
      );
    }
    await folder.publish(job.overwrite);
    return report;
  } finally {
    await folder.close();
  }
}

async function using<T>(
  { load }: TrainingJob,
  source: string,
  use: (model: Model) => Promise<T>,
): Promise<T> {
  const model = await load(source);
  return use(model).finally(() => model.dispose?.());
}

/** A function with no example cannot be learnt, and so stays in the prompt. */
function calledFunctions(examples: readonly Example[]): FunctionDescription[] {
  const called = new Map<string, { definition: FunctionDescription; text: string; id: string }>();
  for (const { id, calls, functions } of examples) {
    for (const definition of functions.filter((each) => calls.some(({ name }) => name === each.name))) {
      const text = definitionText(readFunctions([definition])[0]);
      const first = called.get(definition.name) ?? { definition, text, id };
      if (first.text !== text) {
        throw new TrainingError(
          `${first.id} and ${id} define ${JSON.stringify(definition.name)} differently. Give --functions, for one definition.`,
        );
      }
      called.set(definition.name, first);
    }
  }
  if (called.size === 0) throw new TrainingError("No example has a call, so there is nothing to learn.");
  return Array.from(called.values(), ({ definition }) => definition);
}

function measurer(
  { schema, now, locale, signal, onProgress }: TrainingJob,
  { heldBack }: Split,
  { steps }: Plan,
): (model: Model) => Promise<readonly CaseResult[]> {
  const longest = steps
    .flatMap(({ lessons }) => lessons)
    .reduce((most, { reply }) => Math.max(most, reply.length), 0);
  let done = 0;
  const options = {
    ...(schema !== undefined &&
      ({ functionCall: heldBack[0].functions[0].name, keyOrder: "schema" } as const)),
    // A text may run on for minutes. A right call is as long as its lesson, but for the untrained model's markup.
    maxTokens: Math.ceil(1.25 * longest) + 48,
    onResult: (): void => onProgress({ stage: "measuring", done: ++done, total: 2 * heldBack.length }),
  };
  return async (model) => (await evaluate(heldBack, model, { ...options, now, locale, signal })).results;
}
