import { reasonOf } from "../core/errors.ts";
import { stringifyExactJson } from "../core/exact-json.ts";
import { isJsonObject } from "../core/json-schema.ts";
import type { Input, Message } from "../core/messages.ts";
import { checkInput, lastRequest } from "../generator/input.ts";

/** A string or an integer. `1` and `"1"` are two ids. */
export type RowId = string | number | bigint;

/** Other members are ignored, so that a record can be passed as it is. */
export type BatchRow = { readonly id?: RowId | undefined } & (
  | { readonly prompt: string }
  | { readonly messages: readonly Message[] }
);

export interface RowPlace {
  readonly id: RowId;
  readonly line: number;
  /** What `line` counts. A spreadsheet's row may span several lines. Default: lines. */
  readonly unit?: "line" | "row";
}

export interface RequestRow extends RowPlace {
  readonly input: Input;
}

export interface BadRow extends RowPlace {
  readonly fault: string;
}

export type Row = RequestRow | BadRow;

/** Checks the rows of one batch, in their order. It keeps nothing but their ids. */
export class RowReader {
  /** The line where each id was first used. Null if that row had no id, so that its line number became one. */
  private readonly firstLines = new Map<RowId, number | null>();

  constructor(private readonly unit: RowPlace["unit"] = "line") {}

  read(value: unknown, line: number): Row {
    if (!isJsonObject(value)) {
      return { id: line, line, fault: 'A row must be an object with "prompt" or "messages".' };
    }
    const { id: given, prompt, messages } = value;
    const id = readId(given ?? line);
    if (id === undefined) {
      return { id: line, line, fault: 'The "id" must be a string, or an integer in plain digits.' };
    }
    const fault = faultIn(prompt ?? undefined, messages ?? undefined);
    const isNamed = given !== undefined && given !== null;
    // A bad row without an id does not reserve its line number, which a later row may use as its id.
    if (fault && !isNamed) return { id, line, fault };

    const first = this.firstLines.get(id);
    if (first !== undefined) {
      const origin = isNamed && first !== null ? "" : " A row without an id has its line number as one.";
      const duplicate = `Duplicate id ${stringifyExactJson(id)}, first used on ${this.unit} ${first ?? id}.${origin}`;
      return { id, line, fault: duplicate };
    }
    this.firstLines.set(id, isNamed ? line : null);
    return fault ? { id, line, fault } : { id, line, input: (prompt ?? messages) as Input };
  }
}

/** Gives `1` and `1n` the same form. Refuses a number that is not a safe integer, since it may be rounded. */
export function readId(value: unknown): RowId | undefined {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  return typeof value === "string" || Number.isSafeInteger(value) ? (value as RowId) : undefined;
}

function faultIn(prompt: unknown, messages: unknown): string | undefined {
  if (prompt === undefined && messages === undefined) return 'The row has neither "prompt" nor "messages".';
  if (prompt !== undefined && messages !== undefined) return 'The row has both "prompt" and "messages".';
  if (prompt !== undefined) {
    if (typeof prompt !== "string") return 'The "prompt" must be a string.';
    return prompt.trim() === "" ? 'The "prompt" is empty.' : undefined;
  }
  if (!Array.isArray(messages) || messages.length === 0) return 'The "messages" must be a non-empty array.';
  try {
    checkInput(messages);
  } catch (error) {
    return reasonOf(error);
  }
  // Every row must get a call, so the model would invent one for an empty request.
  const isEmpty = messages.some(({ role }) => role === "user") && lastRequest(messages).trim() === "";
  return isEmpty ? 'The last user message has no text in its "content".' : undefined;
}
