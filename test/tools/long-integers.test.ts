import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { ai, callTool, conversation, delegate, type Plugin, program, tool } from "../../src/index.ts";
import { mcpTools } from "../../src/integrations/mcp/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { toolCall } from "../support/tool-call.ts";

const ID = 1234567890123456789n;
const PARAMETERS = { type: "object", properties: { id: { type: "number" } } } as const;
const REFUSAL = new RegExp(`^Error: The tool did not run, .* ${ID} at /id\\. .* as a string\\.$`);
const dropping = (literal: string | bigint) => toolCall("drop", `{"id": ${literal}}`);

function dropper(parameters: object = PARAMETERS) {
  const run = vi.fn();
  return {
    tools: [tool({ name: "drop", parameters, run })],
    got: () => run.mock.calls.map(([args]) => args),
  };
}

it.each([
  [`${ID}`, ID],
  [`-${ID}`, -ID],
  [`${ID}.0`, ID],
  ["1.234567890123456789e18", ID],
  ["9007199254740993", 9007199254740993n],
  // A double holds the first but prints other digits, and prints the second but does not hold it.
  ["1152921504606846976", 2n ** 60n],
  ["1152921504606847000", 1152921504606847000n],
  ["9007199254740991", 9007199254740991],
  ["1000000000000000000", 1e18],
  ["6.022e23", 6.022e23],
  ["0.1234567890123456789", 0.12345678901234568],
])("a tool with a JSON Schema gets %s as %s", async (literal, id) => {
  const { tools, got } = dropper();
  await callTool(tools, dropping(literal));
  expect(got()).toEqual([{ id }]);
});

it.each([z.number(), z.coerce.number()])(
  "a zod tool does not run on an id that it would round",
  async (id) => {
    const { tools, got } = dropper(z.object({ id }));
    expect((await callTool(tools, dropping(ID))).content).toMatch(REFUSAL);
    expect(got()).toEqual([]);
  },
);

it("a zod tool gets an id that is declared as a string of digits", async () => {
  const { tools, got } = dropper(z.object({ id: z.coerce.bigint() }));
  await callTool(tools, dropping(`"${ID}"`));
  expect(got()).toEqual([{ id: ID }]);
});

it("an MCP server is called only with numbers that keep their digits", async () => {
  const sent: string[] = [];
  const tools = await mcpTools({
    listTools: async () => ({ tools: [{ name: "drop", inputSchema: { type: "object" } }] }),
    callTool: async (params) => ({ content: [], count: sent.push(JSON.stringify(params.arguments)) }),
  });
  expect((await callTool(tools, dropping(ID))).content).toMatch(REFUSAL);
  expect((await callTool(tools, dropping(`[1, {"a": ${ID}}]`))).content).toContain(`${ID} at /id/1/a.`);
  await callTool(tools, dropping("1000000000000000000"));
  expect(sent).toEqual(['{"id":1000000000000000000}']);
});

it("a delegate does not run on an id that its log cannot hold", async () => {
  const body = vi.fn();
  const tools = [delegate(program("drop", body, { input: PARAMETERS }))];
  expect((await callTool(tools, dropping(ID))).content).toMatch(REFUSAL);
  expect(body).not.toHaveBeenCalled();
});

describe("a plugin", () => {
  async function through(hooks: Partial<Plugin>, id = ID) {
    const { tools, got } = dropper();
    const model = scriptedModel([{ name: "drop", arguments: { id } }, "Done"]);
    const plugins = [{ name: "edit", version: "1", ...hooks }];
    await conversation(ai({ tools, model }), "ana", { plugins }).send(`Drop ${id}`);
    return { got: got(), told: model.prompts[1] };
  }

  it("sees every digit, and hands them on with its own changes", async () => {
    const toolResult = vi.fn();
    const { got } = await through({
      toolCall: (event) => ({ arguments: { ...event.arguments, by: "me" } }),
      toolResult,
    });
    expect(got).toEqual([{ id: ID, by: "me" }]);
    expect(toolResult.mock.calls[0][0].arguments).toEqual(got[0]);
  });

  it.each([ID, 9007199254740993n])("that rounds %s blocks the call", async (id) => {
    const { got, told } = await through(
      { toolCall: (event) => ({ arguments: { id: Number(event.arguments.id) } }) },
      id,
    );
    expect(got).toEqual([]);
    expect(told).toContain("/id is past 2^53 and has lost digits");
  });
});
