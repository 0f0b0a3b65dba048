/** Holds one model, and makes calls with it. For another model, the page starts another worker. */
import { Generator, type Model, SurecallError, ValueRejectedError } from "../../../src/index.ts";
import { explainLoadFailure, explainRunFailure } from "./explain-failure.ts";
import { listServedModels, loadModel } from "./load-model.ts";
import type { Command, Job, ModelChoice, Report } from "./protocol.ts";

let model: Model | undefined;
let running: AbortController | undefined;

function report(message: Report): void {
  postMessage(message);
}

async function run({ model: choice, functions, request, ...options }: Job): Promise<void> {
  running = new AbortController();
  const { signal } = running;
  try {
    model ??= await loadModel(choice, report);
    const start = performance.now();
    const call = await new Generator(functions, model).generate(request, {
      ...options,
      signal,
      onToken: (token) => report({ type: "token", token }),
    });
    report({ type: "done", call, seconds: (performance.now() - start) / 1000 });
  } catch (error) {
    report(signal.aborted ? { type: "stopped" } : await failureReport(error, choice));
  }
}

async function failureReport(error: unknown, choice: ModelChoice): Promise<Report> {
  if (error instanceof ValueRejectedError) return { type: "rejected", problems: error.problems };
  // Once its runtime has failed, as for lack of memory, transformers.js repeats that error for good.
  if (model)
    return { type: "failed", failure: explainRunFailure(error), isFatal: !(error instanceof SurecallError) };
  const alternatives = (await listServedModels()).filter((source) => source !== choice.source);
  return { type: "failed", failure: { ...explainLoadFailure(error, choice), alternatives }, isFatal: true };
}

addEventListener("message", ({ data: command }: MessageEvent<Command>) => {
  if (command.type === "run") void run(command.job);
  else running?.abort();
});
