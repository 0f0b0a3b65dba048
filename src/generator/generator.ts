import type { Input } from "../core/messages.ts";
import { checkOptions } from "../core/option-rules.ts";
import { TruncatedOutputError } from "../engine/errors.ts";
import type { Usage } from "../engine/request-decoder.ts";
import { disposeWhenIdle } from "../engine/with-sequence.ts";
import {
  HuggingfaceModel,
  type HuggingfaceOptions,
  type LoadedModel,
} from "../models/huggingface/huggingface-model.ts";
import { LlamaModel, type LlamaOptions } from "../models/llama/llama-model.ts";
import { LOAD_RULES } from "../models/load-rules.ts";
import type { Model } from "../models/model.ts";
import type { Infer } from "../schema/infer.ts";
import { requireEval } from "../schema/require-eval.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { GeneratorDisposedError } from "./errors.ts";
import { eventStream } from "./event-stream.ts";
import { FunctionSet } from "./function-set.ts";
import {
  type CallNamed,
  type CallOf,
  type FunctionDefinition,
  type NameOf,
  readFunctions,
} from "./functions.ts";
import { checkInput } from "./input.ts";
import {
  CALL_RULES,
  type CallOptions,
  GENERATE_RULES,
  GENERATOR_RULES,
  type GenerateOptions,
  type GeneratorOptions,
  RESPOND_RULES,
  type RespondOptions,
  requiredBy,
  splitGeneratorOptions,
} from "./options.ts";
import { PreparedRequest, runRequest } from "./prepared-request.ts";
import type { Delta, Reply, StreamEvent } from "./results.ts";
import {
  chooseShortlist,
  needsShortlist,
  type ShortlistRequest,
  searchShortlist,
} from "./shortlist/shortlist.ts";
import { withQuotingFunctions } from "./stages/quoting.ts";
import type { MaxCopies } from "./stages/repeated-items.ts";
import { writeOneCall } from "./stages/reply.ts";
import type { ActiveRequest } from "./stages/request.ts";
import { writeName } from "./stages/separate-prompts.ts";

type Definitions = readonly FunctionDefinition[];
export type ReplyOf<Functions extends Definitions, Output> = Reply<
  CallOf<Functions>,
  Output extends Schema ? Infer<Output> : undefined
>;

/** The options of any method, of which `functionCall` and `toolChoice` bear on what is offered. */
type RequestOptions = GenerateOptions & Pick<RespondOptions, "toolChoice">;

type Task<T> = (offered: FunctionSet, signal: AbortSignal) => Promise<T>;

/** A keyword that no mask enforces. Results are checked against it afterwards, and retried. */
export interface UnenforcedKeyword {
  readonly functionName: string;
  readonly keyword: string;
  readonly pointer: string;
  readonly reason: string;
}

/**
 * Makes a model call functions. A call validates against its schema and is what the model meant, or is marked.
 * @example
 * const generator = new Generator([{ name: "get_time" }, { name: "get_date" }], model);
 * const call = await generator.generate("What time is it?");
 */
export class Generator<const Functions extends Definitions = Definitions> {
  readonly #functionSet: FunctionSet;
  readonly #options: GeneratorOptions;
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #ownsModel = false;
  #disposal: Promise<void> | undefined;

  /** Cheap enough to do for each request: what is slow to prepare belongs to the model. */
  constructor(
    functions: Functions,
    readonly model: Model,
    options: GeneratorOptions = {},
  ) {
    checkOptions(options, GENERATOR_RULES);
    this.#options = { ...options };
    this.#functionSet = FunctionSet.of(functions, model, options);
  }

  /**
   * Loads a GGUF model into llama.cpp, from a path or from `hf:owner/repo:QUANT`.
   * @example
   * const generator = await Generator.llama([{ name: "get_time" }], "model.gguf", { contextSize: 2048 });
   */
  static async llama<const Functions extends Definitions>(
    functions: Functions,
    source: string,
    options: GeneratorOptions & LlamaOptions = {},
  ): Promise<Generator<Functions>> {
    return Generator.#owning(functions, options, (loading) => LlamaModel.load(source, loading));
  }

  /**
   * Runs an ONNX model on transformers.js: a hub name, a folder, or a loaded model with its `tokenizer`.
   * @example
   * const generator = await Generator.hf([{ name: "get_time" }], "onnx-community/Qwen3-0.6B-ONNX");
   */
  static async hf<const Functions extends Definitions>(
    functions: Functions,
    source: string | LoadedModel,
    options: GeneratorOptions & HuggingfaceOptions = {},
  ): Promise<Generator<Functions>> {
    return Generator.#owning(functions, options, (loading) => HuggingfaceModel.load(source, loading));
  }

