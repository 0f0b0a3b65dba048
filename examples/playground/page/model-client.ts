import type { Command, Job, Report } from "../workers/protocol.ts";

/** Keeps one worker for as long as its model is wanted. Ending a worker frees its memory and its downloads. */
export class ModelClient {
  #worker: Worker | undefined;
  /** The choice of model that the worker has loaded, as JSON. */
  #loaded: string | undefined;

  constructor(private readonly report: (report: Report) => void) {}

  has(model: Job["model"]): boolean {
    return this.#loaded === JSON.stringify(model);
  }

  run(job: Job): void {
    if (!this.has(job.model)) this.#start(job.model);
    this.#send({ type: "run", job });
  }

  stop(): void {
    if (this.#loaded) this.#send({ type: "stop" });
    else this.#end({ type: "stopped" });
  }

  #start(model: Job["model"]): void {
    this.#end();
    this.#worker = new Worker(new URL("../workers/model.ts", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if (data.type === "loaded") this.#loaded = JSON.stringify(model);
      if (data.type === "failed" && data.isFatal) this.#end(data);
      else this.report(data);
    };
    this.#worker.onerror = ({ message }) =>
      this.#end({
        type: "failed",
        message: message ?? "The model's worker could not be loaded.",
        isFatal: true,
      });
  }

  #end(report?: Report): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#loaded = undefined;
    if (report) this.report(report);
  }

  #send(command: Command): void {
    this.#worker?.postMessage(command);
  }
}
