import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { callTool, Generator, InvalidArgumentError } from "../../src/index.ts";
import { type McpClient, McpError, mcpTools } from "../../src/integrations/mcp/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { toolCall } from "../support/tool-call.ts";

const SERVER = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-filesystem/dist/index.js",
);
const identity = { name: "test", version: "1.0.0" };
const launch = (folder: string) => ({
  command: process.execPath,
  args: [SERVER, folder],
  stderr: "ignore" as const,
});

const CONNECT = {
  "version 2": async (folder: string) => {
    const client = new Client(identity);
    await client.connect(new StdioClientTransport(launch(folder)));
    return client;
  },
  "version 1": async (folder: string) => {
    const client = new ClientV1(identity);
    await client.connect(new TransportV1(launch(folder)));
    return client;
  },
};

it.each(Object.entries(CONNECT))("uses the filesystem server through the client's %s", async (_, connect) => {
  const folder = temporaryFolder({ "dot.png": Uint8Array.of(0x89, 0x50) });
  const client = await connect(folder);
  onTestFinished(() => client.close());
  const tools = await mcpTools(client);
  const named = (name: string) => tools.filter((tool) => tool.name === name)[0];
  const ask = async (name: string, file: string) =>
    (await callTool(tools, toolCall(name, { path: join(folder, file) }))).content;
  expect([named("read_text_file").effects, named("write_file").effects]).toEqual(["reads", "changes"]);

  const path = join(folder, "note.txt");
  const generator = new Generator(
    tools,
    scriptedModel([{ name: "write_file", arguments: { path, content: "Grüße" } }]),
  );
  expect(generator.unenforced).toEqual([]);
  const [call] = (await generator.respond("Write a note")).message.tool_calls ?? [];
  await callTool(tools, call);
  expect(readFileSync(path, "utf8")).toBe("Grüße");

  expect(await ask("read_text_file", "note.txt")).toBe("Grüße");
  expect(await ask("read_text_file", "missing.txt")).toMatch(/^Error: ENOENT/);
  expect(await ask("read_media_file", "dot.png")).toBe("[image image/png]");

  const [listing] = (await mcpTools(client, { prefix: "notes_", timeoutMs: Infinity })).filter(
    ({ name }) => name === "notes_list_directory",
  );
  expect((await callTool([listing], toolCall(listing.name, { path: folder }))).content).toContain("note.txt");

  const scope = { context: undefined, argumentsJson: "{}", signal: AbortSignal.abort(new Error("Stop")) };
  await expect(named("read_text_file").run({ path }, scope)).rejects.toThrow("Stop");
});

it.each([
  ["version 2", Client],
  ["version 1", ClientV1],
])("gets odd tools past the client's %s, and gives it the timeout", async (_, Kind) => {
  const server = new Server(identity, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [
      { name: "wait", inputSchema: { type: "object" } },
      { name: "odd", inputSchema: { type: "OBJECT", properties: [] } },
    ],
  }));
  server.setRequestHandler(CallToolRequestSchema, () => new Promise(() => {}));
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Kind(identity);
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  const tools = await mcpTools(client, { timeoutMs: 1, onWarning() {} });
  expect(tools.map(({ name }) => name)).toEqual(["wait", "odd"]);
  expect((await callTool(tools, toolCall("wait"))).content).toMatch(/timed out/i);
});

const IMAGE = { type: "image", data: "AAAA" };
const texts = (...all: string[]) => all.map((text) => ({ type: "text", text }));

describe("a client of the same shape", () => {
  const listed = (name: string) => ({ name, inputSchema: { type: "object" } });
  const answering = (result: object): McpClient => ({
    listTools: async () => ({ tools: [listed("a")] }),
    callTool: async () => result,
  });

  it("has every page read, and a tool without hints counts as changing things", async () => {
    const pages = new Map([
      [undefined, { tools: [listed("a")], nextCursor: "" }],
      ["", { tools: [], nextCursor: "last" }],
      ["last", { tools: [listed("b")] }],
    ]);
    const tools = await mcpTools({
      ...answering({}),
      listTools: async (params) => pages.get(params?.cursor) ?? { tools: [] },
    });
    expect(tools.map(({ name, effects }) => `${name} ${effects}`)).toEqual(["a changes", "b changes"]);
  });

  it("has its schemas mended, and loses only the tools that cannot be used", async () => {
    const inputSchema = { type: "dict", properties: { slug: { type: "str", pattern: "\\A[a-z]+\\z" } } };
    const tools = [
      { name: "open", inputSchema },
      { name: "odd", inputSchema: { type: "string" } },
      listed("open"),
    ];
    const warnings: string[] = [];
    const mended = await mcpTools(
      { ...answering({ content: [] }), listTools: async () => ({ tools }) },
      { onWarning: (message) => warnings.push(message) },
    );
    expect(mended.map(({ name }) => name)).toEqual(["open"]);
    expect((await callTool(mended, toolCall("open", { slug: "ab" }))).content).toBe("(no output)");
    expect((await callTool(mended, toolCall("open", { slug: "A1" }))).content).toMatch(/^Error/);
    expect(warnings).toHaveLength(5);
  });

  it("is refused if its list never ends, or if it is no client", async () => {
    const endless = { ...answering({}), listTools: async () => ({ tools: [], nextCursor: "again" }) };
    await expect(mcpTools(endless)).rejects.toThrow(McpError);
    await expect(mcpTools({} as never)).rejects.toThrow(InvalidArgumentError);
  });

  it.each([
    [{ content: [] }, "(no output)"],
    [{ content: [], structuredContent: { n: 1 } }, '{"n":1}'],
    [{ content: [], structuredContent: { rooms: [] } }, '{"rooms":[]}'],
    [
      { content: texts("2 rooms."), structuredContent: { rooms: ["A", "B"] } },
      '2 rooms.\n{"rooms":["A","B"]}',
    ],
    [{ content: [IMAGE], structuredContent: { width: 2 } }, '[image]\n{"width":2}'],
    [{ content: texts("No."), structuredContent: { wait: 5 }, isError: true }, 'Error: No.\n{"wait":5}'],
    [
      { content: texts("Found:", '{ "b": 2, "a": 1 }'), structuredContent: { a: 1, b: 2 } },
      'Found:\n{ "b": 2, "a": 1 }',
    ],
    [{ content: texts("Buy milk."), structuredContent: { content: "Buy milk." } }, "Buy milk."],
    [{ content: texts("1", "2"), structuredContent: { result: [1, 2] } }, "1\n2"],
    [{ content: [IMAGE], structuredContent: { content: [IMAGE] } }, "[image]"],
    [{ content: texts("Done."), structuredContent: null }, "Done."],
    [
      {
        content: [
          { type: "resource", resource: { uri: "x:a", text: "A" } },
          { type: "resource_link", uri: "x:b" },
        ],
      },
      "A\n[resource_link x:b]",
    ],
    [{ content: [{ type: "text", text: "Error: No" }], isError: true }, "Error: No"],
    [{ content: [], isError: true }, "Error: The tool failed."],
  ])("has the result %j worded", async (result, content) => {
    expect((await callTool(await mcpTools(answering(result)), toolCall("a"))).content).toBe(content);
  });
});
