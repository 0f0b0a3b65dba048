import { firstIndex } from "../../constrainer/text/words.ts";
import type { Model } from "../../models/model.ts";
import { bytesOf } from "../tokenize.ts";
import type { Decoding } from "./decoding.ts";

interface Range {
  readonly start: number;
  readonly end: number;
}

/** A byte that would make a name or a number longer. */
const continues = (byte: number | undefined): boolean => /[\w.+-]/.test(String.fromCharCode(byte ?? 0));

/** How likely the model was to write these bytes and then stop. */
export function probabilityOf(model: Model, decoding: Decoding<unknown>, range: Range): number {
  return stepProbabilities(model, decoding, range).reduce((product, each) => product * each, 1);
}

/**
 * The factors of that, one for each step at which the model was asked. Every token that agrees with the bytes
 * counts, so neither another split into tokens nor the choice of what follows lowers one.
 */
export function stepProbabilities(
  model: Model,
  { bytes, steps }: Decoding<unknown>,
  { start, end }: Range,
): number[] {
  const probabilities: number[] = [];
  const first = firstIndex(0, steps.length, (index) => steps[index].offset >= start);
  const last = firstIndex(first, steps.length, (index) => steps[index].offset > end);
  // The step before the first may reach into the range.
  for (const { token, offset, picks } of steps.slice(Math.max(0, first - 1), last)) {
    if (!picks || offset + bytesOf(model, token).length <= start) continue;
    const agreeing = picks.filter((option) => {
      const own = bytesOf(model, option.token);
      const inside = own.subarray(0, end - offset);
      const agrees = inside.every((byte, index) => byte === bytes[offset + index]);
      return option.token === token || (agrees && !continues(own[inside.length]));
    });
    probabilities.push(
      Math.min(
        1,
        agreeing.reduce((sum, option) => sum + option.probability, 0),
      ),
    );
  }
  return probabilities;
}
