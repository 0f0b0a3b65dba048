import { type Proportion, proportion } from "../eval/statistics.ts";
import { type Calibration, calibrate } from "../generator/calibrated.ts";

/** A call that the model made for a request that it had not seen. */
export interface Trial {
  readonly confidence: number;
  readonly isRight: boolean;
}

export interface Threshold {
  readonly least: number;
  /** Of the calls that reach it. */
  readonly precision: Proportion;
}

/**
 * A few dozen calls cannot settle two numbers, so the fit is drawn to what holds for models trained on few examples:
 * they are about twice as sure, in log-odds, as they should be.
 */
const PRIOR = { slope: { mean: 0.5, spread: 0.2 }, intercept: { mean: 0, spread: 1 } };

/** The likeliest line, on a grid. Platt's soft targets keep a flawless sample from giving certainty. */
export function fitCalibration(trials: readonly Trial[]): Calibration {
  const right = trials.filter(({ isRight }) => isRight).length;
  const targets = { right: (right + 1) / (right + 2), wrong: 1 / (trials.length - right + 2) };
  const cost = (line: Calibration): number => {
    let sum = 0;
    for (const key of ["slope", "intercept"] as const)
      sum += ((line[key] - PRIOR[key].mean) / PRIOR[key].spread) ** 2 / 2;
    for (const { confidence, isRight } of trials) {
      const [chance, target] = [calibrate(confidence, line), isRight ? targets.right : targets.wrong];
      sum -= target * Math.log(chance) + (1 - target) * Math.log(1 - chance);
    }
    return sum;
  };
  let best = { line: { slope: 1, intercept: 0 }, cost: Number.POSITIVE_INFINITY };
  for (let slope = 5; slope <= 150; slope += 2) {
    for (let intercept = -50; intercept <= 50; intercept++) {
      const line = { slope: slope / 100, intercept: intercept / 10 };
      const own = cost(line);
      if (own < best.cost) best = { line, cost: own };
    }
  }
  return best.line;
}

/**
 * The lowest threshold, in hundredths, whose calls reach the precision: both as counted, and by their mean
 * confidence, since the count alone is luck where there are few.
 */
export function thresholdFor(trials: readonly Trial[], wanted: number): Threshold | undefined {
  for (let hundredths = 0; hundredths < 100; hundredths++) {
    const least = hundredths / 100;
    const kept = trials.filter(({ confidence }) => confidence >= least);
    const precision = proportion(kept.filter(({ isRight }) => isRight).length, kept.length);
    const expected = kept.reduce((sum, { confidence }) => sum + confidence, 0) / kept.length;
    if (Math.min(precision.rate ?? 0, expected) >= wanted) return { least, precision };
  }
  return undefined;
}
