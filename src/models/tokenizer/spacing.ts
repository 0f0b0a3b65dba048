import type { Vocabulary } from "../../constrainer/vocabulary.ts";
import type { Spacing } from "../model.ts";

/** How a tokenizer changes the whitespace at the edges of a prompt's text. */
export interface SpacingRules {
  /** Which texts get SentencePiece's leading space: the prompt's first, or also each after a control token. */
  readonly prefix: "never" | "first" | "always";
  /** Whether a text that has a leading space gets another. */
  readonly doublesSpace: boolean;
  /** Whether a token takes the whitespace before it (`lstrip`) or after it (`rstrip`). */
  strips(token: number): { readonly lstrip?: boolean; readonly rstrip?: boolean } | undefined;
}

const LEADING_SPACE = /^[\t-\r ]+/;
/** The lookbehind keeps a long run of spaces from being read again at each of them. */
const TRAILING_SPACE = /(?<![\t-\r ])[\t-\r ]+$/;

export function spacingOf(vocabulary: Vocabulary, { prefix, doublesSpace, strips }: SpacingRules): Spacing {
  return (text, before, after) => {
    let kept = text;
    if (before !== undefined && strips(before)?.rstrip) kept = kept.replace(LEADING_SPACE, "");
    if (after !== undefined && strips(after)?.lstrip) kept = kept.replace(TRAILING_SPACE, "");
    const opens =
      before === undefined ? prefix !== "never" : prefix === "always" && !vocabulary.bytes(before);
    return opens && kept !== "" && (doublesSpace || !kept.startsWith(" ")) ? ` ${kept}` : kept;
  };
}
