/** The tokens that a runtime has evaluated, and its state for them. */
export interface Sequence {
  readonly tokens: readonly number[];
  /** True for a recurrent state, which can only go back to where `checkpoint` was called. */
  readonly needsCheckpoints: boolean;
  /** Keeps the first `length` tokens, or as many of them as the state allows. */
  rewind(length: number): Promise<void>;
  append(tokens: readonly number[]): Promise<unknown>;
  checkpoint(): Promise<void>;
}

/** Bounds the wait for an abort, and the logits that a graph returns for a whole chunk. */
const CHUNK_SIZE = 256;

/** More new tokens than this are a prompt, worth a checkpoint; fewer are a step of the reply. */
const PROMPT_LENGTH = 32;

export function commonPrefixLength(a: readonly number[], b: readonly number[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Brings the sequence to a prefix of `tokens`, reusing all it can, and returns the rest: at least one token
 * and at most one chunk, which the caller evaluates to get logits.
 */
export async function prefill(
  sequence: Sequence,
  tokens: readonly number[],
  signal: AbortSignal | undefined,
): Promise<readonly number[]> {
  async function advanceTo(end: number): Promise<void> {
    for (let start = sequence.tokens.length; start < end; start += CHUNK_SIZE) {
      await sequence.append(tokens.slice(start, Math.min(start + CHUNK_SIZE, end)));
      signal?.throwIfAborted();
    }
  }

  const last = tokens.length - 1;
  const shared = Math.min(commonPrefixLength(sequence.tokens, tokens), last);
  if (shared < sequence.tokens.length) await sequence.rewind(shared);

  // Where two prompts parted, the next one is likely to part too.
  if (sequence.tokens.length < shared) {
    await advanceTo(shared);
    await sequence.checkpoint();
  }
  const pending = last - shared;
  await advanceTo(last - (pending % CHUNK_SIZE));
  if (sequence.needsCheckpoints && pending > PROMPT_LENGTH) {
    await advanceTo(last);
    await sequence.checkpoint();
  }
  return tokens.slice(sequence.tokens.length);
}
