import type * as Transformers from "@huggingface/transformers";
import { platform } from "#platform";
import { InvalidArgumentError, reasonOf, SurecallError } from "../../core/errors.ts";
import { ModelLoadError, ModelNotFoundError } from "../errors.ts";
import { importRuntime } from "../import-runtime.ts";
import { chooseContextSize } from "../load-options.ts";
import { parseStoreSource } from "../local/store-source.ts";
import type { ModelParts } from "../runtime-model.ts";
import { readTokenizerJson, type TokenizerConfig } from "../tokenizer/tokenizer-json.ts";
import type { HuggingfaceOptions, LoadedModel } from "./huggingface-options.ts";
import { OnnxSession } from "./onnx-session.ts";

type Runtime = typeof Transformers;
type Model = Transformers.PreTrainedModel;
type ModelOptions = Transformers.PretrainedModelOptions;

/** The parts of config.json that are read here. */
interface ModelConfig {
  readonly model_type?: string;
  readonly eos_token_id?: number | number[] | null;
  readonly max_position_embeddings?: number;
  readonly n_positions?: number;
  readonly text_config?: ModelConfig;
}

interface LoadedSession {
  readonly config?: { readonly device?: string };
}

export async function loadHuggingface(
  source: string | LoadedModel,
  options: HuggingfaceOptions,
): Promise<ModelParts> {
  const isNamed = typeof source === "string";
  if (isNamed ? source === "" : typeof source?.forward !== "function") {
    throw new InvalidArgumentError("The model must be a name, a folder or a loaded transformers.js model.");
  }
  if (isNamed && (parseStoreSource(source) || platform.isTrainedFolder(source))) {
    throw new InvalidArgumentError(`${source} is a GGUF model, which runs on llama.cpp and not on ONNX.`);
  }
  // Ignoring it, as the other options of llama.cpp are, would change the answers.
  if ("lora" in options && options.lora !== undefined) {
    throw new InvalidArgumentError(
      "lora does not apply: an adapter needs a GGUF model, and this one is ONNX.",
    );
  }
  const tokenizerSource = options.tokenizer ?? (isNamed ? source : undefined);
  if (tokenizerSource === undefined) {
    throw new InvalidArgumentError("A loaded model needs its tokenizer: pass { tokenizer }.");
  }
  checkDevice(options.device);
  platform.optOutOfTelemetry();
  const runtime = await importRuntime("@huggingface/transformers", () => import("@huggingface/transformers"));
  const model = isNamed ? await loadModel(runtime, source, options) : (source as Model);
  const release = async () => {
    if (isNamed) await model.dispose();
  };
  try {
    // A loaded model has its own device, and a model's config.json can name one.
    for (const session of Object.values<LoadedSession>(model.sessions ?? {}))
      checkDevice(session.config?.device);
    const { text_config, ...ownConfig } = model.config as ModelConfig;
    const config = { ...text_config, ...ownConfig };
    const endTokens = [model.generation_config?.eos_token_id, config.eos_token_id].flatMap(
      (ids) => ids ?? [],
    );
    const files =
      typeof tokenizerSource === "string"
        ? await loadTokenizer(runtime, tokenizerSource)
        : filesOf(tokenizerSource as Transformers.PreTrainedTokenizer);
    const tokenizer = readTokenizerJson(files.json, files.config, endTokens);
    return {
      name: isNamed ? source.split(/[\\/]/).findLast(Boolean) : config.model_type,
      contextSize: chooseContextSize(
        options.contextSize,
        config.max_position_embeddings ?? config.n_positions,
      ),
      tokenizer,
      session: new OnnxSession(runtime, model, tokenizer.vocabulary, release),
    };
  } catch (error) {
    await release();
    throw error;
  }
}

function checkDevice(device: string | undefined): void {
  if (device !== "webgpu" || platform.readsWebGpuBuffers) return;
  throw new InvalidArgumentError(
    "On Node, ONNX Runtime cannot read a model's cache back from WebGPU. " +
      'Use the device "cpu", or a GGUF model, which runs on Metal, CUDA and Vulkan.',
  );
}

