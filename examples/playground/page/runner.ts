import type { Failure, Report } from "../workers/protocol.ts";
import { announce, button, byId, element } from "./dom.ts";
import { type DraftForm, STARTER } from "./draft-form.ts";
import { ModelClient } from "./model-client.ts";
import { Trace } from "./trace.ts";

type Phase = "idle" | "checking" | "running" | "stopping";

/** Takes a run from Run to its end, and keeps the page from saying what an edit has made untrue. */
export class Runner {
  readonly #client = new ModelClient((report) => this.#show(report));
  #trace = new Trace();
  #phase: Phase = "idle";
  /** The draft that the trace belongs to, as JSON. */
  #ranWith = "";
  /** The status that the latest run ended with. */
  #outcome = "";
  /** Where the loaded model runs, in words. */
  #runtime = "";

  constructor(private readonly form: DraftForm) {}

  async run(): Promise<void> {
    if (this.#phase !== "idle") {
      const advice =
        this.#phase === "stopping" ? "Run again once it has stopped." : "Wait for it, or press Stop.";
      return announce("busy", `A run is under way. ${advice}`);
    }
    this.#trace = new Trace();
    this.#outcome = "";
    byId("failure").replaceChildren();
    this.#enter("checking", "Checking the functions…");
    await this.#startOnceChecked();
  }

  stop(): void {
    if (this.#phase === "checking") this.#end("Stopped");
    if (this.#phase !== "running") return;
    this.#enter("stopping", "Stopping…");
    this.#client.stop();
  }

  /** Call it whenever the draft has changed. */
  refresh(): void {
    this.#describeModel();
    if (this.#phase !== "idle") return;
    byId("failure").replaceChildren();
    this.#showOutcome();
  }

  async #startOnceChecked(): Promise<void> {
    const error = await this.form.editor.firstError();
    if (this.#phase !== "checking") return;
    if (error) {
      // The focus stays where it is: in the editor, a second Enter would change the functions.
      byId("failure").replaceChildren(element("p", "", ...this.form.editor.describe(error)));
      return this.#enter("idle", "Mend the functions first");
    }
    const { draft, model } = this.form;
    // The settings may have been edited during the check.
    if (!this.form.element.reportValidity() || !model) return this.#enter("idle", "");
    this.#ranWith = JSON.stringify(draft);
    this.#enter("running", this.#client.has(model) ? "Reading the request…" : "Looking for the model…");
    this.#client.run({
      model,
      functions: JSON.parse(draft.functions),
      request: draft.request,
      temperature: Number(draft.temperature),
      maxTokens: Number(draft.maxTokens),
    });
    this.#describeModel();
  }

  #show(report: Report): void {
    switch (report.type) {
      case "progress":
        this.#showDownload(report.loaded, report.total);
        break;
      case "loaded":
        this.#runtime = `Loaded on ${report.device === "webgpu" ? "WebGPU" : "the CPU"}, with ${report.dtype} weights.`;
        this.#describeModel();
        this.#enter("running", "Reading the request…");
        break;
      case "token":
        // The first forced tokens come before the model has read the request.
        if (this.#phase === "running" && report.token.origin !== "forced")
          this.#enter("running", "Writing the call…");
        this.#trace.add(report.token);
        break;
      case "done":
        this.#trace.finish(report.call);
        this.#end(`Called ${report.call.name} in ${report.seconds.toFixed(1)} s`);
        break;
      case "rejected":
        this.#trace.reject(report.problems);
        this.#end("No call");
        break;
      case "stopped":
        this.#end("Stopped");
        break;
      case "failed":
        this.#showFailure(report.failure);
        this.#end("Failed");
    }
  }

  #enter(phase: Phase, status: string): void {
    if (phase === "idle" || phase === "stopping") announce("busy", "");
    this.#phase = phase;
    // Unlike `disabled`, this lets a button keep the keyboard's focus.
    byId("run").ariaDisabled = String(phase !== "idle");
    byId("stop").ariaDisabled = String(phase === "idle" || phase === "stopping");
    byId("tokens").ariaBusy = String(phase !== "idle");
    byId("download").hidden = true;
    announce("status", status);
  }

  #end(status: string): void {
    this.#outcome = status;
    this.#enter("idle", status);
    this.#describeModel();
    if (!this.#trace.isEmpty) this.#showOutcome();
  }

  #showOutcome(): void {
    if (this.#trace.isEmpty) {
      announce("status", "");
      return;
    }
    const isOutdated = this.#ranWith !== JSON.stringify(this.form.draft);
    this.#trace.markOutdated(isOutdated);
    announce("status", isOutdated ? "From before your edit. Run again." : this.#outcome);
  }

  #showDownload(loaded: number, total: number): void {
    this.#enter("running", loaded < total ? "Downloading the model…" : "Starting the model…");
    Object.assign(byId("progress"), { max: total, value: loaded });
    byId("megabytes").textContent = `${Math.round(loaded / 1e6)} of ${Math.round(total / 1e6)} MB`;
    byId("download").hidden = false;
  }

  #showFailure({ summary, advice, detail, alternatives = [] }: Failure): void {
    const offers = alternatives.map((source) =>
      button("pill", `Run with ${source} from this server`, () => {
        this.form.chooseModel(source);
        byId("run").focus();
        this.form.element.requestSubmit();
      }),
    );
    byId("failure").replaceChildren(
      element("p", "", element("strong", "", summary), " ", advice),
      ...offers,
      ...(detail
        ? [element("details", "", element("summary", "", "The error"), element("code", "", detail))]
        : []),
    );
  }

  #describeModel(): void {
    const { model } = this.form;
    // The owner is shown too, since a shared link may name anybody's model.
    byId("model-name").textContent = model?.source.replace(/^\/.*\//, "") ?? "none";
    let note = "The first run downloads it, and the browser keeps it.";
    if (!model) note = "Give a name or an address.";
    else if (this.#client.has(model)) note = this.#runtime;
    else if (model.source.startsWith("/")) note = "The first run reads it from this server.";
    else if (model.source === STARTER.model && model.dtype === "auto") note = `600 to 900 MB. ${note}`;
    byId("model-note").textContent = note;
  }
}
