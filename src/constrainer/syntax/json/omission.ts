// A model often writes `null` for an argument that it has no value for. Refusing that would make it invent
// one. So an optional member may be written as `null`, and the text's reader then leaves the member out.

import { literalBytes } from "../../grammar.ts";
import { State, utf8 } from "../../state.ts";
import type { Slot } from "./slot.ts";

const NULL = utf8("null");

/** Just after a `null` that the schema does not allow. `rest` goes on as if the member were not there. */
export class AfterOmission extends State {
  constructor(private readonly rest: State) {
    super();
  }

  step(byte: number): State | undefined {
    return this.rest.step(byte);
  }

  towardEnd(): Uint8Array {
    return this.rest.towardEnd();
  }
}

/** Before the value of a member that the object can do without. */
export class OmittableValue extends State {
  constructor(
    private readonly value: State,
    private readonly withoutMember: () => State,
  ) {
    super();
  }

  step(byte: number): State | undefined {
    const next = this.value.step(byte);
    if (next !== undefined || byte !== NULL[0]) return next;
    return literalBytes(NULL, () => new AfterOmission(this.withoutMember()), 1);
  }

  override get nextSlot(): Slot | undefined {
    return this.value.nextSlot;
  }

  towardEnd(): Uint8Array {
    return this.value.towardEnd();
  }
}
