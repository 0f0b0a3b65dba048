import { shareEventLoop } from "../core/event-loop.ts";
import { MAX_REPLY_TOKENS } from "../core/limits.ts";
import { ContextOverflowError } from "../models/errors.ts";
import type { Model, Sequence } from "../models/model.ts";
import { Budget, type Limits } from "./decode/budget.ts";
import type { Cursor } from "./decode/cursor.ts";
import { type DecodeJob, decode } from "./decode/decode.ts";
import type { Decoding } from "./decode/decoding.ts";
import { follow } from "./decode/moves.ts";
import { Sampler } from "./decode/sampler.ts";
import type { CutCause } from "./errors.ts";
import type { DecodeOptions, TracedToken } from "./options.ts";
import type { ReplyShape } from "./script/reply-script.ts";
import type { Part } from "./script/script.ts";
import { ScriptCursor } from "./script/script-cursor.ts";
import { healedStart } from "./script/token-healing.ts";
import { PromptLookup } from "./speculation/prompt-lookup.ts";
import { type CallForecast, proposeDrafts } from "./speculation/propose.ts";
import { bytesOf } from "./tokenize.ts";
import { tracer } from "./trace.ts";
import { Mentions } from "./values/mentions.ts";
import { ValueReferee } from "./values/referee.ts";
import { withSequence } from "./with-sequence.ts";

export interface Usage {
  promptTokens: number;
  /** Every token after the prompt. The model's end token is not counted. */
  completionTokens: number;
  /** The completion tokens that were written without asking the model. */
  forcedTokens: number;
}

export type ScriptDecoding = Decoding<ScriptCursor>;

/** What a request's texts are, as far as decoding goes. */
export interface RequestTexts {
  /** The user's latest message, from which draft tokens are proposed. */
  readonly request: string;
  readonly mentions: Mentions;
}

/** One run of the decode loop: a name, arguments, reasoning or a whole reply. */
export interface DecodeStage<C> {
  readonly name: TracedToken["stage"];
  readonly prompt: readonly number[];
  readonly functionPrefix?: DecodeJob<C>["functionPrefix"];
  /** Tighter limits than the request's own. */
  readonly limits?: Partial<Limits>;
  /** The stage that `onToken` is told, where that is not `name` throughout. */
  readonly stageAt?: (cursor: C) => TracedToken["stage"];
  readonly opening?: DecodeJob<C>["opening"];
  readonly referee?: DecodeJob<C>["referee"];
  readonly guess?: DecodeJob<C>["guess"];
  readonly interrupt?: DecodeJob<C>["interrupt"];
  readonly current?: CurrentStage | undefined;
  readonly onProgress?: (decoding: Decoding<C>) => void;
}

/** All that a stage's script was built from. A stage that is no reply has only a format. */
export type StageShape = Pick<ReplyShape, "format"> & Partial<ReplyShape>;

/** The `stage` of a prediction. From it, the scripted model learns where its reply begins and how calls are spelt. */
export interface CurrentStage extends Pick<DecodeStage<ScriptCursor>, "name" | "prompt"> {
  /** The same object for all the stages of one request. */
  readonly request: object;
  readonly shape: StageShape;
  /** Undefined until decoding has begun. */
  progress?: ScriptDecoding;
}

export interface ScriptStage extends DecodeStage<ScriptCursor> {
  /** Given for the stages of a generator. */
  readonly shape?: StageShape;
  readonly forecast?: CallForecast | undefined;
  /** Whether the prompt's last token may be written again, as part of a longer one. */
  readonly heal?: boolean;
  /** Whether the markup that must open the result counts as prompt, and so takes none of the budget. */
  readonly opensInPrompt?: boolean;
}

/** Runs the stages of one request, which share a budget, a seed, a signal and a trace. */
export class RequestDecoder {
  readonly usage: Usage = { promptTokens: 0, completionTokens: 0, forcedTokens: 0 };
  /** What last cut a part of the result, unless that was a budget that the caller set. */
  cutBy: CutCause | undefined;
  private readonly sampler: Sampler;
  private readonly lookup: PromptLookup;
  private sequence: Sequence | undefined;

