import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import { checkOptions } from "../../core/option-rules.ts";
import type { FunctionDefinition } from "../../generator/functions.ts";
import { Generator } from "../../generator/generator.ts";
import { splitGeneratorOptions } from "../../generator/options.ts";
import { lazyModel } from "../../models/lazy-model.ts";
import type { Model } from "../../models/model.ts";
import { mendFunctions, withUsableFunctions } from "../../tools/foreign-functions.ts";
import { eagerStream } from "./eager-stream.ts";
import { PROVIDER_RULES, type ProviderCall, type ProviderSettings, readCall } from "./read-call.ts";
import { contentOf, outcomeOf, partsOf } from "./reply-parts.ts";

/**
 * A model for versions 6 and 7 of the AI SDK, which both take a `LanguageModelV3`. A source is loaded at the
 * first call, and kept for the life of the process.
 * @example
 * const { text } = await generateText({ model: surecall("model.gguf"), prompt: "Why is the sky blue?" });
 */
export function surecall(model: Model | string, settings: ProviderSettings = {}): LanguageModelV3 {
  checkOptions(settings, PROVIDER_RULES);
  const [generatorOptions, defaults] = splitGeneratorOptions(settings);
  const lazy = lazyModel(model);

  async function prepare(call: LanguageModelV3CallOptions): Promise<ProviderCall & { generator: Generator }> {
    const read = readCall(call, defaults);
    const loaded = await lazy.load(call.abortSignal);
    const warn = (message: string): void => void read.warnings.push({ type: "other", message });
    // The SDK does not tell a tool in the user's code from one that came from an MCP server.
    const generator = withUsableFunctions(
      mendFunctions(read.functions, warn),
      warn,
      (functions): Generator =>
        new Generator<readonly FunctionDefinition[]>(functions, loaded, generatorOptions),
    );
    return { ...read, generator };
  }

  return {
    specificationVersion: "v3",
    provider: "surecall",
    modelId: lazy.id,
    // Files are refused. Claiming every URL keeps the SDK from downloading them first.
    supportedUrls: { "*/*": [/^/] },

    async doGenerate(call) {
      const { generator, messages, options, warnings } = await prepare(call);
      const reply = await generator.respond(messages, { ...options, signal: call.abortSignal });
      return { content: contentOf(reply), ...outcomeOf(reply, messages), warnings };
    },

    async doStream(call) {
      const { generator, messages, options, warnings } = await prepare(call);
      const stream = await eagerStream<LanguageModelV3StreamPart>(call.abortSignal, async function* (signal) {
        yield { type: "stream-start", warnings };
        try {
          yield* partsOf(generator.stream(messages, { ...options, signal }), messages);
        } catch (error) {
          // The SDK expects an abort to fail the stream, and any other error as a part.
          signal.throwIfAborted();
          yield { type: "error", error };
        }
      });
      return { stream };
    },
  };
}
