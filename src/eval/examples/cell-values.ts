// The reverse of a table's fields: cells are read by the type that the schema gives them.

import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import { isJsonObject, type JsonValue } from "../../core/json-schema.ts";
import { datesMeant } from "../../engine/values/dates.ts";
import { numbersMeant } from "../../engine/values/numbers.ts";
import { describing, describingAt, type Field } from "../../jobs/table/fields.ts";
import { foldName, type TypedCell } from "../../jobs/table/table.ts";
import type { SchemaNode } from "../../schema/schema-node.ts";
import { EvalSetError } from "../errors.ts";

export interface Cell {
  readonly field: Field;
  readonly text: string;
  readonly typed: TypedCell | undefined;
}

type Holder = Record<string, unknown>;

/**
 * The arguments that a row's filled cells stand for.
 * @param decimalMark Where it is not known, a number with two meanings is refused.
 */
export function argumentsIn(
  cells: readonly Cell[],
  root: SchemaNode,
  decimalMark: string | undefined,
): Holder {
  const top: Holder = { value: Object.create(null) };
  for (const cell of cells) {
    const { path } = cell.field;
    const nodes = describingAt([root], path);
    const value = cellValue(cell, nodes, decimalMark);
    const keys = ["value", ...path];
    const last = keys.pop() as string;
    const holder = keys.reduce((outer, key) => {
      if (!isJsonObject(outer[key])) outer[key] = Object.create(null);
      return outer[key] as Holder;
    }, top);
    holder[last] = isJsonObject(value) ? { ...Object(holder[last]), ...value } : value;
  }
  fillRequired(top.value, describing([root]), cells.length > 0);
  return top.value as Holder;
}

function cellValue(cell: Cell, nodes: readonly SchemaNode[], decimalMark?: string): JsonValue {
  const { text, typed } = cell;
  const labels = nodes.flatMap((node) => node.enum ?? []);
  const spelt = (label: JsonValue): string => (typeof label === "string" ? label : stringifyExactJson(label));
  const exact = labels.find((label) => spelt(label) === text);
  if (exact !== undefined) return exact;
  const alike = labels.filter((label) => foldName(spelt(label)) === foldName(text));
  if (new Set(alike).size === 1) return alike[0];

  // A spreadsheet saves a date in its user's form.
  if (nodes.some(({ format }) => format === "date")) return onlyMeaning(cell, datesMeant(text));
  const types = nodes.flatMap(({ type = [] }) => type);
  const allows = (...names: string[]): boolean =>
    types.length === 0 || types.some((type) => names.includes(type));
  if (allows("boolean") && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (allows("array", "object") && /^[[{]/.test(text)) return parsedOr(text);
  if (!allows("number", "integer")) return text;
  if (allows("string")) return /^-?\d/.test(text) ? parsedOr(text) : text;
  const held = typeof typed === "object" ? typed?.value : typed;
  if (typeof held === "number") return held;
  return parsedOr(onlyMeaning(cell, numbersMeant(text, decimalMark)));
}

/** A text with no meaning stays as it is, for the schema to refuse. */
function onlyMeaning({ field, text }: Cell, meanings: readonly string[]): string {
  if (meanings.length < 2) return meanings[0] ?? text;
  throw new EvalSetError(
    `${field.name} is ${text}: write ${meanings.join(" or ")}, or keep the table as xlsx`,
  );
}

function parsedOr(text: string): JsonValue {
  try {
    return parseExactJson(text);
  } catch {
    return text;
  }
}

/** An empty cell is a member that is left out. One that is required is null, or else empty, if the row has an answer. */
function fillRequired(value: unknown, nodes: readonly SchemaNode[], mayBeEmpty: boolean): void {
  if (!isJsonObject(value)) return;
  const objects = nodes.filter(({ properties }) => properties);
  // Of a union's branches, only those that list all the given members can be meant.
  const fitting = objects.filter(({ properties }) => Object.keys(value).every((key) => properties?.has(key)));
  const required = (fitting.length > 0 ? fitting : objects).flatMap((node) => node.required ?? []);
  for (const key of required.filter((each) => !Object.hasOwn(value, each))) {
    const members = describingAt(nodes, [key]);
    const has = (name: string): boolean => members.some(({ type }) => type?.some((each) => each === name));
    const labels = members.flatMap((node) => node.enum ?? []);
    const holder = value as Holder;
    if (labels.length > 0 ? labels.includes(null) : has("null")) holder[key] = null;
    else if (mayBeEmpty && has("string") && (labels.length === 0 || labels.includes(""))) holder[key] = "";
    else if (mayBeEmpty && has("object")) holder[key] = Object.create(null);
    else continue;
    // A schema may require itself, so a new object is not filled with further ones.
    fillRequired(holder[key], members, false);
  }
  for (const [key, member] of Object.entries(value))
    if (Object.keys(Object(member)).length > 0) fillRequired(member, describingAt(nodes, [key]), mayBeEmpty);
}
