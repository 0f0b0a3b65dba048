import { InvalidArgumentError } from "../../core/errors.ts";
import { nearestName } from "../../core/nearest-name.ts";
import { shorten } from "../../core/shorten.ts";
import { foldName, isBlank } from "../../jobs/table/table.ts";

/** Makes a row's request from its cells. Undefined if all the cells that it names are empty. */
export type FillPrompt = (cells: readonly string[]) => string | undefined;

export const NOTHING_TO_ASK = "The cells for the prompt are empty.";

const MARKUP = /\{\{|\}\}|\{([^{}]+)\}/g;
const COLUMNS_LISTED = 50;

/** A request with `{column}` in it. `{{` and `}}` are braces. A cell is put in once, and is never read as a template. */
export class PromptTemplate {
  readonly names: readonly string[];

  constructor(private readonly text: string) {
    this.names = [...new Set([...text.matchAll(MARKUP)].flatMap(([, name]) => name ?? []))];
  }

  /** Throws unless each name is that of exactly one column. */
  bind(columns: readonly string[]): FillPrompt {
    if (this.names.length === 0) {
      throw new InvalidArgumentError(`--prompt must name a column in single braces. ${listColumns(columns)}`);
    }
    const indexes = new Map(this.names.map((name) => [name, indexOf(name, columns)]));
    return (cells) => {
      const cellNamed = (name: string): string => cells[indexes.get(name) as number] ?? "";
      if (this.names.map(cellNamed).every(isBlank)) return undefined;
      // A file gives the same requests whatever system saved it.
      return this.text.replace(MARKUP, (markup, name?: string) =>
        name === undefined ? markup[0] : cellNamed(name).trim().replace(/\r\n?/g, "\n"),
      );
    };
  }
}

export function listColumns(columns: readonly string[]): string {
  const names = columns.filter((name) => !isBlank(name));
  const listed = names.slice(0, COLUMNS_LISTED).map((name) => JSON.stringify(shorten(name.trim(), 60)));
  if (names.length > COLUMNS_LISTED) listed.push(`and ${names.length - COLUMNS_LISTED} more`);
  return names.length > 0 ? `The columns are ${listed.join(", ")}.` : "The input has no columns.";
}

function indexOf(name: string, columns: readonly string[]): number {
  const alike = [...columns.keys()].filter((index) => foldName(columns[index]) === foldName(name));
  const exact = alike.filter((index) => columns[index].trim() === name.trim());
  const found = exact.length > 0 ? exact : alike;
  if (found.length === 1) return found[0];

  const named = `--prompt names ${JSON.stringify(shorten(name, 60))}`;
  if (found.length > 1) {
    const numbers = found.map((index) => index + 1).join(" and ");
    throw new InvalidArgumentError(
      `${named}, which is the heading of columns ${numbers}. Rename all but one.`,
    );
  }
  const nearest = nearestName(name, columns);
  const advice = nearest
    ? `Did you mean ${JSON.stringify(nearest)}?`
    : "For a brace as text, write {{ or }}.";
  throw new InvalidArgumentError(`${named}, which is not a column. ${listColumns(columns)} ${advice}`);
}
