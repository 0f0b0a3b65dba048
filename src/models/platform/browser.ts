import { RuntimeNotInstalledError } from "../errors.ts";
import type { Platform } from "./platform.ts";

interface WebGpu {
  requestAdapter(): Promise<{
    info?: { isFallbackAdapter?: boolean };
    requestDevice(): Promise<{ destroy(): void }>;
  } | null>;
}

export const platform: Platform = {
  async loadLlama() {
    throw new RuntimeNotInstalledError("GGUF models run only on Node. In a browser, use HuggingfaceModel.");
  },
  readsWebGpuBuffers: true,
  survivesFailedSession: false,
  isFile: () => undefined,
  isTrainedFolder: () => false,
  findFolder: () => undefined,
  async findGpuDevice() {
    const adapter = await (globalThis.navigator as { gpu?: WebGpu } | undefined)?.gpu?.requestAdapter();
    // A fallback adapter is a GPU emulated in software.
    if (!adapter || adapter.info?.isFallbackAdapter) return undefined;
    // Once a session has failed, it is too late to choose the CPU.
    const device = await adapter.requestDevice().catch(() => undefined);
    device?.destroy();
    return device && "webgpu";
  },
  // ONNX Runtime's WebAssembly build has none.
  optOutOfTelemetry() {},
  availableCores: () => undefined,
  withProgress: (_source, { onProgress }, download) => download((progress) => onProgress?.(progress)),
};
