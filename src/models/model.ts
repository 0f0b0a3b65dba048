import type { Vocabulary } from "../constrainer/vocabulary.ts";
import type { ChatTemplate, FunctionDescription } from "../prompters/prompter.ts";

/** The likeliest next tokens, best first. Runtimes cannot all afford a logit for every token. */
export interface Prediction {
  readonly tokens: ArrayLike<number>;
  /** Raw logits, in the order of `tokens`. */
  readonly logits: ArrayLike<number>;
}

/** Draft tokens for speculative decoding: a run that may come next, up to where logits are needed again. */
export interface DraftProposal {
  readonly tokens: readonly number[];
  /** A rough chance that this guess and all before it are right. */
  readonly chance: number;
}

/** One generation's place in a model that runs several at once. It keeps its KV cache until it is closed. */
export interface Sequence {
  close(): void;
}

export interface PredictOptions {
  /** How many tokens to return, where that many are allowed. */
  readonly count: number;
  /** Rank only these tokens: token t is bit `t & 31` of word `t >>> 5`. */
  readonly allowed?: Uint32Array | undefined;
  /** Tokens whose logits lie this far below the best allowed one may be left out, to save work. */
  readonly margin?: number | undefined;
  /**
   * Consecutive runs of draft tokens for speculative decoding, computed lazily. A runtime may evaluate some
   * in the same pass and keep their logits for the next calls, or ignore them.
   */
  readonly guesses?: Iterable<DraftProposal> | undefined;
  /**
   * Gives the tokens that the functions make before any message. Only what `tokens` shares with them may be kept
   * on disk. It renders prompts, so call it only when needed.
   */
  readonly functionPrefix?: (() => readonly number[]) | undefined;
  /** What a generator is writing. Only the scripted model reads it, so a model that wraps another passes it on. */
  readonly stage?: object | undefined;
  /** From `openSequence`. Predictions on different sequences share forward passes. */
  readonly sequence?: Sequence | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** A prompt's text as a tokenizer reads it between two tokens. They are undefined at the prompt's ends. */
export type Spacing = (text: string, before: number | undefined, after: number | undefined) => string;

/** What a model has learnt from `surecall train`. */
export interface Training {
  /** The functions that it was trained on. */
  readonly functions: readonly FunctionDescription[];
  /** Whether it was trained on a schema, which its one function stands for. It can write nothing else. */
  readonly hasSchema?: boolean | undefined;
  /** Whether none of its examples goes on after a result. It then answers one in text, unless a call is required. */
  readonly stopsAtResults?: boolean | undefined;
  /** Turns its confidence into the chance of being right. Undefined where none was measured. */
  readonly calibration: { readonly slope: number; readonly intercept: number } | undefined;
}

/** What surecall needs from a language model. Implement it to add a runtime. */
export interface Model {
  readonly vocabulary: Vocabulary;
  /** The most tokens that prompt and reply may hold together. */
  readonly contextSize: number;
  /** What the model expects before any prompt, such as Llama's beginning-of-text token. */
  readonly startTokens?: readonly number[] | undefined;
  readonly chatTemplate?: ChatTemplate | undefined;
  /** Control tokens by their text, such as `<|im_start|>`. Their bytes in `vocabulary` are null. */
  readonly controlTokens?: ReadonlyMap<string, number> | undefined;
  /** For a tokenizer that adds a leading space, or drops whitespace beside control tokens. Default: no change. */
  readonly spacing?: Spacing | undefined;
  /** A name or family, which picks the default prompter where there is no chat template. */
  readonly name?: string | undefined;
  /** How many sequences run at once. Batches and workers keep that many requests in flight. Default: 1. */
  readonly parallel?: number | undefined;
  /** Set on a model that was loaded from a trained folder. */
  readonly training?: Training | undefined;

  /** Splits literal text as the model's tokenizer does. Never yields a control token or adds a space. */
  tokenize(text: string): number[];
  /**
   * Ranks what may follow `tokens`. It should reuse its KV cache for the prefix shared with earlier calls.
   */
  predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction>;
  /**
   * Without this method, generations take turns. With it, they all start at once, and the first prediction of
   * a sequence waits until the model has room for it.
   */
  openSequence?(): Sequence;
  dispose?(): Promise<void>;
}
