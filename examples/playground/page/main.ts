import type { Job, ModelChoice, Report } from "../workers/protocol.ts";
import { byId } from "./dom.ts";
import { Editor } from "./editor.ts";
import functions from "./functions.json?raw";
import { ModelClient } from "./model-client.ts";
import { clearTrace, showCall, showToken } from "./trace.ts";

const form = byId<HTMLFormElement>("form");
const progress = byId<HTMLProgressElement>("progress");
const editor = new Editor(functions.trimEnd());
const client = new ModelClient(show);
let isRunning = false;
/** Where the loaded model runs, in words. */
let runtime = "";

function field(id: string): HTMLInputElement {
  return byId(id);
}

function chosenModel(): ModelChoice {
  const source = field("model").value.trim().replace(/\/+$/, "");
  return { source, device: field("device").value, dtype: field("dtype").value };
}

function describeModel(): void {
  const model = chosenModel();
  byId("model-name").textContent = model.source.split("/").at(-1) ?? "";
  let note = "The first run downloads it, and the browser keeps it.";
  if (model.source === field("model").defaultValue) note = `600 to 900 MB. ${note}`;
  if (model.source.startsWith("/")) note = "The first run reads it from this server.";
  byId("model-note").textContent = client.has(model) ? runtime : note;
}

/** One button runs and stops, so that the keyboard's focus stays on it. */
function setState(running: boolean, status: string): void {
  isRunning = running;
  byId("run").textContent = running ? "Stop" : "Run";
  byId("tokens").ariaBusy = String(running);
  // Screen readers announce every write, so an unchanged status is left alone.
  if (byId("status").textContent !== status) byId("status").textContent = status;
  byId("download").hidden = true;
}

function showDownload(loaded: number, total: number): void {
  setState(true, loaded < total ? "Downloading the model…" : "Starting the model…");
  Object.assign(progress, { max: total, value: loaded });
  byId("megabytes").textContent = `${Math.round(loaded / 1e6)} of ${Math.round(total / 1e6)} MB`;
  byId("download").hidden = false;
}

function show(report: Report): void {
  switch (report.type) {
    case "progress":
      showDownload(report.loaded, report.total);
      break;
    case "loaded":
      runtime = `Loaded on ${report.device === "webgpu" ? "WebGPU" : "the CPU"}, with ${report.dtype} weights.`;
      describeModel();
      setState(true, "Reading the request…");
      break;
    case "token":
      setState(true, "Writing the call…");
      showToken(report.token);
      break;
    case "done":
      showCall(report.call);
      setState(false, `Called ${report.call.name} in ${report.seconds.toFixed(1)} s`);
      break;
    case "stopped":
      setState(false, "Stopped");
      break;
    case "failed":
      byId("failure").textContent = report.message;
      describeModel();
      setState(false, "Failed");
  }
}

async function run(): Promise<void> {
  const checked = await editor.read();
  if (isRunning) return;
  if (!checked) return setState(false, "Mend the functions first");
  const job: Job = {
    model: chosenModel(),
    functions: checked,
    request: field("request").value,
    temperature: field("temperature").valueAsNumber,
    maxTokens: field("max-tokens").valueAsNumber,
  };
  clearTrace();
  byId("failure").textContent = "";
  setState(true, client.has(job.model) ? "Reading the request…" : "Looking for the model…");
  client.run(job);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void run();
});
byId("run").addEventListener("click", (event) => {
  if (!isRunning) return;
  event.preventDefault();
  client.stop();
});
byId("request").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
for (const example of byId("examples").children) {
  example.addEventListener("click", () => {
    field("request").value = example.getAttribute("value") ?? "";
    field("request").focus();
  });
}
const settings = byId<HTMLDetailsElement>("settings");
settings.addEventListener("input", describeModel);
// A browser cannot point at a bad field while it is folded away.
settings.addEventListener("invalid", () => settings.toggleAttribute("open", true), { capture: true });

field("model").value = new URLSearchParams(location.search).get("model") ?? field("model").value;
describeModel();
