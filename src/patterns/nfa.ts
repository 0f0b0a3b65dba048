import { MAX_PATTERN_STATES } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { type Budget, limitError } from "./budget.ts";
import { type CharSet, EVERYTHING } from "./char-set.ts";
import { PatternLimitError } from "./errors.ts";
import { chars, type Expression, type Look, type Repeat, star } from "./expression.ts";

export type NfaNode =
  | { readonly kind: "matched" | "matched-behind" }
  /**
   * A counted repeat is unrolled into copies, and a family is the same node in each optional copy. A member
   * with a higher index has more iterations left, so it matches everything that the lower ones match.
   */
  | { readonly kind: "chars"; readonly set: number; readonly next: number; readonly families: number[] }
  | { readonly kind: "fork"; readonly options: number[] }
  | { readonly kind: "start"; readonly next: number }
  /** `body` is a node for "ahead", and an index into `lookbehinds` for "behind". */
  | {
      readonly kind: "ahead" | "behind";
      readonly body: number;
      readonly negated: boolean;
      readonly next: number;
    };

/** Where the pattern and its lookaheads end. Any text may follow. */
export const MATCHED = 0;
/** Where lookbehinds end. It counts only at the position where it is reached. */
export const MATCHED_BEHIND = 1;

const ANY_CHAR = chars(EVERYTHING);
const AT_END: Look = { kind: "look", body: ANY_CHAR, behind: false, negated: true };

/** A Thompson NFA that searches for the pattern, with lookarounds as conditions on its epsilon edges. */
export class Nfa {
  readonly nodes: NfaNode[] = [{ kind: "matched" }, { kind: "matched-behind" }];
  readonly sets: CharSet[] = [];
  /** The entry of a search for each lookbehind's body, inner ones before those that contain them. */
  readonly lookbehinds: number[] = [];
  readonly entry: number;
  private familyCount = 0;
  private readonly setsByContent = new Map<string, number>();
  private readonly setsByIdentity = new Map<CharSet, number>();
  private readonly lookaheadBodies = new Map<Expression | CharSet, number>();
  private readonly lookbehindBodies = new Map<Expression | CharSet, number>();

  constructor(
    expression: Expression,
    private readonly budget: Budget,
  ) {
    this.entry = this.search(expression, MATCHED);
  }

  private search(expression: Expression, next: number): number {
    const entry = this.build(expression, next);
    return isAnchored(expression) ? entry : this.build(star(ANY_CHAR), entry);
  }

  /** Returns the node that matches `expression` and goes on to `next`. */
  private build(expression: Expression, next: number): number {
    this.budget.spend(1);
    switch (expression.kind) {
      case "chars":
        return this.add({ kind: "chars", set: this.indexOf(expression.set), next, families: [] });
      case "sequence":
        return expression.items.reduceRight((rest, item) => this.build(item, rest), next);
      case "choice":
        return this.add({
          kind: "fork",
          options: expression.options.map((option) => this.build(option, next)),
        });
      case "repeat":
        return this.repeat(expression, next);
      case "start":
        return this.add({ kind: "start", next });
      case "end":
        return this.look(AT_END, next);
      case "look":
        return this.look(expression, next);
      case "capture":
      case "backreference":
        throw new PatternLimitError("the pattern has a backreference, which no finite automaton can follow");
    }
  }

  private repeat({ body, min, max }: Repeat, next: number): number {
    let entry = next;
    let required = min;
    if (max === Infinity) {
      const options = [next];
      const loop = this.add({ kind: "fork", options });
      options.push(this.build(body, loop));
      // The loop's body doubles as the last required copy.
      entry = min > 0 ? options[1] : loop;
      required--;
    } else {
      entry = this.optionalCopies(body, max - min, next);
    }
    for (let count = 0; count < required; count++) entry = this.build(body, entry);
    return entry;
  }

  private optionalCopies(body: Expression, count: number, next: number): number {
    let entry = next;
    let copySize = 0;
    let firstFamily = 0;
    for (let copy = 0; copy < count; copy++) {
      const first = this.nodes.length;
      entry = this.add({ kind: "fork", options: [next, this.build(body, entry)] });
      // Copies are laid out alike, except that the first may also hold the bodies of lookarounds.
      if (this.nodes.length - first !== copySize) {
        copySize = this.nodes.length - first;
        firstFamily = this.familyCount;
        this.familyCount += copySize;
      }
      countWork(copySize);
      for (let offset = 0; count > 1 && offset < copySize; offset++) {
        const node = this.nodes[first + offset];
        if (node.kind === "chars") node.families.push(firstFamily + offset);
      }
    }
    return entry;
  }

  private look({ body, behind, negated }: Look, next: number): number {
    const bodies = behind ? this.lookbehindBodies : this.lookaheadBodies;
    // Keying by set lets every \b share one lookbehind.
    const key = body.kind === "chars" ? body.set : body;
    let built = bodies.get(key);
    if (built === undefined) {
      built = behind
        ? this.lookbehinds.push(this.search(body, MATCHED_BEHIND)) - 1
        : this.build(body, MATCHED);
      bodies.set(key, built);
    }
    return this.add({ kind: behind ? "behind" : "ahead", body: built, negated, next });
  }

  private indexOf(set: CharSet): number {
    let index = this.setsByIdentity.get(set);
    if (index === undefined) {
      this.budget.spend(set.length);
      const content = set.join();
      index = this.setsByContent.get(content) ?? this.sets.push(set) - 1;
      this.setsByContent.set(content, index);
      this.setsByIdentity.set(set, index);
    }
    return index;
  }

  private add(node: NfaNode): number {
    countWork(4);
    if (this.nodes.length === MAX_PATTERN_STATES) throw limitError(MAX_PATTERN_STATES, "automaton states");
    return this.nodes.push(node) - 1;
  }
}

function isAnchored(expression: Expression): boolean {
  if (expression.kind === "sequence") return expression.items.some(isAnchored);
  if (expression.kind === "choice") return expression.options.every(isAnchored);
  return expression.kind === "start";
}
