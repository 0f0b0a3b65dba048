// The only file that imports the MCP client, so a chat without servers never loads it.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import type { Readable } from "node:stream";
import {
  Client,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { McpError } from "../../integrations/mcp/index.ts";
import type { McpServerConfig, StdioServerConfig } from "../../node/index.ts";

const { name, version } = createRequire(import.meta.url)("../../../package.json");

/** Of a server's standard error, which is shown only if the server fails to start. */
const KEPT_CHARACTERS = 4000;
/** What a server of another transport or revision answers, as the protocol's notes on compatibility say. */
const OTHER_PROTOCOL_STATUSES = [400, 404, 405];
/** The client's own limit on a request would end a start that the caller's signal still allows. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** One way to reach a server. `"auto"` negotiates the revisions from 2026 on, and starts a program twice. */
type Attempt = readonly [transport: () => Transport, mode: "legacy" | "auto"];

/** Connects in the first way that the server understands. Its error says why none worked. */
export async function connect(
  server: McpServerConfig,
  signal: AbortSignal,
  onToolsChanged: () => void,
): Promise<Client> {
  let stderr = "";
  const keep = (text: string): void => {
    stderr = (stderr + text).slice(-KEPT_CHARACTERS);
  };
  // The client would fetch the list by itself, and refuse all of it for one odd schema.
  const listChanged = { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } };
  const failures: unknown[] = [];
  for (const [transport, mode] of attemptsFor(server, keep)) {
    // The empty logger keeps the client from writing a server's text to the terminal.
    const client = new Client({ name, version }, { versionNegotiation: { mode }, logger: {}, listChanged });
    try {
      await untilAborted(client.connect(transport(), { signal, timeout: NO_TIMEOUT_MS }), signal);
      return client;
    } catch (error) {
      await client.close();
      failures.push(error);
      if (!isOtherProtocol(error)) break;
    }
  }
  const cause = signal.aborted ? signal.reason : failures[0];
  throw new McpError([explain(cause, server), lastWords(stderr)].filter(Boolean).join(" "), { cause });
}

/** Whether a failed call shows that an HTTP server has forgotten the session, as it does when it restarts. */
export function isSessionLost(error: unknown): boolean {
  return error instanceof SdkHttpError && [400, 404].includes(error.status);
}

/** Not every step of a transport watches the signal. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

function attemptsFor(server: McpServerConfig, onStderr: (text: string) => void): Attempt[] {
  const inAnyRevision = (transport: () => Transport): Attempt[] => [
    [transport, "legacy"],
    [transport, "auto"],
  ];
  if (server.type === "stdio") return inAnyRevision(() => stdioTransport(server, onStderr));
  const url = new URL(server.url);
  const options = { requestInit: { headers: server.headers } };
  const events: Attempt = [() => new SSEClientTransport(url, options), "legacy"];
  if (server.type === "sse") return [events];
  return [...inAnyRevision(() => new StreamableHTTPClientTransport(url, options)), events];
}

function stdioTransport(
  { command, args, env, cwd }: StdioServerConfig,
  onStderr: (text: string) => void,
): Transport {
  // Node would blame the command.
  if (!existsSync(cwd)) throw new McpError(`Its folder ${cwd} does not exist.`);
  const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
  (transport.stderr as Readable).setEncoding("utf8").on("data", onStderr);
  return transport;
}

function isOtherProtocol(error: unknown): boolean {
  if (error instanceof SdkHttpError) return OTHER_PROTOCOL_STATUSES.includes(error.status);
  return error instanceof ProtocolError;
}

function explain(error: unknown, server: McpServerConfig): string {
  const { code, message, cause } = Object(error);
  if (server.type === "stdio" && code === "ENOENT") {
    return `The command ${JSON.stringify(server.command)} was not found.`;
  }
  const status = error instanceof SdkHttpError ? error.status : code;
  if (status === 401 || status === 403) return `It answered ${status}. Give it a valid token in "headers".`;
  if (error instanceof SdkHttpError) return `It answered ${status}. Check its "url".`;
  // All that `fetch` says is that it failed.
  const detail = cause instanceof Error && !message.includes(cause.message) ? `: ${cause.message}` : "";
  return `${message}${detail}`.replace(/\.?$/, ".");
}

/** The line that most likely says why a program ended. A stack trace follows that line in some languages. */
function lastWords(stderr: string): string | undefined {
  const lines = stderr.split("\n").filter((line) => /^\S/.test(line));
  const line = lines.findLast((each) => /^\S*(error|exception)\S*:/i.test(each)) ?? lines.at(-1);
  return line && `It wrote: ${line.trim()}`;
}
