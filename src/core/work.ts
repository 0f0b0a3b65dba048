// Fuel bounds the work that one request can cause. Synchronous code counts its steps with `countWork`, and is
// stopped by an error when the fuel is spent. Outside `withFuel` nothing is counted.

import pLimit from "p-limit";
import { SurecallError } from "./errors.ts";
import { MAX_HOLD_MS, shareEventLoop } from "./event-loop.ts";

export interface FuelLimits {
  readonly steps: number;
  /** The most characters in a schema's shortest value. Writing it out comes later, and burns no fuel. */
  readonly shortestValue?: number;
}

/** Runs one piece of work on the fuel, in at most `maxSteps`. Other requests are served between pieces. */
export type Burn = <T>(work: () => T, maxSteps?: number) => Promise<T>;

/** The fuel is spent. From then on, every step throws this. */
export class WorkLimitError extends SurecallError {
  override name = "WorkLimitError";
}

/** A task that has burnt more steps than this is heavy. */
const LIGHT_STEPS = 300_000;

const onePiece = pLimit(1);
/** Heavy tasks go one at a time, because each holds its results in memory between its pieces. */
const oneHeavyTask = pLimit(1);

/** The piece that is running, with the limit that will stop it. */
let piece: { readonly limits: FuelLimits; readonly limit: number; readonly scope: string } | undefined;
let stepsLeft = Infinity;

/** Where the amount is known, call it before the work, so that too much is refused and not done. */
export function countWork(steps: number): void {
  if (piece === undefined) return;
  stepsLeft -= steps;
  if (stepsLeft >= 0) return;
  const limit = piece.limit.toLocaleString("en-US");
  throw new WorkLimitError(`it exceeds the limit of ${limit} steps of work ${piece.scope}`);
}

/** Infinity outside a piece. */
export function fuelLeft(): number {
  return stepsLeft;
}

export function isOutOfWork(): boolean {
  return stepsLeft < 0;
}

export function shortestValueLimit(): number {
  return piece?.limits.shortestValue ?? Infinity;
}

/** @throws WorkLimitError, or what the work makes of it */
export async function withFuel<T>(
  limits: FuelLimits,
  signal: AbortSignal | undefined,
  task: (burn: Burn) => Promise<T>,
): Promise<T> {
  let spent = 0;
  let heldMs = 0;
  let endTurn: (() => void) | undefined;

  function run<Result>(work: () => Result, maxSteps: number): Result {
    const steps = Math.min(limits.steps - spent, maxSteps);
    const [limit, scope] = steps < maxSteps ? [limits.steps, "for one request"] : [maxSteps, "in one piece"];
    piece = { limits, limit, scope };
    stepsLeft = steps;
    const start = performance.now();
    try {
      return work();
    } finally {
      heldMs = performance.now() - start;
      spent += steps - stepsLeft;
      piece = undefined;
      stepsLeft = Infinity;
    }
  }

  const burn: Burn = async (work, maxSteps = Infinity) => {
    if (spent > LIGHT_STEPS) {
      endTurn ??= await heavyTurn();
      // A reply needs many turns of the event loop, so the others get as much time as the last piece took.
      if (heldMs > MAX_HOLD_MS) await new Promise((resolve) => setTimeout(resolve, heldMs));
    }
    return onePiece(async () => {
      await shareEventLoop();
      signal?.throwIfAborted();
      return run(work, maxSteps);
    });
  };
  return task(burn).finally(() => endTurn?.());
}

/** Waits until no other heavy task runs, and gives the function that ends the turn. */
function heavyTurn(): Promise<() => void> {
  return new Promise((begin) => oneHeavyTask(() => new Promise<void>(begin)));
}
