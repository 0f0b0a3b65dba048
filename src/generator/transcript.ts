import type { Delta } from "./results.ts";
import type { BytesPart } from "./script.ts";
import type { Draft } from "./writer.ts";

export interface TranscriptOptions {
  readonly emit: (delta: Delta) => void;
  readonly idOf: (index: number) => string;
  /** Whether a part may yet be written again, and so must not be shown. */
  readonly isHeld: (part: BytesPart) => boolean;
}

/** Turns a growing draft into deltas. It stops for good at the first part that is held back. */
export class Transcript {
  /** How many calls have been announced. */
  calls = 0;
  private offset = 0;
  // It keeps a split character until its last byte arrives. Parts end between characters.
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  constructor(private readonly options: TranscriptOptions) {}

  readonly update = ({ cursor, bytes }: Draft): void => {
    const { emit, idOf, isHeld } = this.options;
    for (const { part, start, end } of cursor.settled()) {
      if (end <= this.offset || end === start || part.kind !== "bytes") continue;
      if (isHeld(part)) return;
      if (part.role === "arguments" && start >= this.offset) {
        const index = this.calls++;
        emit({ type: "call", index, id: idOf(index), name: String(part.name) });
      }
      const added = Uint8Array.from(bytes.slice(Math.max(start, this.offset), end));
      const delta = this.decoder.decode(added, { stream: true });
      this.offset = end;
      if (delta === "" || part.role === "markup" || part.role === "name") continue;
      if (part.role === "arguments") emit({ type: "arguments", index: this.calls - 1, delta });
      else emit({ type: part.role === "reasoning" ? "reasoning" : "text", delta });
    }
  };
}
