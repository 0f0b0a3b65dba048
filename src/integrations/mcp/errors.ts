import { SurecallError } from "../../core/errors.ts";

/**
 * An MCP server reported that a tool failed, or its list of tools does not end.
 * @example
 * if (error instanceof McpError) console.error(`The MCP server failed: ${error.message}`);
 */
export class McpError extends SurecallError {
  override name = "McpError";
}
