import { cheapest, endingOf, State, utf8 } from "./state.ts";
import type { Vocabulary } from "./vocabulary.ts";

class End extends State {
  override get canEnd(): boolean {
    return true;
  }

  step(): undefined {
    return undefined;
  }

  towardEnd(): Uint8Array {
    return new Uint8Array();
  }

  override skipTo(): number {
    return 256;
  }

  override fillMask(): void {}
}

/** The text is complete, and nothing may follow. */
export const END: State = new End();

class Literal extends State {
  private rest: State | undefined;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly offset: number,
    private readonly next: () => State,
  ) {
    super();
  }

  step(byte: number): State | undefined {
    if (byte !== this.bytes[this.offset]) return undefined;
    this.rest ??= literalBytes(this.bytes, this.next, this.offset + 1);
    return this.rest;
  }

  override skipTo(byte: number): number {
    return byte <= this.bytes[this.offset] ? this.bytes[this.offset] : 256;
  }

  towardEnd(): Uint8Array {
    return this.bytes.subarray(this.offset);
  }
}

/** The bytes from `offset` on, and then a state that is built only once it is reached. */
export function literalBytes(bytes: Uint8Array, next: () => State, offset = 0): State {
  return offset < bytes.length ? new Literal(bytes, offset, next) : next();
}

/** Exactly this text, and then `next`. */
export function literal(text: string, next: State): State {
  return literalBytes(utf8(text), () => next);
}

class Either extends State {
  constructor(protected readonly states: readonly State[]) {
    super();
  }

  override get canEnd(): boolean {
    return this.states.some((state) => state.canEnd);
  }

  step(byte: number): State | undefined {
    let survivors: State[] | undefined;
    for (const state of this.states) {
      const next = state.step(byte);
      if (next === undefined) continue;
      survivors ??= [];
      survivors.push(next);
    }
    return survivors && this.among(survivors);
  }

  override skipTo(byte: number): number {
    return this.states.reduce((first, state) => Math.min(first, state.skipTo(byte)), 256);
  }

  protected among(survivors: readonly State[]): State {
    return either(survivors);
  }

  towardEnd(): Uint8Array {
    let shortest = Infinity;
    const endings = this.states.map((state) => {
      const ending = endingOf(state, shortest);
      shortest = Math.min(shortest, ending.length);
      return ending;
    });
    return cheapest(endings, (ending) => ending.length);
  }

  override fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    const part = vocabulary.emptyMask();
    for (const state of this.states) {
      state.fillMask(vocabulary, part.fill(0));
      for (let word = 0; word < mask.length; word++) mask[word] |= part[word];
    }
  }

  override isRespelling(byte: number): boolean {
    return this.states.every((state) => state.isRespelling(byte) || state.step(byte) === undefined);
  }

  override readings(): readonly State[] {
    return this.states.flatMap((state) => state.readings());
  }
}

/** The union of the states. There must be at least one. */
export function either(states: readonly State[]): State {
  return states.length === 1 ? states[0] : new Either(states);
}

class Preferred extends Either {
  protected override among(survivors: readonly State[]): State {
    return preferred(survivors);
  }

  override towardEnd(): Uint8Array {
    return this.states[0].towardEnd();
  }
}

/**
 * Like `either`, but `towardEnd` follows the first state and not the shortest. Comparing whole endings at
 * each of many choices in a row would take exponential time.
 */
export function preferred(states: readonly State[]): State {
  return states.length === 1 ? states[0] : new Preferred(states);
}

class Unusual extends Preferred {
  protected override among(survivors: readonly State[]): State {
    return new Unusual(survivors);
  }

  override isRespelling(): boolean {
    return true;
  }
}

/** The states, as spellings that the model may pick and that jump-forward never writes. */
export function unusual(states: readonly State[]): State {
  return new Unusual(states);
}

/** One of the texts, and then the state for its index. A text may be a prefix of another. */
export function choice(texts: readonly string[], next: (index: number) => State): State {
  return either(texts.map((text, index) => literalBytes(utf8(text), () => next(index))));
}
