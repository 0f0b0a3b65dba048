// On a CPU, onnxruntime computes on the calling thread. A pass is then a time in which no timer fires, no
// abort is seen and no queue lock is renewed, so the chunks of a prompt are sized by the time that they take.

/** Before any pass has been timed. */
export const FIRST_CHUNK = 16;
/** Bounds the memory of a graph that returns logits for every position. */
export const MAX_CHUNK = 256;

const USUAL_PASS_MS = 250;
/** Every pass reads all the weights. So a slow model still gets this many tokens, within the longest pass. */
const EFFICIENT_CHUNK = 32;
const MAX_PASS_MS = 2000;

/** The size of the next chunk, after a pass over `count` tokens. */
export function nextChunkSize(size: number, count: number, milliseconds: number): number {
  // A decode step says little about the cost of a token in a chunk.
  if (count < Math.min(size, FIRST_CHUNK)) return size;
  const within = (limit: number): number => (count * limit) / milliseconds;
  const fitting = Math.max(within(USUAL_PASS_MS), Math.min(EFFICIENT_CHUNK, within(MAX_PASS_MS)));
  return Math.min(Math.max(Math.floor(fitting), 1), MAX_CHUNK);
}
