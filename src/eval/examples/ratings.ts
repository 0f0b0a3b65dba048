import { shorten } from "../../core/shorten.ts";
import { asText } from "../../programs/text/messages.ts";

const PRAISE = /^(true|yes|good|great|right|correct|ok|helpful|(thumbs.?)?up|like|positive|\+1|👍)$/iu;
const SCALES = [1, 5, 10, 100];
const GOOD_SHARE = 0.8;
const RATINGS_LISTED = 10;

/**
 * Tells a good rating from any other. A rating is any JSON value, so a note says how those of a store were taken.
 * @param named The good ones, as text. Default: words of praise, and the top fifth of the scale that the numbers fit.
 */
export function judgeRatings(
  ratings: readonly unknown[],
  named: readonly string[] | undefined,
  note: (text: string) => void,
): (rating: unknown) => boolean {
  const distinct = [...new Set(ratings.flatMap((rating) => (rating === null ? "" : asText(rating)) || []))];
  const highest = Math.max(...distinct.map(Number).filter(Number.isFinite));
  const least = GOOD_SHARE * (SCALES.find((top) => highest <= top) ?? highest);
  const isGood = (rating: unknown): boolean => {
    const text = asText(rating);
    return named ? named.includes(text) : PRAISE.test(text) || Number(text) >= least;
  };
  const listed = (texts: readonly string[]): string =>
    texts
      .slice(0, RATINGS_LISTED)
      .map((text) => shorten(text, 40))
      .join(", ") + (texts.length > RATINGS_LISTED ? ", …" : "") || "none";
  if (distinct.length > 0) {
    const [good, others] = [distinct.filter(isGood), distinct.filter((text) => !isGood(text))];
    note(`Good ratings: ${listed(good)}. Others: ${listed(others)}. Name the good ones with --good-rating.`);
  }
  return isGood;
}
