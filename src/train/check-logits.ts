import type { Model } from "../models/model.ts";
import type { Lesson } from "./lessons.ts";
import type { SampleLogits } from "./trainer.ts";

/**
 * The mean distance between the model's logits and PyTorch's, over the best tokens at each place of a reply.
 * llama.cpp rounds its activations to 8 bits, so it is never zero.
 */
export async function logitDistance(
  model: Model,
  { prompt, reply }: Lesson,
  torch: SampleLogits,
): Promise<number> {
  const distances: number[] = [];
  for (const [place, tokens] of torch.tokens.entries()) {
    const allowed = model.vocabulary.emptyMask();
    for (const token of tokens) allowed[token >>> 5] |= 1 << token;
    const own = await model.predict([...prompt, ...reply.slice(0, place)], { count: tokens.length, allowed });
    for (const [rank, token] of Array.from(own.tokens).entries())
      distances.push(Math.abs(own.logits[rank] - torch.logits[place][tokens.indexOf(token)]));
  }
  return distances.reduce((sum, each) => sum + each, 0) / distances.length;
}
