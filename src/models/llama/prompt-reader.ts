// On a CPU, flash attention reads a long text much faster, and is slower in the short passes of a reply. llama.cpp
// fixes that choice for a context. So a long text is read in a context of its own, and the state is carried over.

import type { LlamaContext, Token } from "node-llama-cpp";
import { MAX_SNAPSHOT_BYTES } from "../cache/prefix-cache.ts";
import { availableMemory } from "../platform/memory.ts";
import { readState, writeState } from "./sequence-state.ts";
import { forSequences, transposeValues } from "./state-layout.ts";

/** Fewer tokens do not repay a new context. */
export const LONG_TEXT_TOKENS = 768;

/** Smaller chunks are slower, and larger ones only delay an abort. */
export const READER_CHUNK_SIZE = 256;

/** The state stands in the reader's context, in a file, and in two buffers. */
const COPIES = 4;

/** A token that attends to so many others saves about the time of one that attends to none. */
const ATTENDED_PER_SAVED = 3000;

/** What the reader saves between two positions, in tokens' worth of time. */
export function tokensSaved(start: number, end: number): number {
  return ((end - start) * (end + start)) / 2 / ATTENDED_PER_SAVED;
}

export class PromptReader {
  private state: "free" | "busy" | "unusable" = "free";

  constructor(
    private readonly openContext: (size: number) => Promise<LlamaContext>,
    private readonly afterPass: (tokens: number) => void,
  ) {}

  /** One text at a time, which bounds the memory. */
  get isFree(): boolean {
    return this.state === "free";
  }

  /** The most tokens that a state can have, where each takes so many bytes. */
  async capacity(tokenBytes: number): Promise<number> {
    return Math.floor(Math.min(MAX_SNAPSHOT_BYTES * 0.99, (await availableMemory()) / COPIES) / tokenBytes);
  }

  /**
   * Goes on from the state of a prefix of `tokens`, which it spoils. Gives the state after them, or after an abort as
   * far as it got. Undefined where that fails, since the usual way is only slower.
   */
  async read(
    held: Uint8Array,
    tokens: readonly number[],
    signal: AbortSignal | undefined,
  ): Promise<Uint8Array | undefined> {
    if (!this.isFree) return undefined;
    this.state = "busy";
    const read = await this.readOn(forSequences(held, 1), tokens, signal).catch(() => undefined);
    // A second failure could cost the time of a whole prompt again.
    this.state = read ? "free" : "unusable";
    return read;
  }

  private async readOn(
    held: Buffer,
    tokens: readonly number[],
    signal: AbortSignal | undefined,
  ): Promise<Uint8Array | undefined> {
    await transposeValues(held);
    const context = await this.openContext(tokens.length);
    let read: Uint8Array | undefined;
    try {
      const sequence = context.getSequence();
      if (!(await writeState(sequence, held))) return undefined;
      for (
        let at = sequence.nextTokenIndex;
        at < tokens.length && !signal?.aborted;
        at += READER_CHUNK_SIZE
      ) {
        const chunk = tokens.slice(at, at + READER_CHUNK_SIZE);
        await sequence.controlledEvaluate(chunk as Token[]);
        this.afterPass(chunk.length);
      }
      read = await readState(sequence);
    } finally {
      await context.dispose();
    }
    if (read) await transposeValues(forSequences(read, 1));
    return read;
  }
}
