import { InvalidArgumentError, reasonOf } from "../../core/errors.ts";
import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { MAX_TOOL_PAGES } from "../../core/limits.ts";
import {
  checkOptions,
  either,
  integerFrom,
  isObject,
  ofType,
  oneOf,
  type Rules,
} from "../../core/option-rules.ts";
import { logWarning } from "../../core/terminal.ts";
import { mendFunctions, usableFunctions } from "../../tools/foreign-functions.ts";
import { whyRounded } from "../../tools/long-integers.ts";
import type { Tool } from "../../tools/tool.ts";
import { McpError } from "./errors.ts";
import { readResult } from "./read-result.ts";

/** A tool as an MCP server lists it. */
export interface McpListedTool {
  readonly name: string;
  readonly description?: string | undefined;
  readonly inputSchema: JsonSchemaObject;
  readonly annotations?: { readonly readOnlyHint?: boolean | undefined } | undefined;
}

/** A connected client, such as that of @modelcontextprotocol/client or @modelcontextprotocol/sdk. */
export interface McpClient {
  listTools(params?: {
    cursor: string;
  }): Promise<{ tools: readonly McpListedTool[]; nextCursor?: string | undefined }>;
  callTool(params: { name: string; arguments: Record<string, unknown> }): Promise<object>;
}

export interface McpToolsOptions {
  /** Put before each name, such as `"notes_"`, to keep the tools of two servers apart. Default: none. */
  readonly prefix?: string | undefined;
  /** How long one call may take. `Infinity` is no limit. Default: the client's, which is 60 seconds. */
  readonly timeoutMs?: number | undefined;
  /** Told of each schema that is mended and each tool that is left out. Default: `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

const MCP_RULES: Rules<McpToolsOptions> = {
  prefix: [
    "a string with no quote, backslash or control character",
    (value) => typeof value === "string" && !/["\\\p{Control}\p{Surrogate}]/u.test(value),
  ],
  timeoutMs: either(integerFrom(1), oneOf(Number.POSITIVE_INFINITY)),
  onWarning: ofType("function"),
};

/** `setTimeout` fires at once for anything longer. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * The server's tools as they are now, with their schemas mended. One that cannot be used is left out.
 * @example
 * const tools = (await mcpTools(client)).filter(({ effects }) => effects === "reads");
 */
export async function mcpTools(
  client: McpClient,
  options: McpToolsOptions = {},
): Promise<Tool<Record<string, unknown>, Promise<string>>[]> {
  if (typeof client?.listTools !== "function" || typeof client.callTool !== "function") {
    throw new InvalidArgumentError("Expected a connected MCP client, with listTools() and callTool().");
  }
  checkOptions(options, MCP_RULES);
  const { prefix = "", timeoutMs, onWarning = logWarning } = options;
  const limit = timeoutMs === undefined ? {} : { timeout: Math.min(timeoutMs, MAX_TIMEOUT_MS) };
  const listed = (await listAll(client)).map(({ name, description, inputSchema, annotations }) => ({
    name,
    description,
    parameters: inputSchema,
    isReadOnly: annotations?.readOnlyHint === true,
  }));
  const usable = usableFunctions(mendFunctions(listed, onWarning), onWarning);
  return usable.map(({ name, description, parameters, isReadOnly }) => ({
    name: prefix + name,
    description,
    parameters,
    effects: isReadOnly ? "reads" : "changes",
    async run(args, { signal }) {
      // The clients write with `JSON.stringify`, which takes no bigint, and on Node 20 no raw JSON either.
      const refusal = whyRounded(args, "an MCP client");
      if (refusal !== undefined) throw new McpError(refusal);
      return readResult(await call(client, { name, arguments: args }, { signal, ...limit }));
    },
  }));
}

async function listAll(client: McpClient): Promise<McpListedTool[]> {
  const pages = [await listPage(client)];
  // A cursor is opaque, so even an empty one means that there is more.
  for (let cursor = pages[0].nextCursor; typeof cursor === "string"; cursor = pages.at(-1)?.nextCursor) {
    if (pages.length === MAX_TOOL_PAGES)
      throw new McpError(`The server's list of tools goes on past ${MAX_TOOL_PAGES} pages.`);
    pages.push(await listPage(client, { cursor }));
  }
  return pages.flatMap(({ tools }) => tools.filter(isObject));
}

/** Takes any result, as version 1 of the official client reads a schema and as version 2 does. */
const UNCHECKED = {
  safeParse: (data: unknown) => ({ success: true, data }),
  "~standard": { version: 1, vendor: "surecall", validate: (value: unknown) => ({ value }) },
};

/** The official clients refuse a whole page for one odd schema in it, so the page is then fetched unchecked. */
async function listPage(client: McpClient, params?: { cursor: string }): ReturnType<McpClient["listTools"]> {
  try {
    return await client.listTools(params);
  } catch (error) {
    const { request } = client as {
      request?: (message: object, schema: object) => Promise<{ tools?: unknown }>;
    };
    if (typeof request !== "function" || !/schema/i.test(reasonOf(error))) throw error;
    const page = await request.call(client, { method: "tools/list", params }, UNCHECKED);
    if (!Array.isArray(page.tools)) throw error;
    return { ...page, tools: page.tools };
  }
}

/** Version 2 of the official client takes its options second. Version 1 has an optional schema there. */
function call(client: McpClient, params: object, options: object): Promise<object> {
  const rest = client.callTool.length === 2 ? [options] : [undefined, options];
  return Reflect.apply(client.callTool, client, [params, ...rest]);
}
