import { MAX_ROW_BYTES } from "../../core/limits.ts";
import { foldName, isBlank, type TableRow } from "./table.ts";

/** The header must be among this many rows that are not empty. */
const SAMPLE_ROWS = 100;

export interface FoundHeader {
  readonly header: TableRow;
  /** How many of the wanted names it has. */
  readonly matches: number;
  readonly notes: readonly string[];
}

/** Adds the first rows to `sample`, where they stay if the reading fails. Of very long rows it takes fewer. */
export async function takeSample(
  rows: AsyncIterable<TableRow>,
  sample: TableRow[] = [],
): Promise<TableRow[]> {
  let size = 0;
  for await (const row of rows) {
    for (const cell of row.cells) size += cell.length + 1;
    if (sample.push(row) === SAMPLE_ROWS || size > MAX_ROW_BYTES) break;
  }
  return sample;
}

const filledIn = ({ cells }: TableRow): number => cells.filter((cell) => !isBlank(cell)).length;

/**
 * The header is the first row that has most of the wanted names and is not as short as a title. If no row has
 * any, it is the first that is as full as the usual row, so that an error can list the real names.
 */
export function findHeader(sample: readonly TableRow[], names: readonly string[]): FoundHeader {
  const wanted = [...new Set(names.map(foldName))];
  const counts = sample.map(({ cells }) => {
    const present = new Set(cells.map(foldName));
    return wanted.filter((name) => present.has(name)).length;
  });
  const matches = Math.max(0, ...counts);
  const candidates = sample.filter((_, index) => counts[index] === matches);
  const sizes = candidates.map(filledIn).sort((one, other) => other - one);
  const enough = matches > 0 ? (sizes[0] + 1) / 2 : sizes[(sizes.length - 1) >> 1];
  const header = candidates.find((row) => filledIn(row) >= enough) ?? { number: 0, cells: [] };
  const hasTitle = sample.indexOf(header) > 0;
  const notes = hasTitle ? [`Row ${header.number} is the header. The rows above it are left out.`] : [];
  return { header, matches, notes };
}
