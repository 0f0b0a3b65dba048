import { expectTypeOf, it } from "vitest";
import { z } from "zod";
import { type CallOf, callTool, type ToolCall, type ToolScope, tool } from "../../src/index.ts";

it("infers a tool's arguments, and keeps them in a generator's calls", () => {
  const read = tool({
    name: "read",
    parameters: z.object({ path: z.string(), lines: z.number().default(10) }),
    run(args, { context }: ToolScope<{ directory: string }>) {
      expectTypeOf(args).toEqualTypeOf<{ path: string; lines: number }>();
      return context.directory;
    },
  });
  const wait = tool({
    name: "wait",
    parameters: { type: "object", properties: { seconds: { type: "number" } }, required: ["seconds"] },
    run: async ({ seconds }) => expectTypeOf(seconds).toEqualTypeOf<number>(),
  });
  const now = tool({ name: "now", run: () => 1 });

  type Call = CallOf<[typeof read, typeof wait, typeof now]>;
  expectTypeOf<Call["name"]>().toEqualTypeOf<"read" | "wait" | "now">();
  expectTypeOf<Extract<Call, { name: "read" }>["arguments"]>().toEqualTypeOf<{
    path: string;
    lines: number;
  }>();
  expectTypeOf(callTool([read, wait, now], {} as ToolCall))
    .resolves.toHaveProperty("content")
    .toBeString();
});
