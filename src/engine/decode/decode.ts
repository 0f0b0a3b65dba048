import { shareEventLoop } from "../../core/event-loop.ts";
import type { DraftProposal, Model, PredictOptions, Sequence } from "../../models/model.ts";
import { BudgetTooSmallError, DeadEndError } from "../errors.ts";
import { bytesOf, textOf } from "../tokenize.ts";
import type { Budget } from "./budget.ts";
import type { Cursor } from "./cursor.ts";
import type { Decoding, WrittenToken } from "./decoding.ts";
import { follow, unseenMoves } from "./moves.ts";
import { type Candidate, likeliest, Ranker, type TokenProbability } from "./ranking.ts";
import type { Referee, Revision } from "./referee.ts";
import { RepetitionGuard } from "./repetition.ts";
import type { Sampler } from "./sampler.ts";

export interface DecodeJob<C> {
  readonly model: Model;
  readonly prompt: readonly number[];
  readonly functionPrefix?: PredictOptions["functionPrefix"];
  readonly stage?: PredictOptions["stage"];
  /** An ending must fit the budget from here. */
  readonly start: C;
  /** The bytes that lead to `start`, where the prompt ends with them. */
  readonly opening?: readonly number[] | undefined;
  readonly referee?: Referee<C> | undefined;
  readonly budget: Budget;
  readonly sampler: Sampler;
  readonly sequence: Sequence | undefined;
  readonly signal: AbortSignal | undefined;
  /** Whether a model that only repeats itself is stopped before the budget is spent. */
  readonly endsLoops?: boolean | undefined;
  /** Proposes draft tokens for speculative decoding. */
  readonly guess?: ((decoding: Decoding<C>) => Iterable<DraftProposal>) | undefined;
  /** Asked after each token. A finished cursor ends the result there. */
  readonly interrupt?: ((decoding: Decoding<C>) => C | undefined) | undefined;
  readonly onStart?: ((decoding: Decoding<C>) => void) | undefined;
  readonly onStep: (step: WrittenToken, decoding: Decoding<C>) => void;
}

