import type { LlamaOptions } from "../llama/llama-options.ts";
import type { DownloadProgress, LoadOptions } from "../load-options.ts";
import type { BatchingParts } from "../runtime-model.ts";

/** All that differs between Node and a browser. `#platform` resolves to one or the other. */
export interface Platform {
  loadLlama(source: string, options: LlamaOptions): Promise<BatchingParts>;
  /** Whether the path is a file and not a folder. Undefined if nothing is there. */
  isFile(path: string): boolean | undefined;
  /** Whether the path is a folder that `surecall train` wrote. */
  isTrainedFolder(path: string): boolean;
  /** The absolute path, if `source` is a folder and not a model's name. */
  findFolder(source: string): string | undefined;
  /** The transformers.js device that is worth trying before the CPU. */
  findGpuDevice(): Promise<string | undefined>;
  /** Whether a cache on WebGPU can be copied to main memory. On Node, the attempt aborts the process. */
  readonly readsWebGpuBuffers: boolean;
  /** In a browser, transformers.js answers every load after a failed session with that same failure. */
  readonly survivesFailedSession: boolean;
  /** Takes effect only before ONNX Runtime loads its first model. */
  optOutOfTelemetry(): void;
  /** Undefined leaves the choice to the runtime. */
  availableCores(): number | undefined;
  /** Runs a download with the caller's `onProgress`, or else with the platform's own display. */
  withProgress<T>(source: string, options: LoadOptions, download: Download<T>): Promise<T>;
}

export type Download<T> = (report: (progress: DownloadProgress) => void) => Promise<T>;
