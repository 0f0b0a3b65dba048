import { InvalidArgumentError } from "../../core/errors.ts";
import type { AssistantMessage, Message } from "../../core/messages.ts";
import { checkOptions } from "../../core/option-rules.ts";
import { BudgetTooSmallError } from "../../engine/errors.ts";
import { ValueRejectedError } from "../../generator/errors.ts";
import { checkInput } from "../../generator/input.ts";
import type { Reply } from "../../generator/results.ts";
import type { Schema } from "../../schema/standard-schema.ts";
import type { Tool } from "../../tools/tool.ts";
import type { ToolResultMessage } from "../../tools/tool-message.ts";
import { type Definition, definitionOf } from "../definition.ts";
import { StepLimitError } from "../errors.ts";
import {
  type Answer,
  GEN_RULES,
  type GenOptions,
  type ProgramReply,
  REPLY_RULES,
  type ReplyOptions,
} from "../generation-options.ts";
import { applyBeforeCall } from "../hooks/before-call.ts";
import type { Prompt } from "../prompt.ts";
import { CALLEE_RULES, type CalleeOptions, type PromptMode } from "../run-options.ts";
import { DEFAULT_MAX_STEPS, mergeSettings } from "../settings.ts";
import type { Program, ProgramArguments } from "../types.ts";
import { digest } from "./digest.ts";
import { answerOf, generate } from "./generation.ts";
import type { Run } from "./run.ts";
import type { Scope } from "./scope.ts";
import { Thread } from "./thread.ts";
import { runToolCalls } from "./tool-calls.ts";

/** The tools that a reply was offered, so that `runTools` needs only the reply. */
const offeredTo = new WeakMap<AssistantMessage, readonly Tool[]>();
/** The thread of each callee's last call in a run, for the mode `"resume"`. */
const lastThreads = new WeakMap<Run, Map<Definition, Thread>>();

/** Implements `Prompt`. Each generation, tool call and callee becomes a step of the run. */
export class PromptBuilder implements Prompt {
  readonly #scope: Scope;
  readonly #thread: Thread;
  readonly #start: number;
  readonly #callPath: string;
  #path: string | undefined;

  constructor(scope: Scope, thread: Thread, callPath: string, isFork = false) {
    this.#scope = scope;
    this.#thread = thread;
    this.#start = thread.added.length;
    this.#callPath = callPath;
    this.#path = isFork ? undefined : callPath;
  }

