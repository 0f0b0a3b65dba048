import { listColumns } from "../../batch/input/prompt-template.ts";
import { asText } from "../../jobs/table/cells.ts";
import { foldName } from "../../jobs/table/table.ts";
import { EvalSetError } from "../errors.ts";

export interface AnswerColumns {
  /** For each name, its column, if it has one. */
  readonly indexes: readonly (number | undefined)[];
  /** Where the table is an output of `batch`, its column `error`. */
  readonly error: number | undefined;
}

/** What `batch` adds after the fields. */
const OUTCOMES = ["confidence", "error"];

/**
 * Finds the columns of the answer. `batch` numbers a heading that is taken, as in `status_2`, so of such columns the
 * last are its own.
 * @param asked The names of the columns that make the request.
 */
export function answerColumns(
  headings: readonly string[],
  names: readonly string[],
  asked: readonly string[],
): AnswerColumns {
  const folded = headings.map(foldName);
  const [wanted, taken] = [names.map(foldName), asked.map(foldName)];
  const unclaimed = new Map([...wanted, ...OUTCOMES].map((name) => [name, columnsFor(name)]));

  function columnsFor(name: string): number[] {
    const found: number[] = [];
    for (let number = 1; ; number++) {
      const heading = number === 1 ? name : `${name}_${number}`;
      const at = [...folded.keys()].filter((index) => [heading, asText(heading)].includes(folded[index]));
      if (at.length === 0 && number > 1) return found;
      if (taken.includes(heading) || (number > 1 && wanted.includes(heading))) continue;
      if (at.length > 1) {
        const numbers = at.map((index) => index + 1).join(" and ");
        throw new EvalSetError(`"${heading}" is the heading of columns ${numbers}. Rename all but one.`);
      }
      found.push(...at);
    }
  }

  const isSpare = (name: string): boolean =>
    (unclaimed.get(name)?.length ?? 0) > wanted.filter((each) => each === name).length;
  const [, error] = OUTCOMES.every(isSpare) ? OUTCOMES.map((name) => unclaimed.get(name)?.pop()) : [];
  const indexes = wanted
    .toReversed()
    .map((name) => unclaimed.get(name)?.pop())
    .reverse();
  if (names.length > 0 && indexes.every((index) => index === undefined)) {
    const listed = names.map((name) => JSON.stringify(name)).join(", ");
    throw new EvalSetError(
      `No column holds the answer, which has the fields ${listed}. ${listColumns(headings)}`,
    );
  }
  return { indexes, error };
}
