import type { Slot } from "../../constrainer/syntax/json/slot.ts";
import { Dfa } from "../../patterns/dfa.ts";
import type { ValuePlace } from "../decode/decoding.ts";
import type { Document } from "../script/script.ts";
import type { Thread } from "../script/threads.ts";
import { binaryOf, callCloseIn, readScalar, type Scalar } from "./scalar.ts";

/** A longer string is streamed as it is written, whatever its rules. */
const MAX_HELD_BYTES = 256;

/** A value of a document, and all that has been written since it began. */
export class BegunValue implements ValuePlace {
  constructor(
    /** The threads at the value's first byte, and the offset of that. */
    readonly before: readonly Thread[],
    readonly start: number,
    readonly slot: Slot,
    readonly document: Document,
    /** One character for each byte. */
    readonly written = "",
  ) {}

  get path(): readonly string[] {
    return this.slot.path;
  }

  lengthIn(bytes: readonly number[]): number {
    return readScalar(this, binaryOf(bytes), true)?.length ?? 0;
  }

  after(byte: number): BegunValue {
    return new BegunValue(
      this.before,
      this.start,
      this.slot,
      this.document,
      this.written + String.fromCharCode(byte),
    );
  }

  /** Whether it may be a string that has no rule but for its length. */
  get takesFreeText(): boolean {
    return this.slot
      .shapes("strings")
      .some((shape) => "dfa" in shape && shape.dfa === Dfa.ANY && !("source" in shape));
  }

  get takesQuotation(): boolean {
    return this.slot.shapes("strings").some((shape) => "source" in shape);
  }

  /** Where only an object is due, its opening brace changes nothing that the model meant. */
  get mayBeNoObject(): boolean {
    return (["strings", "numbers", "constants", "arrays"] as const).some(
      (type) => this.slot.shapes(type).length > 0,
    );
  }

  /** Whether the model's next token can still change a scalar. */
  get isOpen(): boolean {
    return this.written === "" ? this.mayBeNoObject : this.read()?.isWhole === false;
  }

  /** The place in `written` from which another spelling may still replace it. Free text keeps what it has. */
  get changeableFrom(): number | undefined {
    const scalar = this.written.length <= MAX_HELD_BYTES ? this.read() : undefined;
    if (scalar?.isWhole) return undefined;
    if (scalar && (scalar.kind === "bare" || !this.takesFreeText)) return 0;
    return scalar?.firstClose ?? callCloseIn(this, this.written);
  }

  /** The scalar, if the model goes on with `more`. Undefined for an array or an object. */
  read(more = "", isOver = false): Scalar | undefined {
    return readScalar(this, this.written + more, isOver);
  }
}
