// Another syntax is read by translating it into JSON, piece by piece, for the JSON states to judge. So the
// schema's logic exists once, and a syntax decides only how a value is spelt.

import { preferred } from "../grammar.ts";
import { advance, type Milestone, State, utf8 } from "../state.ts";
import type { Vocabulary } from "../vocabulary.ts";
import type { Slot } from "./json/slot.ts";

/** JSON text as a linked list, so that the readings of an ambiguous value share what came before it. */
export interface JsonText {
  readonly before: JsonText | undefined;
  readonly piece: string;
  readonly length: number;
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The JSON that the text so far stands for, and the state that it leads to. */
export class Translation {
  constructor(
    readonly state: State,
    readonly text: JsonText = { before: undefined, piece: "", length: 0 },
  ) {}

  /** Undefined where the schema refuses the piece. */
  write(piece: string): Translation | undefined {
    const isOneByte = piece.length === 1 && piece < "\x80";
    const state = isOneByte ? this.state.step(piece.charCodeAt(0)) : advance(this.state, utf8(piece));
    return state && this.extend(state, piece);
  }

  /** For a piece that is known to lead to `state`. */
  extend(state: State, piece: string): Translation {
    return new Translation(state, { before: this.text, piece, length: this.text.length + piece.length });
  }

  /** The JSON that leads closer to an end. */
  towardEnd(): string {
    return decoder.decode(this.state.towardEnd());
  }
}

/** The state after a value, given the JSON that includes it. */
export type Continuation = (json: Translation) => State;

/** The end of a translated text. */
export class Translated extends State {
  constructor(readonly json: Translation) {
    super();
  }

  override get canEnd(): boolean {
    return true;
  }

  step(): undefined {
    return undefined;
  }

  towardEnd(): Uint8Array {
    return new Uint8Array();
  }

  override fillMask(): void {}
}

export const finish: Continuation = (json) => new Translated(json);

/** The whole translation, where the text may end at `state`. The first of several readings wins. */
export function finished(state: State): Translation | undefined {
  return state.readings().find((reading) => reading instanceof Translated)?.json;
}

/** The JSON that every reading agrees on, or undefined inside a delimiter or a character. */
export function agreed(state: State): JsonText | undefined {
  const texts = state.readings().map((reading) => (reading as { json?: Translation }).json?.text);
  return texts.reduce((left, right) => {
    while (left && right && left !== right) {
      if (left.length >= right.length) left = left.before;
      else right = right.before;
    }
    return left && right;
  });
}

/**
 * One branch of a `Fork`: the characters that its JSON can begin with, and its state if the schema allows it.
 */
export type Alternative = readonly [initials: string, state: State | undefined];

/**
 * A choice between alternatives, such as a value's types. `towardEnd` takes the one that the JSON state would
 * take.
 */
export class Fork extends State {
  private allowed: { readonly alternatives: readonly Alternative[]; readonly any: State } | undefined;

  /** @param listAlternatives At least one of them must be allowed. */
  constructor(
    readonly json: Translation,
    private readonly listAlternatives: () => readonly Alternative[],
  ) {
    super();
  }

  override get canEnd(): boolean {
    return this.open().any.canEnd;
  }

  step(byte: number): State | undefined {
    return this.open().any.step(byte);
  }

  towardEnd(): Uint8Array {
    const { alternatives, any } = this.open();
    const [initial] = this.json.towardEnd();
    return (alternatives.find(([initials]) => initials.includes(initial))?.[1] ?? any).towardEnd();
  }

  override fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    this.open().any.fillMask(vocabulary, mask);
  }

  override get milestone(): Milestone | undefined {
    return this.json.state.milestone;
  }

  override get nextSlot(): Slot | undefined {
    return this.json.state.nextSlot;
  }

  override isRespelling(byte: number): boolean {
    return this.open().any.isRespelling(byte);
  }

  override readings(): readonly State[] {
    return this.canEnd ? [this, ...this.open().any.readings()] : [this];
  }

  private open(): NonNullable<Fork["allowed"]> {
    if (!this.allowed) {
      const alternatives = this.listAlternatives().filter(([, state]) => state !== undefined);
      this.allowed = { alternatives, any: preferred(alternatives.map(([, state]) => state as State)) };
    }
    return this.allowed;
  }
}

/** The alternative that writes `piece` as JSON. `spell` reads its text in the other syntax. */
export function alternative(json: Translation, piece: string, spell: Continuation): Alternative {
  const next = json.write(piece);
  return [piece[0], next && spell(next)];
}
