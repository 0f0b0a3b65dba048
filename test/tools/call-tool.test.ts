import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import {
  callTool,
  DuplicateFunctionError,
  Generator,
  InvalidArgumentError,
  InvalidSchemaError,
  type Tool,
  tool,
} from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { toolCall } from "../support/tool-call.ts";

const add = tool({
  name: "add",
  parameters: z.object({
    a: z.number(),
    b: z
      .number()
      .default(1)
      .refine((b) => b !== 13, "is unlucky"),
  }),
  run: ({ a, b }) => a + b,
});
const doing = (run: Tool["run"]) => [tool({ name: "do", run })];
const contentOf = async (...args: Parameters<typeof callTool>) => (await callTool(...args)).content;

describe("callTool", () => {
  it("runs a generator's call with parsed arguments", async () => {
    const reply = await new Generator([add], scriptedModel([{ name: "add", arguments: { a: 2 } }])).respond(
      "2+1?",
    );
    const [call] = reply.message.tool_calls ?? [];
    expect(await callTool([add], call)).toEqual({ role: "tool", tool_call_id: call.id, content: "3" });
  });

  it.each(["", " \n", undefined, null])("reads the arguments %j as {}", async (written) => {
    const call = { ...toolCall("do"), function: { name: "do", arguments: written as string } };
    expect(
      await contentOf(
        doing((args) => args),
        call,
      ),
    ).toBe("{}");
  });

  it.each([
    ['a "b"', 'a "b"'],
    [{ id: 2n ** 63n }, '{"id":9223372036854775808}'],
    [null, "null"],
    [0, "0"],
    [false, "false"],
    ["", "(no output)"],
    [undefined, "(no output)"],
  ])("words the result %o", async (result, content) => {
    expect(
      await contentOf(
        doing(async () => result),
        toolCall("do"),
      ),
    ).toBe(content);
  });

  it("does not report a tool as failed when only its result cannot be written", async () => {
    const loop: unknown[] = [];
    loop.push(loop);
    expect(
      await contentOf(
        doing(() => loop),
        toolCall("do"),
      ),
    ).toMatch(/^The tool ran.*circular/);
  });

  it.each(["sub", "constructor", "__proto__"])("does not know %s", async (name) => {
    expect(await contentOf([add], toolCall(name))).toBe(`Error: Unknown function: ${name}`);
  });

  it.each([
    ['{"a": ', /not JSON/],
    ['{"a": "2"}', /\/a.*number/],
    ["{}", /required.*\ba\b/],
    ['{"a": 1, "b": 13}', /\/b: is unlucky/],
    ["[1]", /object/],
  ])("explains the arguments %s, and runs nothing", async (written, problem) => {
    const run = vi.fn();
    const content = await contentOf([{ ...add, run }], toolCall("add", written));
    expect(content).toMatch(/^Error: Invalid arguments for add: /);
    expect(content).toMatch(problem);
    expect(run).not.toHaveBeenCalled();
  });

  it.each([
    [new Error("No such city"), "Error: No such city"],
    [new RangeError(), "Error: RangeError"],
    ["plain", "Error: plain"],
    [{ status: 503 }, 'Error: {"status":503}'],
    [undefined, "Error: The tool failed."],
  ])("words a throw of %o", async (thrown, content) => {
    expect(
      await contentOf(
        doing(() => Promise.reject(thrown)),
        toolCall("do"),
      ),
    ).toBe(content);
  });

  it("keeps the host's context from the model's arguments, and every digit for the tool", async () => {
    const written = '{"context":"theirs","id":9007199254740993}';
    const tools = doing((_, { context, argumentsJson }) => `${context} ${argumentsJson}`);
    expect(await contentOf(tools, toolCall("do", written), { context: "ours" })).toBe(`ours ${written}`);
  });

  it("cuts long output between characters, and says so", async () => {
    const call = toolCall("do");
    expect(
      await contentOf(
        doing(() => "a🦜b"),
        call,
        { maxOutput: 2 },
      ),
    ).toBe("a\n[3 more characters were cut]");
    expect(
      await contentOf(
        doing(() => "x".repeat(9000)),
        call,
      ),
    ).toMatch(/^x{8000}\n\[1000 more/);
  });

  it("rejects when aborted, but keeps the result of a tool that finished anyway", async () => {
    const abortThen = (finish: () => unknown) => {
      const controller = new AbortController();
      const tools = doing(() => {
        controller.abort(new Error("Stop"));
        return finish();
      });
      return contentOf(tools, toolCall("do"), { signal: controller.signal });
    };
    await expect(abortThen(() => Promise.reject(new Error("Killed")))).rejects.toThrow("Stop");
    expect(await abortThen(() => "Sent")).toBe("Sent");
    const run = vi.fn();
    await expect(callTool(doing(run), toolCall("do"), { signal: AbortSignal.abort() })).rejects.toThrow();
    expect(run).not.toHaveBeenCalled();
  });

  it("prints only when verbose", async () => {
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    await callTool([add], toolCall("add", { a: 1 }));
    await callTool([add], toolCall("add", { a: 4 }), { verbose: true });
    expect(log.mock.calls).toEqual([['add({"a":4})'], ["→ 5"]]);
    log.mockRestore();
  });

  it("answers any name and any arguments", async () => {
    const property = fc.asyncProperty(
      fc.oneof(fc.constant("add"), fc.string()),
      fc.oneof(fc.json(), fc.string()),
      async (name, written) => {
        expect(await contentOf([add], toolCall(name, written))).toMatch(
          /^Error: (Unknown function|Invalid arguments)/,
        );
      },
    );
    await fc.assert(property, { seed: 1 });
  });

  it("throws for the host's own mistakes", async () => {
    const call = toolCall("add");
    await expect(callTool([add, add], call)).rejects.toThrow(DuplicateFunctionError);
    await expect(callTool([add], undefined as never)).rejects.toThrow(InvalidArgumentError);
    await expect(callTool([add], call, { maxOutput: 0 })).rejects.toThrow(InvalidArgumentError);
    await expect(callTool([add], call, { ctx: 1 } as never)).rejects.toThrow(/"ctx"/);
    expect(() => tool({ name: "x" } as never)).toThrow(/run function/);
    expect(() => tool({ ...add, effects: "writes" as never })).toThrow(/effects/);
    expect(() => tool({ name: "x", parameters: { type: "thing" }, run() {} })).toThrow(InvalidSchemaError);
  });
});
