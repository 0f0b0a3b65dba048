import { literalBytes } from "../../grammar.ts";
import { type Example, sizeOf, type Values } from "../../plans/values.ts";
import type { Constant } from "../../shapes/shapes.ts";
import { cheapest, type Milestone, State, utf8 } from "../../state.ts";
import { QUOTE } from "../../text/characters.ts";
import { openArray } from "./array-state.ts";
import { startNumber } from "./number-state.ts";
import { openObject } from "./object-state.ts";
import type { Branch, Slot } from "./slot.ts";
import { openString } from "./string-state.ts";

const CONSTANTS = new Map([null, true, false].map((value) => [String(value).charCodeAt(0), value]));

/** Before a value. Its first byte tells its type. */
export class ValueState extends State {
  private readonly started = new Map<number, State | undefined>();
  private number: State | undefined;

  constructor(private readonly slot: Slot) {
    super();
  }

  override get nextSlot(): Slot {
    return this.slot;
  }

  step(byte: number): State | undefined {
    if (byte === 0x2d || (byte >= 0x30 && byte <= 0x39)) {
      this.number ??= startNumber(this.slot, this.branches("numbers"));
      return this.number.step(byte);
    }
    if (byte !== QUOTE && byte !== 0x5b && byte !== 0x7b && byte !== 0x6e && byte !== 0x74 && byte !== 0x66)
      return undefined;
    if (!this.started.has(byte)) this.started.set(byte, this.start(byte));
    return this.started.get(byte);
  }

  override get milestone(): Milestone | undefined {
    return this.slot.milestone;
  }

  towardEnd(): Uint8Array {
    const { slot } = this;
    const { oracle } = slot.document;
    const term = cheapest(slot.terms, (each) => sizeOf(each, oracle) + slot.costAfter(each));
    return utf8((oracle.valuesOf(term).example as Example).opening);
  }

  private start(byte: number): State | undefined {
    if (byte === QUOTE) return openString(this.slot, this.branches("strings"));
    if (byte === 0x5b) return openArray(this.slot, this.branches("arrays"));
    if (byte === 0x7b) return openObject(this.slot, this.branches("objects"));
    const constant = CONSTANTS.get(byte) as Constant;
    const met = this.branches("constants").flatMap(({ owner, reader }) => (reader === constant ? owner : []));
    if (met.length === 0) return undefined;
    return literalBytes(utf8(String(constant)), () => this.slot.fill(met, constant), 1);
  }

  private branches<Type extends Exclude<keyof Values, "example">>(
    type: Type,
  ): Branch<Values[Type][number]>[] {
    const branches: Branch<Values[Type][number]>[] = [];
    for (const owner of this.slot.terms) {
      for (const reader of this.slot.document.oracle.valuesOf(owner)[type]) branches.push({ owner, reader });
    }
    return branches;
  }
}
