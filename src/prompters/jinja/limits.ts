// A template comes from a model file, so its time and memory are bounded. Rendering is synchronous, which lets
// one pair of counters serve every render.

import { MAX_TEMPLATE_DEPTH, MAX_TEMPLATE_STEPS, MAX_TEMPLATE_TEXT } from "../../core/limits.ts";

const CHARACTERS_A_STEP = 8;

let steps = 0;
let depth = 0;

export function withLimits<T>(action: () => T): T {
  steps = 0;
  depth = 0;
  return action();
}

export function spend(count: number): void {
  steps += count;
  if (steps > MAX_TEMPLATE_STEPS) throw new Error(`The template takes more than ${MAX_TEMPLATE_STEPS} steps`);
}

/** Pays for reading or building a string. */
export function spendOnText(length: number): void {
  checkLength(length);
  spend(length / CHARACTERS_A_STEP);
}

export function checkLength(length: number): void {
  if (length > MAX_TEMPLATE_TEXT)
    throw new Error(`The template builds a text of more than ${MAX_TEMPLATE_TEXT} characters`);
}

/** Goes one level into a call or a container. */
export function nested<T>(action: () => T): T {
  spend(4);
  if (++depth > MAX_TEMPLATE_DEPTH)
    throw new Error(`The template nests more than ${MAX_TEMPLATE_DEPTH} levels deep`);
  const result = action();
  depth--;
  return result;
}

export function repeat(text: string, count: number): string {
  const times = Math.max(count, 0);
  spendOnText(text.length * times);
  return text.repeat(times);
}

export function join(parts: readonly string[], separator: string): string {
  spendOnText(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}
