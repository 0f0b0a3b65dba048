import { existsSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { ModelNotFoundError } from "../errors.ts";
import { loadLlama } from "../llama/load-llama.ts";
import { isTrainedFolder } from "../trained/trained-folder.ts";
import { availableCores } from "./cores.ts";
import type { Platform } from "./platform.ts";
import { withProgress } from "./progress-bar.ts";

export const platform: Platform = {
  loadLlama,
  isTrainedFolder,
  availableCores,
  withProgress,
  readsWebGpuBuffers: false,
  survivesFailedSession: true,
  isFile: (path) => (existsSync(path) ? statSync(path).isFile() : undefined),
  findFolder(source) {
    if (existsSync(source)) return resolve(source);
    if (!isAbsolute(source) && !source.startsWith(".")) return undefined;
    throw new ModelNotFoundError(`There is no model folder at ${resolve(source)}.`);
  },
  optOutOfTelemetry() {
    // ONNX Runtime otherwise stores a device id and reports each model that it runs to its makers.
    process.env.ORT_DISABLE_TELEMETRY ??= "1";
  },
  async findGpuDevice() {
    // NVIDIA's driver creates the first path on Linux, and the second under WSL.
    const hasDriver = process.platform === "linux" && ["/dev/nvidiactl", "/dev/dxg"].some(existsSync);
    return hasDriver ? "cuda" : undefined;
  },
};
