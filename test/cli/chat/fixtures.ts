import { EventEmitter, once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import type { ChatFlags } from "../../../src/cli/chat/flags.ts";
import { runChat } from "../../../src/cli/chat/run-chat.ts";
import type { Model } from "../../../src/index.ts";
import { obedientModel } from "../../programs/fixtures.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { until } from "../../support/until.ts";

export const mcpFile = (mcpServers: object) =>
  join(temporaryFolder({ "mcp.json": JSON.stringify({ mcpServers }) }), "mcp.json");

type Setup = Partial<Omit<ChatFlags, "model">> & { model?: Model; isTTY?: boolean };

/** A chat in this process, on streams that a test writes and reads. */
export function startChat({ model = obedientModel(), isTTY = false, ...flags }: Setup = {}) {
  const rawModes: boolean[] = [];
  const stdin = Object.assign(new PassThrough(), {
    isTTY,
    setRawMode: (on: boolean) => rawModes.push(on) as never,
  });
  const host = Object.assign(new EventEmitter(), {
    stdin,
    stdout: new PassThrough(),
    stderr: new PassThrough(),
  });
  const written = { stdout: "", stderr: "" };
  let unseen = "";
  for (const name of ["stdout", "stderr"] as const) {
    host[name].setEncoding("utf8").on("data", (text) => {
      written[name] += text;
      unseen += stripVTControlCharacters(text);
    });
  }
  const defaults = { model: "unused", ask: "changes", maxSteps: 10, startTimeout: 90 } as const;
  const status = runChat({ ...defaults, ...flags }, host, async () => model);
  return {
    host,
    written,
    rawModes,
    /** Waits for a text that comes after the last one that was waited for, and then types. */
    async after(text: string, keys = "") {
      await until(() => unseen.includes(text));
      unseen = unseen.slice(unseen.indexOf(text) + text.length);
      stdin.write(keys);
    },
    async end(input = "") {
      stdin.end(input);
      return { status: await status, ...written };
    },
  };
}

export const piped = (input: string, setup?: Setup) => startChat(setup).end(input);

export interface TestTool {
  readonly description?: string;
  readonly parameters?: object;
  readonly reads?: boolean;
  run(signal: AbortSignal): string | Promise<string>;
}

/** A real MCP server on loopback: Streamable HTTP at /mcp, and the older transport at /sse. */
export async function serveTools(tools: Record<string, TestTool>, token?: string) {
  const calls: string[] = [];
  const sessions = new Map<string, StreamableHTTPServerTransport | SSEServerTransport>();
  async function attach(transport: StreamableHTTPServerTransport | SSEServerTransport) {
    const server = new Server(
      { name: "test", version: "1.0.0" },
      { capabilities: { tools: { listChanged: true } } },
    );
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: Object.entries(tools).map(([name, { description, parameters, reads }]) => ({
        name,
        description,
        inputSchema: parameters ?? { type: "object", properties: { to: { type: "string" } } },
        annotations: { readOnlyHint: reads },
      })),
    }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
      calls.push(`${params.name} ${params.arguments?.to ?? ""}`.trim());
      const before = JSON.stringify(tools);
      const text = await tools[params.name].run(signal);
      if (JSON.stringify(tools) !== before)
        await sendNotification({ method: "notifications/tools/list_changed" });
      return { content: [{ type: "text", text }] };
    });
    await server.connect(transport);
  }
  const refuse = (response: ServerResponse, status: number) => void response.writeHead(status).end();

  const http = createServer(async (request, response) => {
    if (token && request.headers.authorization !== `Bearer ${token}`) return refuse(response, 401);
    const { pathname, searchParams } = new URL(String(request.url), "http://127.0.0.1");
    const id = searchParams.get("sessionId") ?? request.headers["mcp-session-id"];
    const session = sessions.get(String(id));
    if (session instanceof SSEServerTransport) return session.handlePostMessage(request, response);
    if (session) return session.handleRequest(request, response);
    if (pathname === "/silent") return;
    if (pathname === "/sse" && request.method === "GET") {
      const transport = new SSEServerTransport("/sse", response);
      sessions.set(transport.sessionId, transport);
      return attach(transport);
    }
    if (id || pathname !== "/mcp") return refuse(response, 404);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await attach(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  return { origin, url: `${origin}/mcp`, calls, sessions };
}

/** A server with a tool that reads, one that changes things, and one that ends only when it is cancelled. */
export async function serveDesk() {
  const cancelled: string[] = [];
  const wait = (signal: AbortSignal) =>
    new Promise<string>((resolve) => {
      if (cancelled.length > 0) resolve("at last");
      signal.addEventListener("abort", () => resolve(String(cancelled.push("wait"))));
    });
  const server = await serveTools({
    look: { reads: true, description: "Looks\naround.", run: () => "a view" },
    send: { run: () => "sent" },
    wait: { reads: true, run: wait },
  });
  return { ...server, cancelled, mcp: mcpFile({ desk: { url: server.url } }) };
}
