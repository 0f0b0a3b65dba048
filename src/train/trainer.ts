// Runs python/train.py, which knows only tokens and weights.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { reasonOf } from "../core/errors.ts";
import { availableCores } from "../models/platform/cores.ts";
import type { TrainedModel } from "../models/trained/trained-folder.ts";
import { TrainingError } from "./errors.ts";

const SCRIPT = fileURLToPath(new URL("../../python/train.py", import.meta.url));

/** PyTorch's best tokens before each token of the sample's reply, with their logits. */
export interface SampleLogits {
  readonly tokens: readonly (readonly number[])[];
  readonly logits: readonly (readonly number[])[];
}

export interface TrainerResult extends SampleLogits {
  /** What each step with an `output` wrote there. */
  readonly files: Pick<TrainedModel, "weights" | "adapter">;
}

export type TrainerProgress =
  | { readonly event: "start"; readonly done: number; readonly device: string }
  | { readonly event: "step"; readonly done: number; readonly loss: number };

type TrainerEvent =
  | TrainerProgress
  | ({ readonly event: "end" } & TrainerResult)
  | { readonly event: "refusal"; readonly reason: string };

export interface TrainerOptions {
  /** An interpreter that has the packages. Default: uv makes an environment. */
  readonly python?: string | undefined;
  readonly threads?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** Fails at once where there is no program to train with. */
export async function checkTrainer({ python }: TrainerOptions): Promise<void> {
  await once(spawn(python ?? "uv", ["--version"], { stdio: "ignore" }), "close").catch((cause) => {
    throw new TrainingError(
      python === undefined
        ? "Training needs uv, which fetches Python and PyTorch. Install it with `pip install uv` or `brew install uv`, " +
            "or as https://docs.astral.sh/uv/ says. Or give --python: one that has torch, transformers, peft and gguf."
        : `Cannot start --python ${python}: ${reasonOf(cause)}`,
      { cause },
    );
  });
}

/** Carries out the plan in a folder, from its checkpoint if it has one. What Python logs goes to stderr. */
export async function runTrainer(
  folder: string,
  ggufParts: readonly string[],
  { python, threads, signal }: TrainerOptions,
  onProgress: (progress: TrainerProgress) => void,
): Promise<TrainerResult> {
  const script = [SCRIPT, folder, String(threads ?? availableCores()), ...ggufParts];
  const child = spawn(python ?? "uv", python === undefined ? ["run", "--script", ...script] : script, {
    // The script ends when this pipe closes, so it never outlives a kill of this process.
    stdio: ["pipe", "pipe", "inherit"],
    // Huge pages spare the kernel a tenth of the time on a CPU.
    env: {
      THP_MEM_ALLOC_ENABLE: "1",
      ...process.env,
      PYTHONDONTWRITEBYTECODE: "1",
      HF_HUB_DISABLE_TELEMETRY: "1",
    },
    signal,
  });
  let last: TrainerEvent | undefined;
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (!line.startsWith('{"event":')) return;
    last = JSON.parse(line) as TrainerEvent;
    if (last.event === "start" || last.event === "step") onProgress(last);
  });
  const [status, killedBy] = await once(child, "close").finally(() => child.stdin.destroy());
  if (last?.event === "end") return last;
  if (last?.event === "refusal") throw new TrainingError(last.reason);
  const cause =
    killedBy === "SIGKILL" || status === 137
      ? "was killed, perhaps for lack of memory"
      : `failed (${killedBy ?? `status ${status}`}), as it says above`;
  throw new TrainingError(`PyTorch ${cause}. The same command goes on from where it stopped.`);
}
