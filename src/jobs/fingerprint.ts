import { createHash } from "node:crypto";
import { InputFileError } from "../core/errors.ts";

/** A line or a table's row, with its content as one text. */
export interface Entry {
  readonly number: number;
  readonly content: string;
}

/** A digest of all entries, and a checksum for each, so that a row which is edited during the run is never answered. */
export class Fingerprint {
  private readonly hash = createHash("sha256");
  private readonly checksums: number[] = [];

  constructor(private readonly unit: "line" | "row") {}

  get count(): number {
    return this.checksums.length;
  }

  get digest(): string {
    return this.hash.copy().digest("hex");
  }

  add(entry: Entry): void {
    this.hash.update(textOf(entry));
    this.checksums.push(checksumOf(entry));
  }

  /** Passes on the items of a later reading, as long as they are those that were added. */
  async *unchanged<Item>(
    items: AsyncIterable<Item> | Iterable<Item>,
    entryOf: (item: Item) => Entry,
  ): AsyncGenerator<Item> {
    let count = 0;
    for await (const item of items) {
      const entry = entryOf(item);
      if (checksumOf(entry) !== this.checksums[count++]) throw changed(`at ${this.unit} ${entry.number}`);
      yield item;
    }
    if (count < this.count) throw changed("at its end");
  }
}

function textOf({ number, content }: Entry): string {
  return `${number} ${content}\n`;
}

function checksumOf(entry: Entry): number {
  return createHash("sha256").update(textOf(entry)).digest().readInt32LE();
}

function changed(where: string): InputFileError {
  return new InputFileError(`The input changed while the batch was running, ${where}. Restore it to resume.`);
}