  constructor(
    readonly model: Model,
    readonly options: DecodeOptions,
    readonly texts: RequestTexts = { request: "", mentions: new Mentions(() => []) },
  ) {
    this.sampler = new Sampler(options);
    this.lookup = new PromptLookup(texts.request);
  }

  /** Holds a sequence of the model for the stages that `task` decodes. */
  onModel<T>(task: () => Promise<T>): Promise<T> {
    return withSequence(this.model, this.options.signal, (sequence) => {
      this.sequence = sequence;
      return task();
    });
  }

  /** The budget that is left for a stage after this prompt. */
  budget(prompt: readonly number[], limits?: Partial<Limits>): Budget {
    const { contextSize } = this.model;
    if (prompt.length > contextSize) throw new ContextOverflowError(prompt.length, contextSize);
    return new Budget(this.model, prompt.length, {
      maxTokens: (this.options.maxTokens ?? MAX_REPLY_TOKENS) - this.usage.completionTokens,
      maxLength: this.options.maxLength ?? Number.POSITIVE_INFINITY,
      contextSize,
      ...limits,
    });
  }

  /** Writes one path through a script. */
  async write(script: readonly Part[], stage: ScriptStage): Promise<ScriptDecoding> {
    const { model } = this;
    const { name, prompt, shape } = stage;
    const current: CurrentStage | undefined = shape && { request: this, name, prompt, shape };
    const guessed: DecodeStage<ScriptCursor> = {
      ...stage,
      current,
      onProgress: (progress) => {
        if (current) current.progress = progress;
        stage.onProgress?.(progress);
      },
      referee: new ValueReferee(model, this.texts.mentions),
      guess: ({ cursor, bytes }) => proposeDrafts(model, cursor, bytes, this.lookup, stage.forecast),
    };
    const start = ScriptCursor.start(model, script);
    if (stage.opensInPrompt) {
      const moves = follow(start, start.forced()).filter(({ cursor }) => !cursor.hasBegunDocument);
      const tokens = moves.map(({ token }) => token);
      this.usage.promptTokens += tokens.length;
      const opening = tokens.flatMap((token) => [...bytesOf(model, token)]);
      return this.decode(moves.at(-1)?.cursor ?? start, {
        ...guessed,
        prompt: [...prompt, ...tokens],
        opening,
      });
    }
    const healed = stage.heal ? healedStart(model, prompt, script, start) : undefined;
    if (healed && this.budget(prompt, stage.limits).fits(healed.cursor, prompt.length - 1)) {
      return this.decode(healed.cursor, guessed, healed.bytes);
    }
    return this.decode(start, guessed);
  }

  async decode<C extends Cursor<C>>(start: C, stage: DecodeStage<C>, healedBytes = 0): Promise<Decoding<C>> {
    const { model, sampler, usage } = this;
    const { prompt } = stage;
    const budget = this.budget(prompt, stage.limits);
    await shareEventLoop();
    if (healedBytes === 0) budget.require(start);

    const { onToken, maxTokens, maxLength } = this.options;
    const trace = onToken && tracer(model, onToken);
    const decoding = await decode({
      model,
      prompt: healedBytes > 0 ? prompt.slice(0, -1) : prompt,
      functionPrefix: stage.functionPrefix,
      stage: stage.current,
      start,
      budget,
      sampler,
      sequence: this.sequence,
      signal: this.options.signal,
      endsLoops: maxTokens === undefined,
      opening: stage.opening,
      referee: stage.referee,
      guess: stage.guess,
      interrupt: stage.interrupt,
      onStart: stage.onProgress,
      onStep: (step, progress) => {
        const { offset } = progress.cursor;
        if (offset > Math.max(step.offset, healedBytes))
          trace?.(step, stage.stageAt?.(progress.cursor) ?? stage.name);
        if (offset > step.offset && progress.tokens.length > prompt.length) {
          usage.completionTokens++;
          if (!step.options && !step.isUnmasked) usage.forcedTokens++;
        }
        stage.onProgress?.(progress);
      },
    });
    if (decoding.cutAt !== undefined && stage.name !== "reasoning") {
      const hasBudget = maxTokens !== undefined || Number.isFinite(maxLength);
      this.cutBy = decoding.isStuck ? "repetition" : hasBudget ? undefined : "contextSize";
    }
    stage.onProgress?.(decoding);
    return decoding;
  }
}
