import type { FunctionDefinition } from "../../generator/functions.ts";
import { Generator } from "../../generator/generator.ts";
import { type Backend, modelBackend } from "../../jobs/backend.ts";
import { type GeneratorSettings, generatorOptions } from "../../jobs/generator-settings.ts";
import type { Run } from "../../jobs/job.ts";
import type { Model } from "../../models/model.ts";
import { answerRows, type RowOptions } from "../answer.ts";
import type { BatchResult } from "../results.ts";
import type { Row } from "../rows.ts";

/** All that a model is asked, apart from the rows. It is JSON, so it can be hashed and sent to workers. */
export interface Task extends GeneratorSettings {
  readonly functions: readonly FunctionDefinition[];
  readonly options: Omit<RowOptions, "signal" | "onToken">;
}

/** Yields one result for each row, in order. */
export type Answerer = (rows: AsyncIterable<Row>, run: Run) => AsyncIterable<BatchResult>;

export type BatchBackend = Backend<Answerer>;

/** Answers the rows in this process. */
export function localBackend(task: Task, load: () => Promise<Model>): BatchBackend {
  return (use, output) =>
    modelBackend(load)(async (model) => {
      const generator = generatorFor(task, model);
      await use((rows, { signal }) => answerRows(rows, generator, { ...task.options, signal }));
    }, output);
}

export function generatorFor(task: Task, model: Model): Generator {
  return new Generator(task.functions, model, generatorOptions(task));
}
