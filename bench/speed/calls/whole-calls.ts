import type { EvalCase } from "../../../src/eval/eval-case.ts";
import { Generator } from "../../../src/generator/generator.ts";
import type { Model } from "../../../src/models/model.ts";
import { type Comparison, mean } from "../measurement.ts";
import { timed } from "./stopwatch.ts";
import { type CallPrompt, MAX_TOKENS } from "./workload.ts";

export interface Run {
  readonly milliseconds: number;
  /** The length of the call's JSON. */
  readonly tokens: number;
}

export interface OwnRun extends Run {
  readonly json: string;
}

export type Pair = readonly [ours: Run, theirs: Run];

/** A generator with its defaults, after one other request. Undefined where the model ran away. */
export async function timeOwnCall(
  model: Model,
  evalCase: EvalCase,
  prompt: CallPrompt,
): Promise<OwnRun | undefined> {
  const generator = new Generator(evalCase.functions, model);
  await generator.chooseFunction(prompt.warmUp);
  // A lone name is forced, so choosing it did not run the model.
  await model.predict(prompt.cached, { count: 1 });
  const { result, milliseconds } = await timed(() =>
    generator.generate(evalCase.messages, { maxTokens: MAX_TOKENS, coerce: true }),
  );
  if (result.finishReason === "length") return undefined;
  const json = jsonOf(result);
  return { json, milliseconds, tokens: model.tokenize(json).length };
}

export function jsonOf({ name, argumentsJson }: { name: string; argumentsJson: string }): string {
  return `{"name": "${name}", "arguments": ${argumentsJson}}`;
}

export function compareMeans(pairs: readonly Pair[], title: Pick<Comparison, "work" | "peer">): Comparison {
  if (pairs.length === 0) throw new Error(`No case is left for "${title.work}". Raise --scale.`);
  const [ours, theirs] = [0, 1].map((side) => mean(pairs.map((pair) => pair[side].milliseconds)));
  return { ...title, ours, theirs, unit: "ms" };
}

/** Two engines need not write the same call, so their lengths belong beside their times. */
export function describePairs(pairs: readonly Pair[], tried: number): string {
  const [ours, theirs] = [0, 1].map((side) => mean(pairs.map((pair) => pair[side].tokens)).toFixed(0));
  return `${pairs.length} of ${tried} BFCL cases; a call has ${ours} tokens on average, and the peer's ${theirs}`;
}
