import type { Training } from "../models/model.ts";
import type { Confidence } from "./results.ts";

export type Calibration = NonNullable<Training["calibration"]>;

/** Leaves a probability as it is. */
export const UNCALIBRATED: Calibration = { slope: 1, intercept: 0 };

/** Probabilities are estimated from the top logits, which tell nothing finer than this. */
const RESOLUTION = 1e-6;

/** Platt scaling: a line in log-odds. */
export function calibrate(probability: number, { slope, intercept }: Calibration): number {
  const bounded = Math.min(Math.max(probability, RESOLUTION), 1 - RESOLUTION);
  return 1 / (1 + Math.exp(-slope * Math.log(bounded / (1 - bounded)) - intercept));
}

/**
 * Gives a call the chance that all of it is right, and shares that doubt among its parts in proportion to their own.
 * @param whole The probability of all its tokens. That covers which arguments it has, and so falls on all parts alike.
 */
export function calibrated(parts: Confidence, whole: number, calibration: Calibration): Confidence {
  const overall = calibrate(whole, calibration);
  const doubtOf = (probability: number): number => -Math.log(Math.max(probability, RESOLUTION));
  const values = Object.entries(parts.arguments);
  const own = values.reduce((sum, [, each]) => sum + doubtOf(each), doubtOf(parts.name));
  const total = Math.max(own, doubtOf(whole)) + RESOLUTION;
  const common = (total - own) / (values.length + 1);
  const scaled = (probability: number): number => overall ** ((doubtOf(probability) + common) / total);
  return {
    name: scaled(parts.name),
    arguments: Object.fromEntries(values.map(([key, each]) => [key, scaled(each)])),
    overall,
  };
}
