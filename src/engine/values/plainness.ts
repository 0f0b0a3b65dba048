// The line between a value that the model plainly meant, and babble or a wording of its own.

import type { BegunValue } from "./begun-value.ts";
import type { Mentions } from "./mentions.ts";
import { numbersMeant } from "./numbers.ts";
import type { Wish } from "./probe.ts";

/** How sure the model must be. The conversation vouches for a value that it holds. */
const SURE = { alone: 0.5, mentioned: 0.2, eachToken: 0.9 };

const SHORTEST_COPY = 3;

/** What follows the refused token does not count: doubt about the cents of 1499 is no doubt that it is not 149. */
export function isPlain({ scalar, tokens, begun }: Wish, value: BegunValue, mentions: Mentions): boolean {
  const { text, isWhole, holdsDelimiter } = scalar;
  // A small model may garble the rest of a name that it was copying where the mask stopped it.
  const isCopy = (copied: string): boolean =>
    copied.length >= SHORTEST_COPY &&
    copied.length > text.length / 2 &&
    text.startsWith(copied) &&
    mentions.has(copied, true);
  const isSure = isAtLeast(begun.factors, SURE.alone);
  if (isSure && tokens.length > 0 && (isCopy(begun.text.trimEnd()) || isCopy(text))) return true;

  const isMentioned = mentions.has(text) || mentions.numeralsFor(text).length > 0;
  if (isWhole && isMentioned) return isAtLeast(begun.factors, SURE.mentioned);
  // Dates, times and codes are numbers in all but their type.
  const isCode = /\d/.test(text) && !value.takesFreeText && !value.takesQuotation;
  return isSure && (holdsDelimiter === true || (isWhole && (isCode || numbersMeant(text).length > 0)));
}

export function isBabble({ scalar, factors }: Wish): boolean {
  return !scalar.isWhole && !isAtLeast(factors, SURE.mentioned);
}

/** A long value is unlikely as a whole, however sure the model is of each token. */
function isAtLeast(factors: readonly number[], least: number): boolean {
  const probability = factors.reduce((product, each) => product * each, 1);
  return probability >= least || factors.every((each) => each >= SURE.eachToken);
}
