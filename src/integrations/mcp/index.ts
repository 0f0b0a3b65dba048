export { McpError } from "./errors.ts";
export { type McpClient, mcpTools } from "./mcp-tools.ts";
