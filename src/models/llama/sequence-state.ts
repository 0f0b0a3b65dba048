import { mkdtemp, open, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LlamaContextSequence } from "node-llama-cpp";
import { MAX_SNAPSHOT_BYTES } from "../cache/prefix-cache.ts";
import { forSequences } from "./state-layout.ts";

/**
 * glibc returns blocks of this size to the system when freed. Smaller ones would stay and fragment the heap.
 */
const MIN_MAPPED_BYTES = 2 ** 25;

/** Undefined where the state is too large, or the temporary folder cannot take it. */
export function readState(sequence: LlamaContextSequence): Promise<Uint8Array | undefined> {
  return throughFile(async (path) => {
    const { fileSize } = await sequence.saveStateToFile(path);
    return fileSize <= MAX_SNAPSHOT_BYTES ? readIntoOwnPages(path, fileSize) : undefined;
  }).catch(() => undefined);
}

/**
 * After a failure the sequence is as it was, or empty.
 * @param isForeign Whether the state is that of a plain KV cache in another context.
 */
export function writeState(
  sequence: LlamaContextSequence,
  data: Uint8Array,
  isForeign = false,
): Promise<boolean> {
  return throughFile(async (path) => {
    await writeFile(path, isForeign ? forSequences(data, sequence.context.totalSequences) : data);
    // Clear first, because a failed load forgets the tokens but can leave their KV cells behind.
    await sequence.clearHistory();
    await sequence.loadStateFromFile(path, { acceptRisk: true });
    return true;
  }).catch(() => false);
}

/** Allocates at least `MIN_MAPPED_BYTES`. The spare pages are never touched, and so take no memory. */
async function readIntoOwnPages(path: string, size: number): Promise<Uint8Array | undefined> {
  const file = await open(path);
  const buffer = Buffer.allocUnsafeSlow(Math.max(size, MIN_MAPPED_BYTES));
  const { bytesRead } = await file.read(buffer, 0, size).finally(() => file.close());
  return bytesRead === size ? buffer.subarray(0, size) : undefined;
}

/**
 * node-llama-cpp saves and loads a state only through a file. Keeping the state in a second sequence would
 * reserve memory for a whole context.
 */
async function throughFile<T>(use: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "surecall-"));
  try {
    return await use(join(folder, "state"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
