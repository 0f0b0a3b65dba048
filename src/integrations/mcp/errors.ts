import { SurecallError } from "../../core/errors.ts";

/** An MCP server reported that a tool failed, or its list of tools does not end. */
export class McpError extends SurecallError {
  override name = "McpError";
}
