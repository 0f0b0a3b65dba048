import type { State } from "../state.ts";
import { CharacterState } from "./character-state.ts";

export interface FreeTextOptions {
  readonly stops?: readonly string[] | undefined;
  /** The state after the stop string of this index. Without it, the text just goes on. */
  readonly afterStop?: ((index: number) => State) | undefined;
}

class FreeText extends CharacterState {
  readonly quoted = false;

  constructor(
    private readonly stops: readonly string[],
    private readonly afterStop: FreeTextOptions["afterStop"],
    /** The longest end of the text so far that begins a stop string. */
    private readonly tail: string,
  ) {
    super();
  }

  override get canEnd(): boolean {
    return true;
  }

  take(codePoint: number): State {
    if (this.afterStop === undefined) return this;
    let tail = this.tail + String.fromCodePoint(codePoint);
    const completed = this.stops.findIndex((stop) => stop !== "" && tail.endsWith(stop));
    if (completed >= 0) return this.afterStop(completed);
    while (tail !== "" && !this.stops.some((stop) => stop.startsWith(tail))) tail = tail.slice(1);
    return tail === this.tail ? this : new FreeText(this.stops, this.afterStop, tail);
  }

  firstIn(first: number): number {
    return first;
  }

  towardEnd(): Uint8Array {
    return new Uint8Array();
  }
}

/** Any well-formed UTF-8. It can end between any two characters. */
export function freeText({ stops = [], afterStop }: FreeTextOptions = {}): State {
  return new FreeText(stops, afterStop, "");
}
