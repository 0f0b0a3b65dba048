/**
 * node-llama-cpp reads zeros past the end of a file, so a damaged count in a header keeps it reading until memory
 * runs out. This walks the header first, and skips over every value.
 */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** "GGUF", as a little-endian integer. */
const MAGIC = 0x46554747;
const STRING = 8;
const ARRAY = 9;
/** The bytes of a value, by GGUF's number for its type. */
const WIDTHS = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const WINDOW_BYTES = 2 ** 16;
const DAMAGED = "it is cut short or damaged. Download it again.";

/** Throws unless the file starts with a GGUF header that ends within it. The message continues a sentence. */
export function checkGgufBounds(path: string): void {
  const file = openSync(path, "r");
  try {
    skipHeader(new Reader(file));
  } finally {
    closeSync(file);
  }
}

function skipHeader(reader: Reader): void {
  if (reader.uint32() !== MAGIC) throw new Error("it is no GGUF file.");
  if (reader.uint32() < 2) throw new Error("it is in a version of GGUF that llama.cpp no longer reads.");
  const tensors = reader.uint64();
  const entries = reader.uint64();
  if (entries === 0) throw new Error(DAMAGED);
  for (let entry = 0; entry < entries; entry++) {
    skipValues(reader, STRING);
    skipValues(reader, reader.uint32());
  }
  for (let tensor = 0; tensor < tensors; tensor++) {
    skipValues(reader, STRING);
    // Its dimensions, its type and its offset.
    reader.skip(8 * reader.uint32() + 4 + 8);
  }
}

function skipValues(reader: Reader, type: number, count = 1): void {
  const width = WIDTHS[type];
  if (width !== undefined) reader.skip(width * count);
  else if (type === STRING) for (let i = 0; i < count; i++) reader.skip(reader.uint64());
  else if (type === ARRAY)
    for (let i = 0; i < count; i++) skipValues(reader, reader.uint32(), reader.uint64());
  else throw new Error(DAMAGED);
}

/** Moves forward through a file, and throws at its end. */
class Reader {
  private readonly size: number;
  private readonly window = Buffer.alloc(WINDOW_BYTES);
  private windowStart = -WINDOW_BYTES;
  private position = 0;

  constructor(private readonly file: number) {
    this.size = fstatSync(file).size;
  }

  skip(bytes: number): void {
    this.position += bytes;
    if (this.position > this.size) throw new Error(DAMAGED);
  }

  uint32(): number {
    const start = this.position;
    this.skip(4);
    if (this.position > this.windowStart + WINDOW_BYTES) {
      readSync(this.file, this.window, { position: start });
      this.windowStart = start;
    }
    return this.window.readUInt32LE(start - this.windowStart);
  }

  /** Rounded past 2^53, where any length is too long. */
  uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }
}
