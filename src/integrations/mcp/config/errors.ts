import { SurecallError } from "../../../core/errors.ts";

/**
 * A file of MCP servers cannot be read, is not JSON, or has no list of servers.
 * @example
 * await readMcpConfig("missing.json"); // throws McpConfigError
 */
export class McpConfigError extends SurecallError {
  override name = "McpConfigError";
}
