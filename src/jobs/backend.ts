import type { Model } from "../models/model.ts";
import type { OutputFile } from "./output-file.ts";

/** Where a job's results are computed. It opens a model or a queue, calls `use`, and closes what it opened. */
export type Backend<Worker> = (use: (worker: Worker) => Promise<void>, output: OutputFile) => Promise<void>;

export function modelBackend(load: () => Promise<Model>): Backend<Model> {
  return async (use) => {
    const model = await load();
    await use(model).finally(() => model.dispose?.());
  };
}