function loadModel(runtime: Runtime, source: string, options: HuggingfaceOptions): Promise<Model> {
  const threads = options.threads ?? platform.availableCores();
  return localFirst(runtime, source, async (location, localOnly) => {
    const load = (device: string | undefined) =>
      platform.withProgress(source, options, (report) =>
        runtime.AutoModelForCausalLM.from_pretrained(location, {
          device: device as ModelOptions["device"],
          dtype: options.dtype as ModelOptions["dtype"],
          model_file_name: options.modelFileName,
          local_files_only: localOnly,
          session_options: threads === undefined ? {} : { intraOpNumThreads: threads },
          progress_callback: localOnly
            ? undefined
            : (event) => {
                if (event.status === "progress_total") report({ loaded: event.loaded, total: event.total });
              },
        }),
      );
    const gpu = options.device === undefined ? await platform.findGpuDevice() : undefined;
    if (gpu === undefined) return load(options.device);
    // Only a real load shows whether the GPU's libraries are installed and the model fits.
    return load(gpu).catch((cause) => {
      if (platform.survivesFailedSession || isMissing(runtime, cause)) return load(undefined);
      throw new ModelLoadError(
        `Could not load ${source} on ${gpu}: ${reasonOf(cause).replace(/\.?$/, ".")} ` +
          'To use the CPU, load it with device: "wasm" in a new worker or after a reload.',
        { cause },
      );
    });
  });
}

type TokenizerFiles = { json: Parameters<typeof readTokenizerJson>[0]; config: TokenizerConfig };

function filesOf(tokenizer: Transformers.PreTrainedTokenizer): TokenizerFiles {
  const config: TokenizerConfig = tokenizer._tokenizerConfig;
  // The caller may have assigned a template of their own.
  const template =
    typeof tokenizer.chat_template === "string" ? tokenizer.chat_template : config.chat_template;
  return { json: tokenizer._tokenizerJSON, config: { ...config, chat_template: template } };
}

function loadTokenizer(runtime: Runtime, source: string): Promise<TokenizerFiles> {
  /** In transformers.js only processors read chat_template.jinja. This one reads nothing else. */
  class TemplateFile extends runtime.Processor {
    static override classes = [];
    static override uses_chat_template_file = true;
  }

  return localFirst(runtime, source, async (location, localOnly) => {
    if ((await runtime.ModelRegistry.get_tokenizer_files(location)).length === 0) {
      throw new ModelNotFoundError(`Could not load ${source}: it has no tokenizer_config.json.`);
    }
    const { json, config } = filesOf(
      await runtime.AutoTokenizer.from_pretrained(location, { local_files_only: localOnly }),
    );
    if (config.chat_template) return { json, config };
    const file = await TemplateFile.from_pretrained(location).catch((error) => {
      // A completion model has no such file to cache, and must still load with no network.
      if (error instanceof runtime.ModelFileNotFoundError || localOnly) return undefined;
      throw error;
    });
    return { json, config: { ...config, chat_template: file?.chat_template } };
  });
}

/** Loads from a folder or the cache if that is enough, and only otherwise from the hub. */
async function localFirst<T>(
  runtime: Runtime,
  source: string,
  load: (location: string, localOnly: boolean) => Promise<T>,
): Promise<T> {
  const folder = platform.findFolder(source);
  try {
    if (folder !== undefined) return await load(folder, true);
    if (!runtime.env.allowLocalModels) return await load(source, false);
    return await load(source, true).catch((error) => {
      if (error instanceof runtime.ModelFileNotFoundError) return load(source, false);
      throw error;
    });
  } catch (cause) {
    if (cause instanceof SurecallError) throw cause;
    const Failure = isMissing(runtime, cause) ? ModelNotFoundError : ModelLoadError;
    throw new Failure(`Could not load ${source}: ${reasonOf(cause)}`, { cause });
  }
}

function isMissing(runtime: Runtime, error: unknown): boolean {
  if (error instanceof runtime.ModelFileNotFoundError) return true;
  // `fetch` rejects with a bare TypeError, whose message differs by engine.
  return error instanceof TypeError && /fetch|terminated|load failed/i.test(error.message);
}
