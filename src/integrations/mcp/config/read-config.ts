import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { reasonOf, SurecallError } from "../../../core/errors.ts";
import { isJsonObject } from "../../../core/json-schema.ts";
import { checkOptions, ofType } from "../../../core/option-rules.ts";
import { logWarning } from "../../../core/terminal.ts";
import { readTextFile } from "../../../core/text-file.ts";
import { McpConfigError } from "./errors.ts";
import { readEntry } from "./read-entry.ts";
import type { McpServerConfig } from "./server-config.ts";
import { workspaceOf } from "./variables.ts";

export interface McpConfigOptions {
  /** Told of each server that is left out, and of each member that is ignored. Default: `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

/**
 * The servers that are switched on in a client's `mcp.json`. One faulty entry never blocks the rest.
 * @example
 * for (const { name, type } of await readMcpConfig("mcp.json")) console.log(name, type);
 */
export async function readMcpConfig(
  path: string,
  options: McpConfigOptions = {},
): Promise<McpServerConfig[]> {
  checkOptions(options, { onWarning: ofType("function") });
  const { onWarning = logWarning } = options;
  const text = await readTextFile(path).catch((cause: unknown) => {
    throw new McpConfigError(reasonOf(cause), { cause });
  });
  const file = Object(parseJsonc(text, path));
  // VS Code's settings.json has the same under "mcp".
  const { mcpServers, servers, inputs } = isJsonObject(file.mcp) ? file.mcp : file;
  const lists = [mcpServers, servers].filter((list) => list !== undefined);
  if (lists.length === 0 || !lists.every(isJsonObject)) {
    throw new McpConfigError(`${path} needs "mcpServers" or "servers": an object of servers by their names.`);
  }

  const variables = { workspace: workspaceOf(path), inputs: Array.isArray(inputs) ? inputs : [] };
  const found: McpServerConfig[] = [];
  for (const [name, entry] of new Map(lists.flatMap(Object.entries))) {
    const label = `Server ${JSON.stringify(name)}`;
    try {
      const { server, ignored = [] } = (await readEntry(name, entry, variables)) ?? {};
      if (server) found.push(server);
      for (const key of ignored) onWarning(`${label}: ${JSON.stringify(key)} is ignored.`);
    } catch (error) {
      if (!(error instanceof SurecallError)) throw error;
      onWarning(`${label} is left out: ${error.message}`);
    }
  }
  return found;
}

/** JSON with comments and trailing commas, as editors allow. */
function parseJsonc(text: string, path: string): unknown {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (tree && errors.length === 0) return valueIn(tree, text);
  const [{ error, offset }] = errors;
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const fault = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const column = (lines.at(-1) ?? "").length + 1;
  throw new McpConfigError(`${path} is not valid JSON: ${fault} at line ${lines.length}, column ${column}.`);
}

/** A number stays as it was written, since it ends up as text: 1.10 is a version, and an id may have 20 digits. */
function valueIn({ type, value, offset, length, children = [] }: Node, text: string): unknown {
  const values = children.map((child) => valueIn(child, text));
  if (type === "object") return Object.fromEntries(values as [string, unknown][]);
  if (type === "array" || type === "property") return values;
  return type === "number" ? text.slice(offset, offset + length) : value;
}
