import type { Model } from "../models/model.ts";
import { bytesOf, textOf } from "./prompt-tokens.ts";
import type { Draft } from "./writer.ts";

interface Range {
  readonly start: number;
  readonly end: number;
}

/** A byte that would make a name or a number longer. */
const continues = (byte: number | undefined): boolean => /[\w.+-]/.test(String.fromCharCode(byte ?? 0));

/**
 * How likely the model was to write these bytes and then stop. At each step every token that agrees
 * with them counts, so neither another split into tokens nor the choice of what follows lowers it.
 */
export function probabilityOf(model: Model, { bytes, steps }: Draft, { start, end }: Range): number {
  let probability = 1;
  for (const { token, offset, options } of steps) {
    if (!options || offset > end || offset + bytesOf(model, token).length <= start) continue;
    const agreeing = options.filter((option) => {
      const own = bytesOf(model, option.token);
      const inside = own.subarray(0, end - offset);
      const agrees = inside.every((byte, index) => byte === bytes[offset + index]);
      return option.token === token || (agrees && !continues(own[inside.length]));
    });
    probability *= agreeing.reduce((sum, option) => sum + option.probability, 0);
  }
  return Math.min(probability, 1);
}

/** The probability of each top-level value in the JSON object that `range` holds. */
export function argumentProbabilities(model: Model, draft: Draft, range: Range): Record<string, number> {
  const entries = Array.from(membersOf(draft.bytes, range), ({ key, value }) => [
    JSON.parse(textOf(draft.bytes.slice(key.start, key.end))),
    probabilityOf(model, draft, value),
  ]);
  return Object.fromEntries(entries);
}

/** The text is known to be JSON, so only strings and nesting need following. */
function* membersOf(
  bytes: readonly number[],
  { start, end }: Range,
): Generator<{ key: Range; value: Range }> {
  let depth = 0;
  let inString = false;
  let memberStart = start + 1;
  let colon: number | undefined;
  for (let index = start; index < end; index++) {
    const character = String.fromCharCode(bytes[index]);
    if (character === '"') inString = !inString;
    else if (character === "\\") index++;
    if (inString) continue;

    if (depth === 1 && character === ":") colon = index;
    if (depth === 1 && colon !== undefined && ",}".includes(character)) {
      yield { key: { start: memberStart, end: colon }, value: { start: colon + 1, end: index } };
      memberStart = index + 1;
    }
    if ("{[".includes(character)) depth++;
    if ("}]".includes(character)) depth--;
  }
}
