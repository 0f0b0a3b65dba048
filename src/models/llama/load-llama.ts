import type * as LlamaCpp from "node-llama-cpp";
import { reasonOf, SurecallError } from "../../core/errors.ts";
import { ModelLoadError } from "../errors.ts";
import { chooseContextSize } from "../load-options.ts";
import { partsOfGguf } from "../local/gguf-files.ts";
import { parseStoreSource } from "../local/store-source.ts";
import { availableCores } from "../platform/cores.ts";
import type { BatchingParts } from "../runtime-model.ts";
import { adapterError, checkAdapter } from "./adapter.ts";
import { logError, withErrorLog } from "./error-log.ts";
import { checkGgufBounds } from "./gguf-bounds.ts";
import { downloadGguf } from "./gguf-source.ts";
import { readGgufTokenizer } from "./gguf-tokenizer.ts";
import { importLlama } from "./import-llama.ts";
import type { LlamaOptions } from "./llama-options.ts";
import { LlamaSession } from "./llama-session.ts";
import { findModelFiles, type ModelFiles } from "./model-files.ts";

type Runtime = typeof LlamaCpp;

const ADAPTER_FAILURE = /\w+: failed to apply lora adapter: /;

/** One for each GPU setting, shared so that models divide the cores between them. */
const backends = new Map<LlamaOptions["gpu"], Promise<LlamaCpp.Llama>>();

export async function loadLlama(source: string, options: LlamaOptions): Promise<BatchingParts> {
  const files = await findModelFiles(source, options.lora);
  const runtime = await importLlama();
  const path = files.weights ?? (await downloadGguf(runtime, source, options));
  return withErrorLog(async (log) => {
    try {
      for (const part of partsOfGguf(path)) checkGgufBounds(part);
      return await open(runtime, path, files, options);
    } catch (cause) {
      options.signal?.throwIfAborted();
      if (cause instanceof SurecallError) throw cause;
      const reason = explain(log[0] ?? cause);
      if (files.adapter && ADAPTER_FAILURE.test(reason)) {
        throw adapterError(files.adapter, reason.replace(ADAPTER_FAILURE, ""), cause);
      }
      throw new ModelLoadError(describeFailure(source, path, reason), { cause });
    }
  });
}

function describeFailure(source: string, path: string, reason: string): string {
  if (parseStoreSource(source)?.store !== "ollama") return `Could not load ${path}: ${reason}`;
  const advice =
    "Some of Ollama's files are in a layout that only Ollama loads. For those, use hf:owner/repo:QUANT.";
  return `Could not load ${source} from ${path}: ${reason.replace(/\.?$/, ".")} ${advice}`;
}

/** Says what to do about a damaged file. node-llama-cpp trips over one that lacks its general metadata. */
function explain(failure: unknown): string {
  const reason = reasonOf(failure);
  const advice = "it is cut short, damaged or no GGUF file. Download it again";
  if (failure instanceof TypeError && /'architecture'/.test(reason)) return `${advice} (it has no metadata).`;
  return /gguf_init|file bounds/.test(reason) ? `${advice} (${reason}).` : reason;
}

function backendFor(runtime: Runtime, gpu: LlamaOptions["gpu"] = "auto"): Promise<LlamaCpp.Llama> {
  let backend = backends.get(gpu);
  if (!backend) {
    backend = runtime.getLlama({
      gpu,
      maxThreads: availableCores(),
      progressLogs: "stderr",
      logLevel: runtime.LlamaLogLevel.error,
      logger: (_level, message) => logError(message),
    });
    backends.set(gpu, backend);
    backend.catch(() => backends.delete(gpu));
  }
  return backend;
}

async function open(
  runtime: Runtime,
  modelPath: string,
  files: ModelFiles,
  options: LlamaOptions,
): Promise<BatchingParts> {
  const { gpuLayers = "auto", parallel = 1, signal } = options;
  // node-llama-cpp fits the layers beside one sequence, so it is given one as long as all of them.
  const fitContext = { contextSize: parallel * chooseContextSize(options.contextSize) };
  const backend = await backendFor(runtime, options.gpu);
  const model = await backend.loadModel({
    modelPath,
    gpuLayers: gpuLayers === "auto" ? { fitContext } : gpuLayers,
    // Keeps the full KV cache of a sliding-window model, so that it can be rewound to a shared prefix.
    defaultContextSwaFullCache: true,
    loadSignal: signal,
  });
  try {
    const tokenizer = readGgufTokenizer(model);
    const contextSize = chooseContextSize(options.contextSize, model.trainContextSize);
    const { name, architecture } = model.fileInfo.metadata.general;
    const { vocabulary } = tokenizer;
    const { adapter, training } = files;
    if (adapter) await checkAdapter(runtime, adapter, model.fileInfo);
    const session = await LlamaSession.open({
      runtime,
      model,
      modelPath,
      adapter,
      vocabulary,
      contextSize,
      options,
    });
    signal?.throwIfAborted();
    return { name: files.name ?? name ?? architecture, contextSize, tokenizer, session, training };
  } catch (error) {
    await model.dispose();
    throw error;
  }
}