/** The one decode loop. It moves only to where an ending still fits, so it can always finish. */
export async function decode<C extends Cursor<C>>(job: DecodeJob<C>): Promise<Decoding<C>> {
  const { model, budget, sampler, referee, sequence, signal } = job;
  const tokens = [...job.prompt];
  const run: Decoding<C> = {
    cursor: job.start,
    tokens,
    bytes: [...(job.opening ?? [])],
    steps: [],
    settledTo: 0,
    values: [],
    disagreements: [],
    cutAt: undefined,
    isStuck: false,
  };
  const guard = job.endsLoops ? new RepetitionGuard(budget.room) : undefined;

  const costOf = (next: C): number => (next.offset > run.cursor.offset ? 1 : 0);
  const append = (token: number, next: C): void => {
    tokens.push(token);
    sampler.logits.accept(token);
    if (guard?.add(token, () => budget.shortest(next)?.cost ?? 0)) run.isStuck = true;
  };
  const moveTo = (next: C): void => {
    run.cursor = next;
    run.cursor = job.interrupt?.(run) ?? next;
    run.settledTo = referee?.settle(run) ?? run.cursor.offset;
  };
  const write = (token: number, next: C, choice?: Partial<WrittenToken>): void => {
    const step = { token, offset: run.cursor.offset, ...choice };
    if (costOf(next) > 0) {
      append(token, next);
      run.bytes.push(...bytesOf(model, token));
    }
    moveTo(next);
    run.steps.push(step);
    job.onStep(step, run);
  };

  const revise = ({ offset, bytes, cursor, tokens: own, confidence }: Revision<C>): void => {
    run.bytes.length = offset;
    for (const byte of bytes) run.bytes.push(byte);
    moveTo(cursor);
    if (confidence) {
      while (Number(run.steps.at(-1)?.offset) >= confidence[0].offset) run.steps.pop();
      for (const step of confidence) run.steps.push(step);
    }
    for (const step of own) {
      append(step.token, cursor);
      job.onStep(step, run);
    }
  };

  const writeAll = (moves: readonly { token: number; cursor: C }[]): void => {
    for (const move of moves) if (!run.cursor.finished) write(move.token, move.cursor);
  };

  job.onStart?.(run);
  while (!run.cursor.finished) {
    await shareEventLoop();
    signal?.throwIfAborted();
    const { cursor } = run;

    // Jump forward: tokens that must come next need no forward pass, unless they bear on a value.
    const forced = follow(cursor, cursor.forced());
    const last = forced.at(-1);
    const isForced =
      last !== undefined && !run.isStuck && budget.fits(last.cursor, tokens.length + forced.length);
    const unseen = isForced ? unseenMoves(cursor, forced, referee?.isJudged) : [];
    if (unseen.length > 0) {
      writeAll(unseen);
      continue;
    }

    const mustEnd = run.isStuck || tokens.length >= model.contextSize;
    const ranker = new Ranker(model, sampler, {
      functionPrefix: job.functionPrefix,
      stage: job.stage,
      sequence,
      signal,
    });
    const prediction = mustEnd ? undefined : await ranker.predict(tokens, job.guess?.(run));
    const picks = prediction ? likeliest(prediction) : [];
    const [favourite] = picks;
    const wanted = favourite && cursor.after(favourite.token);
    const fits = (next: C, count: number): boolean => budget.fits(next, tokens.length + count);
    const predict = async (context: readonly number[]): Promise<TokenProbability[]> => {
      signal?.throwIfAborted();
      return likeliest(await ranker.predict(context));
    };
    const ruling = (favourite && !wanted && (await referee?.review(run, { picks, fits, predict }))) || {};
    if (ruling.revision) {
      revise(ruling.revision);
      continue;
    }
    // Where only markup was refused, the model's next best tokens tell how sure it is of the value.
    const counted = wanted || ruling.isAboutValue ? picks : undefined;
    if (ruling.isCut) run.cutAt ??= cursor.offset;

    if (isForced) {
      const [due] = forced;
      if (wanted && favourite.token !== due.token && fits(wanted, costOf(wanted))) {
        write(favourite.token, wanted, { options: [favourite], picks });
      } else {
        write(due.token, due.cursor, { picks: counted, overruled: wanted ? undefined : favourite });
      }
      continue;
    }

    // The model chooses among the allowed tokens, and chooses again while its choice leaves no room.
    const allowed = prediction ? await ranker.allowed(tokens, cursor, prediction, ruling.endsNumber) : [];
    let choice: Candidate<C> | undefined;
    let isCut = mustEnd;
    for (const left = [...allowed]; left.length > 0 && !choice; ) {
      const [drawn] = left.splice(sampler.draw(left), 1);
      if (budget.fits(drawn.cursor, tokens.length + costOf(drawn.cursor))) choice = drawn;
      else isCut = true;
      // Text that may end here just ends: a shorter word that the model did not mean is no help.
      if (isCut && !choice && canStop(cursor, budget, tokens.length)) break;
    }
    if (isCut) run.cutAt ??= cursor.offset;
    if (choice) {
      const wasOpen = !isCut && allowed[0].token === favourite?.token;
      const overruled = wasOpen || choice.token === favourite?.token ? undefined : favourite;
      const options = allowed.map(withoutCursor);
      write(choice.token, choice.cursor, { options, picks: counted ?? options, overruled });
      continue;
    }

    // Nothing that the model wants fits, so the ending that was kept in reserve is written.
    writeAll(follow(cursor, budget.shortest(cursor)?.tokens ?? []));
    const end = run.cursor.end(isCut);
    if (!end) throw unfinished(run, isCut ? budget.limitAt(tokens.length) : undefined);
    run.cursor = end;
  }
  run.settledTo = run.bytes.length;
  signal?.throwIfAborted();
  return run;
}

function canStop<C extends Cursor<C>>(cursor: C, budget: Budget, position: number): boolean {
  const end = cursor.end();
  return end !== undefined && budget.fits(end, position);
}

/** Without its cursor, a candidate holds no states in memory. */
function withoutCursor({ token, probability }: TokenProbability): TokenProbability {
  return { token, probability };
}

/** Reached only with a callback constraint, which has no known ending, or a vocabulary that lacks some bytes. */
function unfinished(
  { bytes, isStuck }: Decoding<unknown>,
  limit: BudgetTooSmallError["limit"] | undefined,
): Error {
  const text = JSON.stringify(textOf(bytes).slice(-80));
  if (isStuck) {
    const reason = `The model only repeated itself, and the constraint is not complete at ${text}.`;
    return new BudgetTooSmallError(`${reason} Set maxTokens to let it go on.`, "maxTokens");
  }
  return limit
    ? new BudgetTooSmallError(`The budget ran out before the constraint was complete, at ${text}.`, limit)
    : new DeadEndError(`The constraint is not complete, and allows no token after ${text}.`);
}
