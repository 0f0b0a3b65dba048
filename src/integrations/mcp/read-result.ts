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
  readonly structuredContent?: unknown;
  readonly isError?: boolean;
}

/** A result as text for the model. One that is marked as an error is thrown. */
export function readResult({ content = [], structuredContent, isError }: CallResult): string {
  const parts = content.map(describeBlock);
  // A server should repeat structured content as text, and showing both would double the prompt.
  if (structuredContent !== undefined && content.length === 0) parts.push(JSON.stringify(structuredContent));
  const text = parts.join("\n");
  if (isError) throw new McpError(text.replace(/^Error: /, "") || "The tool failed.");
  return text;
}

/** Binary data is only named: as base64 it would fill the context and tell a text model nothing. */
function describeBlock(block: Block): string {
  const { text, uri, mimeType } = block.resource ?? block;
  return text ?? `[${[block.type, uri, mimeType].filter(Boolean).join(" ")}]`;
}
