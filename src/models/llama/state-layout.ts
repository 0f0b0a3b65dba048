// llama.cpp loads a sequence's state only into a context like the one that saved it. These rewrite the state of a
// plain KV cache for another. They follow `llama_kv_cache::state_write`.

import { setImmediate } from "node:timers/promises";

const F16 = 1;
/** A cell's position, its count of sequences, and its one sequence. */
const CELL_BYTES = 12;
/** The type and the size of the keys or the values of a layer. */
const LAYER_HEADER_BYTES = 12;
/** So many rows are transposed together, to stay in the CPU's cache. */
const BAND = 32;

/**
 * For a context with another number of sequences. After its tokens, llama.cpp writes that number, and then each
 * sequence's count of cells and their data. All counts but one are zero.
 */
export function forSequences(state: Uint8Array, sequences: number): Buffer {
  const bytes = Buffer.from(state.buffer, state.byteOffset, state.length);
  const start = afterTokens(bytes);
  const saved = bytes.readUInt32LE(start);
  if (saved === sequences) return bytes;
  let empty = 0;
  while (empty < saved - 1 && bytes.readUInt32LE(start + 4 + 4 * empty) === 0) empty++;
  const own = bytes.subarray(start + 4 + 4 * empty, bytes.length - 4 * (saved - 1 - empty));
  const converted = Buffer.concat([bytes.subarray(0, start + 4), own, Buffer.alloc(4 * (sequences - 1))]);
  converted.writeUInt32LE(sequences, start);
  return converted;
}

/**
 * Changes the state of a context with one sequence, in place, from plain attention to flash attention or back. Flash
 * attention keeps a row of values for each cell, and plain attention one for each dimension.
 * @throws RangeError for any other layout, such as a later release may have
 */
export async function transposeValues(state: Buffer): Promise<void> {
  const start = afterTokens(state) + 4;
  const cells = state.readUInt32LE(start);
  const flag = start + 4 + cells * CELL_BYTES;
  const [byDimension, layers] = [state.readUInt32LE(flag), state.readUInt32LE(flag + 4)];
  let at = flag + 16;
  for (let layer = 0; layer < 2 * layers; layer++) {
    const isValues = layer >= layers;
    const width = isValues && byDimension ? state.readUInt32LE(at + 8) : state.readUInt32LE(at + 4) / 2;
    const end = at + LAYER_HEADER_BYTES + 2 * width * cells;
    if (state.readUInt32LE(at) !== F16 || end > state.length) throw unknownLayout();
    if (isValues) {
      state.writeUInt32LE(byDimension ? 2 * width : 2, at + 4);
      state.writeUInt32LE(byDimension ? 0 : width, at + 8);
      const matrix = new Uint16Array(state.buffer, state.byteOffset + at + LAYER_HEADER_BYTES, width * cells);
      transpose(matrix, byDimension ? width : cells);
      await setImmediate();
    }
    at = end;
  }
  if (at !== state.length) throw unknownLayout();
  state.writeUInt32LE(1 - byDimension, flag);
}

function afterTokens(state: Buffer): number {
  return 12 + 4 * state.readUInt32LE(8);
}

function transpose(matrix: Uint16Array, rows: number): void {
  const [source, columns] = [matrix.slice(), matrix.length / rows];
  for (let first = 0; first < rows; first += BAND) {
    const last = Math.min(first + BAND, rows);
    for (let column = 0; column < columns; column++)
      for (let row = first; row < last; row++) matrix[column * rows + row] = source[row * columns + column];
  }
}

function unknownLayout(): RangeError {
  return new RangeError("The state is not that of a plain KV cache in F16.");
}
