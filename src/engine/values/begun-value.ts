import type { Slot } from "../../constrainer/syntax/json/slot.ts";
import { Dfa } from "../../patterns/dfa.ts";
import type { ValuePlace } from "../decode/decoding.ts";
import type { Document } from "../script/script.ts";
import type { Thread } from "../script/threads.ts";
import { readContainer } from "./container.ts";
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

  takes(...types: Parameters<Slot["shapes"]>[0][]): boolean {
    return types.some((type) => this.slot.shapes(type).length > 0);
  }

  /** The brace that opens all of the arguments or the answer is markup. Any other value's start is the model's. */
  get isChoice(): boolean {
    return this.slot.depth > 0 || this.takes("strings", "numbers", "constants", "arrays");
  }

  /** Whether the model's next token can still change a scalar. */
  get isOpen(): boolean {
    return this.written === "" ? this.isChoice : this.read()?.isWhole === false;
  }

  /** The place in `written` from which another spelling may still replace it. Free text keeps what it has. */
  get changeableFrom(): number | undefined {
    const scalar = this.written.length <= MAX_HELD_BYTES ? this.read() : undefined;
    if (scalar?.isWhole) return undefined;
    if (scalar && (scalar.kind === "bare" || !this.takesFreeText)) return 0;
    return scalar?.firstClose ?? callCloseIn(this, this.written);
  }

  /** Whether nothing is written but for markup that names the value's type. */
  get isEmpty(): boolean {
    const scalar = this.written === "" ? undefined : this.read();
    return this.written === "" || (scalar?.kind === "raw" && scalar.text === "");
  }

  /** The list or object that the model opens with `more`. Between tags, it ends with the closing one. */
  readAsContainer(more: string, isOver: boolean): Scalar | undefined {
    const inner = readContainer(more, isOver);
    const tagged = inner?.isWhole ? this.read(`0${more.slice(inner.length)}`, isOver) : undefined;
    if (!inner || tagged?.kind !== "raw") return inner;
    return { ...inner, isWhole: tagged.isWhole, length: inner.length - 1 + tagged.length };
  }

  /** The scalar, if the model goes on with `more`. Undefined for an array or an object. */
  read(more = "", isOver = false): Scalar | undefined {
    return readScalar(this, this.written + more, isOver);
  }
}
