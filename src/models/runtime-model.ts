import type { Vocabulary } from "../constrainer/vocabulary.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions, integerFrom } from "../core/option-rules.ts";
import type { ChatTemplate } from "../prompters/prompter.ts";
import { ContextOverflowError, ModelDisposedError } from "./errors.ts";
import type {
  DraftProposal,
  Model,
  Prediction,
  PredictOptions,
  Sequence,
  Spacing,
  Training,
} from "./model.ts";
import { MAX_DRAFT } from "./speculation.ts";
import { cachedTokenizer } from "./tokenizer/cached-tokenizer.ts";
import type { ModelTokenizer } from "./tokenizer/token-table.ts";

/** A runtime's weights and state. It is given valid arguments, and is disposed of only when idle. */
export interface Session {
  readonly evaluatedTokens: number;
  predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction>;
  /** Lets the predictions already asked for end: they may be waiting for room that an idle sequence holds. */
  closeSequences?(): void;
  dispose(): Promise<void>;
}

export interface BatchingSession extends Session {
  readonly parallel: number;
  readonly passes: number;
  openSequence(): Sequence;
}

export interface ModelParts {
  readonly name: string | undefined;
  readonly contextSize: number;
  readonly tokenizer: ModelTokenizer;
  readonly session: Session;
  readonly training?: Training | undefined;
}

export interface BatchingParts extends ModelParts {
  readonly session: BatchingSession;
}

/** What the built-in models share: input checks, and disposal after the last prediction. */
export abstract class RuntimeModel implements Model {
  readonly name: string | undefined;
  readonly contextSize: number;
  readonly vocabulary: Vocabulary;
  readonly controlTokens: ReadonlyMap<string, number>;
  readonly startTokens: readonly number[];
  readonly chatTemplate: ChatTemplate | undefined;
  readonly spacing: Spacing;
  readonly training: Training | undefined;
  readonly #tokenize: ModelTokenizer["tokenize"];
  readonly #session: Session;
  readonly #predictions = new Set<Promise<unknown>>();
  #disposal: Promise<void> | undefined;
  #isFreed = false;

  protected constructor({ name, contextSize, tokenizer, session, training }: ModelParts) {
    this.name = name;
    this.contextSize = contextSize;
    this.vocabulary = tokenizer.vocabulary;
    this.controlTokens = tokenizer.controlTokens;
    this.startTokens = tokenizer.startTokens;
    this.chatTemplate = tokenizer.chatTemplate;
    this.spacing = tokenizer.spacing;
    this.training = training;
    this.#tokenize = cachedTokenizer(tokenizer.tokenize);
    this.#session = session;
  }

  /** How many tokens have gone through the model so far. A reused prefix is not counted again. */
  get evaluatedTokens(): number {
    return this.#session.evaluatedTokens;
  }

  tokenize(text: string): number[] {
    // A session that is closing still needs the tokenizer, to find what it may keep on disk.
    if (this.#isFreed) this.#checkAlive();
    return this.#tokenize(text);
  }

  async predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    this.#checkAlive();
    this.#checkTokens(tokens);
    checkOptions({ count: options.count ?? null }, { count: integerFrom(1) });
    // The caller may reuse its arrays while this call waits for its turn.
    const ownTokens = [...tokens];
    const ownOptions = {
      ...options,
      allowed: options.allowed?.slice(),
      guesses: this.#usable(options.guesses ?? [], this.contextSize - tokens.length),
    };
    const prediction = this.#session.predict(ownTokens, ownOptions);
    this.#predictions.add(prediction);
    return prediction.finally(() => this.#predictions.delete(prediction));
  }

  /** Frees the model once the predictions already asked for have ended. */
  dispose(): Promise<void> {
    this.#session.closeSequences?.();
    this.#disposal ??= Promise.allSettled(this.#predictions)
      .then(() => this.#session.dispose())
      .finally(() => {
        this.#isFreed = true;
      });
    return this.#disposal;
  }

  /** The leading guesses that fit both the context and the longest draft, with their tokens checked. */
  *#usable(guesses: Iterable<DraftProposal>, room: number): Generator<DraftProposal> {
    let left = Math.min(room, MAX_DRAFT);
    for (const guess of guesses) {
      left -= guess.tokens.length;
      if (left < 0) return;
      this.#checkTokens(guess.tokens);
      yield guess;
    }
  }

  #checkAlive(): void {
    if (this.#disposal) throw new ModelDisposedError("The model has been disposed. Load it again to use it.");
  }

  /** A token out of range would end the process from inside a native runtime. */
  #checkTokens(tokens: readonly number[]): void {
    if (tokens.length === 0) throw new InvalidArgumentError("A prediction needs at least one token.");
    if (tokens.length > this.contextSize) throw new ContextOverflowError(tokens.length, this.contextSize);
    const { size } = this.vocabulary;
    for (const token of tokens) {
      if (!Number.isInteger(token) || token < 0 || token >= size) {
        throw new InvalidArgumentError(`Token ${token} is not among the model's ${size} tokens.`);
      }
    }
  }
}
