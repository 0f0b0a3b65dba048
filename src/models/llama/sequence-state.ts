import { mkdtemp, open, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LlamaContextSequence } from "node-llama-cpp";
import { MAX_SNAPSHOT_BYTES } from "../cache/prefix-cache.ts";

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

/**
 * The state of a plain KV cache, for a context with another number of sequences. After its tokens, llama.cpp writes
 * that number, and then each sequence's count of cells and their data. All counts but one are zero.
 */
function forSequences(state: Uint8Array, sequences: number): Uint8Array {
  const bytes = Buffer.from(state.buffer, state.byteOffset, state.length);
  const start = 12 + 4 * bytes.readUInt32LE(8);
  const saved = bytes.readUInt32LE(start);
  if (saved === sequences) return state;
  let empty = 0;
  while (empty < saved - 1 && bytes.readUInt32LE(start + 4 + 4 * empty) === 0) empty++;
  const own = bytes.subarray(start + 4 + 4 * empty, bytes.length - 4 * (saved - 1 - empty));
  const converted = Buffer.concat([bytes.subarray(0, start + 4), own, Buffer.alloc(4 * (sequences - 1))]);
  converted.writeUInt32LE(sequences, start);
  return converted;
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
