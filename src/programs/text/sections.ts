import { InvalidArgumentError } from "../../core/errors.ts";

/** A piece of text, or an array of them. `false`, `null` and `undefined` are left out, so a part can be conditional. */
export type TextPart = string | number | Term | false | null | undefined | readonly TextPart[];

/** A word that is defined once. In a template string, or as a part of a section, it is its name. */
export interface Term {
  readonly name: string;
  /** `name: meaning` */
  readonly definition: string;
  toString(): string;
}

const TAG_NAME = /^[\p{L}_][\p{L}\p{N}_.-]*$/u;

/**
 * Defines a word once, for use in several sections.
 * @example
 * const ticket = term("Ticket", "one message from a customer");
 * lines(ticket.definition, `Read the ${ticket}.`);
 */
export function term(name: string, meaning: TextPart): Term {
  return { name, definition: hangingIndent(`${name}: `, lines(meaning), "  "), toString: () => name };
}

/**
 * Each part on a line of its own.
 * @example
 * lines("Be brief.", false, "Be kind."); // "Be brief.\nBe kind."
 */
export function lines(...parts: TextPart[]): string {
  return withoutEmpty(parts)
    .map((part) => (Array.isArray(part) ? lines(...part) : textOf(part)))
    .join("\n");
}

/**
 * A list numbered from 1. An item that is an array spans several lines, which is how lists nest.
 * @example
 * numbered(["Read.", "Answer."]); // "1. Read.\n2. Answer."
 */
export function numbered(items: readonly TextPart[]): string {
  return list(items, (index) => `${index + 1}. `);
}

/**
 * A list with a dash before each item. It nests as `numbered` does.
 * @example
 * bulleted(["tea", "milk"]); // "- tea\n- milk"
 */
export function bulleted(items: readonly TextPart[]): string {
  return list(items, () => "- ");
}

/**
 * The parts between `<name>` and `</name>`. That tag is escaped wherever they hold it, so no text can
 * close this section, or one around it. Other markup stays as it is, since a model reads code best unescaped.
 * @example
 * tagged("ticket", "It broke."); // "<ticket>\nIt broke.\n</ticket>"
 */
export function tagged(name: string, ...parts: TextPart[]): string {
  if (typeof name !== "string" || !TAG_NAME.test(name)) {
    throw new InvalidArgumentError(
      `A tag's name is one word, such as "document", not ${JSON.stringify(name)}.`,
    );
  }
  const ownTag = new RegExp(`<(?=[\\s/]*${name.replaceAll(".", "\\.")}(?![\\p{L}\\p{N}_.-]))`, "giu");
  return lines(`<${name}>`, lines(parts).replace(ownTag, "&lt;") || null, `</${name}>`);
}

function list(items: readonly TextPart[], markOf: (index: number) => string): string {
  if (!Array.isArray(items)) throw new InvalidArgumentError("The items of a list must be an array.");
  return lines(withoutEmpty(items).map((item, index) => hangingIndent(markOf(index), lines(item))));
}

/** Later lines are indented, so that an item's text cannot pass for the next item. */
function hangingIndent(mark: string, text: string, indent = " ".repeat(mark.length)): string {
  return (
    mark +
    text
      .split(/\r\n?|\n/)
      .map((line, index) => (index > 0 && line ? indent + line : line))
      .join("\n")
  );
}

function withoutEmpty(parts: readonly TextPart[]): TextPart[] {
  return parts.filter((part) =>
    Array.isArray(part) ? withoutEmpty(part).length > 0 : (part ?? false) !== false,
  );
}

function textOf(part: TextPart): string {
  if (typeof part === "string" || typeof part === "number" || "definition" in Object(part))
    return String(part);
  throw new InvalidArgumentError(
    `A section holds text, numbers, terms and arrays of them, not a value of type ${typeof part}.`,
  );
}