  get unenforced(): UnenforcedKeyword[] {
    return [...this.#functionSet.schemas].flatMap(([functionName, { grammar }]) =>
      grammar.unenforced.map(({ keyword, pointer, reason }) => ({ functionName, keyword, pointer, reason })),
    );
  }

  /**
   * Makes exactly one call.
   * @throws ValueRejectedError where the model means a value that the schema forbids.
   * @example
   * const call = await generator.generate("Will it rain in Oslo?");
   * if (call.name === "get_weather") console.log(call.arguments.city);
   */
  async generate<Name extends NameOf<Functions> = NameOf<Functions>>(
    input: Input,
    options: GenerateOptions<Name> = {},
  ): Promise<CallNamed<CallOf<Functions>, Name> & { usage: Usage }> {
    checkOptions(options, GENERATE_RULES);
    const call = await this.#runStages(input, options, (request) =>
      writeOneCall(request, options.functionCall),
    );
    return call as CallNamed<CallOf<Functions>, Name> & { usage: Usage };
  }

  /**
   * The name of the function that the model would call. It writes no arguments.
   * @example
   * const name = await generator.chooseFunction("Will it rain in Oslo?");
   */
  async chooseFunction(input: Input, options: CallOptions = {}): Promise<NameOf<Functions>> {
    checkOptions(options, CALL_RULES);
    return this.#runStages(input, options, async (given) => {
      const request = await withQuotingFunctions(given, true);
      const { decoder } = request;
      const { name, isCut } = await decoder.onModel(() => writeName(request, { withArguments: false }));
      if (isCut) throw new TruncatedOutputError(decoder.cutBy ?? "budget", name);
      return name as NameOf<Functions>;
    });
  }

  /**
   * The arguments alone.
   * @throws TruncatedOutputError where they were cut short.
   * @example
   * const { city } = await generator.generateArguments("Will it rain in Oslo?", "get_weather");
   */
  async generateArguments<Name extends NameOf<Functions>>(
    input: Input,
    name: Name,
    options: CallOptions = {},
  ): Promise<CallNamed<CallOf<Functions>, Name>["arguments"]> {
    checkOptions(options, CALL_RULES);
    const functionCall = String(name);
    const call = await this.#runStages(input, { ...options, functionCall }, (request) =>
      writeOneCall(request, functionCall),
    );
    if (call.finishReason === "length")
      throw new TruncatedOutputError(call.cutBy ?? "budget", call.arguments);
    return call.arguments as CallNamed<CallOf<Functions>, Name>["arguments"];
  }

  /**
   * Takes the assistant's turn: text, calls, or a structured answer.
   * @param maxCopies For `extract`, and not part of the public API.
   * @example
   * const reply = await generator.respond([{ role: "user", content: "Will it rain in Oslo?" }]);
   * console.log(reply.message.content, reply.calls, reply.problems);
   */
  async respond<const Output extends Schema | undefined = undefined>(
    input: Input,
    options: RespondOptions<NameOf<Functions>, Output> = {},
    maxCopies?: MaxCopies,
  ): Promise<ReplyOf<Functions, Output>> {
    return this.#reply(input, options, { maxCopies });
  }

  /**
   * `respond`, delta by delta, and then `done` with the reply. Leaving the loop stops the model.
   * @example
   * for await (const event of generator.stream("Tell me a story.")) {
   *   if (event.type === "text") process.stdout.write(event.delta);
   * }
   */
  stream<const Output extends Schema | undefined = undefined>(
    input: Input,
    options: RespondOptions<NameOf<Functions>, Output> = {},
  ): AsyncGenerator<StreamEvent<ReplyOf<Functions, Output>>, void, undefined> {
    return eventStream(async (emit, left) => {
      emit({ type: "done", reply: await this.#reply(input, options, { emit, left }) });
    });
  }

  /**
   * The names of the functions that `respond` would offer the model, in their own order. It runs no model.
   * @example
   * const names = await generator.shortlist("Will it rain in Oslo?");
   */
  async shortlist(
    input: Input,
    options: RespondOptions<NameOf<Functions>> = {},
  ): Promise<NameOf<Functions>[]> {
    checkOptions(options, RESPOND_RULES);
    checkInput(input);
    const request = this.#shortlistRequest(input, options);
    const names = request
      ? await chooseShortlist(request, options.signal)
      : [...this.#functionSet.schemas.keys()];
    return (options.toolChoice === "none" ? [] : names) as NameOf<Functions>[];
  }

  /**
   * The tokens of the prompt that `respond` would read. It runs no model, and may exceed the context.
   * It cannot wait for `rankFunctions`, so it counts the shortlist of the default ranking.
   * @example
   * const fits = generator.countTokens("Will it rain in Oslo?") < generator.model.contextSize;
   */
  countTokens(input: Input, options: RespondOptions<NameOf<Functions>> = {}): number {
    checkOptions(options, RESPOND_RULES);
    checkInput(input);
    const request = this.#shortlistRequest(input, options);
    const offered = request ? this.#functionSet.only(searchShortlist(request)) : this.#functionSet;
    return new PreparedRequest(offered, input, options).countTokens();
  }

  /**
   * Rejects the calls in flight, and frees the model if this generator loaded it.
   * @example
   * await generator.dispose();
   */
  dispose(): Promise<void> {
    this.#disposal ??= this.#shutDown();
    return this.#disposal;
  }

  static async #owning<Functions extends Definitions>(
    functions: Functions,
    options: GeneratorOptions,
    load: (loading: LlamaOptions & HuggingfaceOptions) => Promise<Model>,
  ): Promise<Generator<Functions>> {
    // A mistake should not have to wait for a download to show.
    checkOptions(options, { ...GENERATOR_RULES, ...LOAD_RULES });
    readFunctions(functions);
    requireEval();
    const [own, loading] = splitGeneratorOptions(options);
    const model = await load(loading);
    try {
      const generator = new Generator(functions, model, own);
      generator.#ownsModel = true;
      return generator;
    } catch (error) {
      await model.dispose?.();
      throw error;
    }
  }

  async #reply<Output extends Schema | undefined>(
    input: Input,
    options: RespondOptions<string, Output>,
    {
      emit,
      left,
      maxCopies,
    }: { emit?: (delta: Delta) => void; left?: AbortSignal; maxCopies?: MaxCopies | undefined },
  ): Promise<ReplyOf<Functions, Output>> {
    checkOptions(options, RESPOND_RULES);
    const task: Task<Reply> = (offered, signal) =>
      new PreparedRequest(offered, input, { ...options, signal } as RespondOptions, { maxCopies }).respond(
        emit,
      );
    return (await this.#run(input, options, task, left)) as ReplyOf<Functions, Output>;
  }

  #runStages<T>(
    input: Input,
    options: GenerateOptions,
    stages: (request: ActiveRequest) => Promise<T>,
  ): Promise<T> {
    return this.#run(input, options, (offered, signal) =>
      runRequest(offered, input, { ...options, signal }, stages),
    );
  }

  /** Runs a task under one signal, which the caller, a stream's reader and `dispose` can all abort. */
  async #run<T>(input: Input, options: RequestOptions, task: Task<T>, left?: AbortSignal): Promise<T> {
    if (this.#disposal) throw new GeneratorDisposedError();
    checkInput(input);
    options.signal?.throwIfAborted();
    const controller = new AbortController();
    // Not AbortSignal.any, which on Node 20 leaks memory into a signal that outlives many calls.
    const abort = (): void => controller.abort(options.signal?.reason);
    for (const signal of [options.signal, left]) signal?.addEventListener("abort", abort);

    const result = this.#start(input, options, task, controller.signal);
    this.#running.set(controller, result);
    try {
      return await result;
    } finally {
      this.#running.delete(controller);
      options.signal?.removeEventListener("abort", abort);
    }
  }

  async #start<T>(input: Input, options: RequestOptions, task: Task<T>, signal: AbortSignal): Promise<T> {
    const request = this.#shortlistRequest(input, options);
    const all = this.#functionSet;
    return task(request ? all.only(await chooseShortlist(request, signal)) : all, signal);
  }

  /** Undefined where there is nothing to choose: the prompt shows all the functions, or none. */
  #shortlistRequest(
    input: Input,
    { functionCall, toolChoice }: RequestOptions,
  ): ShortlistRequest | undefined {
    const functions = this.#functionSet.descriptions;
    const request = { ...this.#options, functions, input, required: functionCall ?? requiredBy(toolChoice) };
    return toolChoice !== "none" && needsShortlist(request) ? request : undefined;
  }

  async #shutDown(): Promise<void> {
    for (const controller of this.#running.keys()) controller.abort(new GeneratorDisposedError());
    await Promise.allSettled(this.#running.values());
    // Another generator may share this model, so it is freed only once it is idle.
    if (this.#ownsModel) await disposeWhenIdle(this.model);
  }
}
