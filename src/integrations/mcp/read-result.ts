import { jsonEquals, parseIfJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { isObject } from "../../core/option-rules.ts";
import { McpError } from "./errors.ts";

interface Block {
  readonly type: string;
  readonly text?: string;
  readonly uri?: string;
  readonly mimeType?: string;
  readonly resource?: Omit<Block, "type">;
}

interface CallResult {
  readonly content?: readonly Block[];
  readonly structuredContent?: JsonValue;
  readonly isError?: boolean;
}

/** A result as text for the model. One that is marked as an error is thrown. */
export function readResult({ content = [], structuredContent: data = null, isError }: CallResult): string {
  const parts = content.map(describeBlock);
  if (data !== null && !isShown(data, content)) parts.push(JSON.stringify(data));
  const text = parts.join("\n");
  if (isError) throw new McpError(text.replace(/^Error: /, "") || "The tool failed.");
  return text;
}

/**
 * A server may repeat its structured content in the blocks, and showing both would double the prompt. Servers put
 * a value that is no object under one key, and give each item of a list a block.
 */
function isShown(data: JsonValue, content: readonly Block[]): boolean {
  const texts = content.flatMap((block) => (block.resource ?? block).text ?? []);
  const values = texts.map(parseIfJson);
  const lists = [texts, values, content].filter(({ length }) => length > 0) as JsonValue[];
  const members = isObject(data) ? (Object.values(data) as JsonValue[]) : [];
  const forms = members.length === 1 ? [data, ...members] : [data];
  return [...texts, ...values, ...lists].some((shown) => forms.some((form) => jsonEquals(form, shown)));
}

/** Binary data is only named: as base64 it would fill the context and tell a text model nothing. */
function describeBlock(block: Block): string {
  const { text, uri, mimeType } = block.resource ?? block;
  return text ?? `[${[block.type, uri, mimeType].filter(Boolean).join(" ")}]`;
}