  get messages(): Message[] {
    return structuredClone([...this.#thread.messages()]);
  }

  get additions(): Message[] {
    return structuredClone(this.#thread.added.slice(this.#start));
  }

  get context(): unknown {
    return this.#scope.run.setup.context;
  }

  get signal(): AbortSignal | undefined {
    return this.#scope.run.setup.signal;
  }

  system(text: string): this {
    return this.add({ role: "system", content: text });
  }

  user(text: string): this {
    return this.add({ role: "user", content: text });
  }

  assistant(text: string): this {
    return this.add({ role: "assistant", content: text });
  }

  example(request: string, answer: string): this {
    this.user(request).assistant(answer);
    for (const message of this.#thread.added.slice(-2)) this.#thread.examples.add(message);
    return this;
  }

  add(...messages: readonly (Message | readonly Message[])[]): this {
    const added = messages.flat();
    checkInput(added);
    this.#thread.added.push(...structuredClone(added));
    return this;
  }

  fork(): Prompt {
    return new PromptBuilder(this.#scope, this.#thread.copy(), this.#callPath, true);
  }

  gen<const Output extends Schema | undefined = undefined>(
    options: GenOptions<Output> = {},
  ): Promise<Answer<Output>> {
    checkOptions(options, GEN_RULES);
    const answer = this.#respond(options, true).then((reply) => answerOf(reply, options) as Answer<Output>);
    return this.#scope.run.track(answer);
  }

  respond<const Tools extends readonly Tool[] = [], const Output extends Schema | undefined = undefined>(
    options: ReplyOptions<Tools, Output> = {},
  ): Promise<ProgramReply<Tools, Output>> {
    return this.#respond(options, false) as Promise<ProgramReply<Tools, Output>>;
  }

  #respond(options: ReplyOptions, mustBeWhole: boolean): Promise<Reply> {
    checkOptions(options, REPLY_RULES);
    const scope = this.#scope;
    const request = {
      name: scope.step.name,
      messages: this.#thread.messages(),
      options,
      mustBeWhole,
      isStreamed: true,
    };
    const openingLength = this.#thread.opening().length;
    const reply = generate(scope, {
      ...request,
      nextPath: this.#nextPath,
      applyHooks: (at, asked) => applyBeforeCall(at, asked, openingLength),
    }).then((reply) => {
      offeredTo.set(reply.message, options.tools ?? []);
      return reply;
    });
    return scope.run.track(reply);
  }

  runTools(reply: Pick<Reply, "message">, tools?: readonly Tool[]): Promise<ToolResultMessage[]> {
    return this.#runTools(this.#scope, reply, tools);
  }

  answer<const Tools extends readonly Tool[] = [], const Output extends Schema | undefined = undefined>(
    options: ReplyOptions<Tools, Output> = {},
  ): Promise<Answer<Output>> {
    return this.#scope.run.track(this.#answer(options)) as Promise<Answer<Output>>;
  }

  async #answer(options: ReplyOptions): Promise<unknown> {
    const scope = { ...this.#scope, settings: mergeSettings(this.#scope.settings, options) };
    const { maxSteps = DEFAULT_MAX_STEPS } = scope.settings;
    // `toolChoice` applies to the first reply only. If a call stayed required, the loop could never end.
    const later = options.toolChoice === "none" ? options : { ...options, toolChoice: undefined };
    for (let step = 1; ; step++) {
      const reply = await this.#respond(step === 1 ? options : later, true);
      if (reply.calls.length === 0) {
        this.add(reply.message);
        return answerOf(reply, options);
      }
      if (!reply.message.tool_calls) {
        const { name } = reply.calls[0];
        throw new BudgetTooSmallError(
          `The budget cut the call of ${name} short, so it was not run. Raise maxTokens.`,
          "maxTokens",
        );
      }
      if (step >= maxSteps) throw new StepLimitError(maxSteps);
      await this.#runTools(scope, reply);
    }
  }

  call<Input, Output>(
    callee: Program<Input, Output>,
    ...[input, options = {}]: ProgramArguments<NoInfer<Input>, CalleeOptions>
  ): Promise<Output> {
    checkOptions(options, CALLEE_RULES);
    return this.#scope.run.track(this.#call(definitionOf(callee), input, options)) as Promise<Output>;
  }

  async #call(callee: Definition, input: unknown, options: CalleeOptions): Promise<unknown> {
    const { run, step: parent, settings } = this.#scope;
    const { name } = callee;
    const prompt = options.prompt ?? callee.mode;
    const thread = this.#threadFor(callee, prompt);
    const path = this.#nextPath({ call: name, input, shared: thread.added });
    if (!run.find(path)) run.throwIfStopped();
    const step = await run.start(path, parent, { kind: "call", name, input, prompt });
    const scope = { ...this.#scope, step, settings: mergeSettings(settings, callee.settings, options) };
    // The body runs again on replay, since it may write to a prompt that it shares.
    return run.logFailure(step, async () => {
      const output = await callee.body(new PromptBuilder(scope, thread, path), await callee.parse(input));
      if (step.finished && digest([step.finished.output]) === digest([output])) return output;
      if (run.waitingFor.size > 0) throw run.approvalError();
      await run.journal.write({ type: "finished", step: step.id, output });
      return output;
    });
  }

  #threadFor(callee: Definition, mode: PromptMode): Thread {
    if (mode === "same") return this.#thread;
    if (mode === "copy") return this.#thread.copy();
    if (mode === "new") return new Thread();
    const { run } = this.#scope;
    const threads = lastThreads.get(run) ?? new Map<Definition, Thread>();
    const thread = threads.get(callee) ?? new Thread();
    lastThreads.set(run, threads.set(callee, thread));
    return thread;
  }

  #runTools(
    scope: Scope,
    reply: Pick<Reply, "message">,
    given?: readonly Tool[],
  ): Promise<ToolResultMessage[]> {
    const tools = given ?? offeredTo.get(reply?.message);
    if (!tools)
      throw new InvalidArgumentError("runTools takes a reply from p.respond, or a reply and its tools.");
    const { message } = reply;
    const calls = message.tool_calls ?? [];
    const results: ToolResultMessage[] = [];
    const running = runToolCalls(scope, tools, calls, this.#nextPath, results).then(
      () => {
        if (message.content || results.length > 0) this.add(message, results);
        return results;
      },
      (error: unknown) => {
        // The conversation goes on after a delegate's rejected value, and must not repeat the calls before it.
        if (error instanceof ValueRejectedError && results.length > 0) {
          this.add({ ...message, tool_calls: calls.slice(0, results.length) }, results);
        }
        throw error;
      },
    );
    return scope.run.track(running);
  }

  /** A fork's own path comes from its first request, since forks may be made in another order on replay. */
  readonly #nextPath = (request: unknown): string => {
    const { run } = this.#scope;
    this.#path ??= run.nextPath(this.#callPath, { fork: request, messages: this.#thread.added });
    return run.nextPath(this.#path, request);
  };
}
