import { expectTypeOf, test } from "vitest";
import { z } from "zod";
import { type FunctionDefinition, Generator, type Model } from "../../src/index.ts";

declare const model: Model;

const generator = new Generator(
  [
    {
      name: "weather",
      parameters: {
        type: "object",
        properties: { city: { type: "string" }, unit: { enum: ["c", "f"] } },
        required: ["city"],
        additionalProperties: false,
      },
    },
    { type: "function", function: { name: "timer", parameters: z.object({ minutes: z.int().default(5) }) } },
    { name: "ping" },
  ],
  model,
);

test("a call is a union that its name discriminates", async () => {
  const call = await generator.generate("Go");
  expectTypeOf(call.name).toEqualTypeOf<"weather" | "timer" | "ping">();
  if (call.name === "weather")
    expectTypeOf(call.arguments).toEqualTypeOf<{ city: string; unit?: "c" | "f" }>();
  if (call.name === "timer") expectTypeOf(call.arguments).toEqualTypeOf<{ minutes: number }>();
  if (call.name === "ping") expectTypeOf(call.arguments).toEqualTypeOf<Record<string, never>>();
});

test("a given name narrows the result, and must be known", async () => {
  expectTypeOf((await generator.generate("Go", { functionCall: "timer" })).arguments).toEqualTypeOf<{
    minutes: number;
  }>();
  expectTypeOf(await generator.generateArguments("Go", "timer")).toEqualTypeOf<{ minutes: number }>();
  // @ts-expect-error
  await generator.generate("Go", { functionCall: "nope" });
  // @ts-expect-error
  await generator.respond("Go", { toolChoice: "nope" });
});

test("a reply's output follows its schema", async () => {
  const reply = await generator.respond("Go", { output: z.object({ ok: z.boolean() }) });
  expectTypeOf(reply.output).toEqualTypeOf<{ ok: boolean } | undefined>();
  expectTypeOf((await generator.respond("Go")).output).toEqualTypeOf<undefined>();
  await generator.respond([{ role: "user", content: "Go" }, reply.message]);
});

test("functions that are known only at run time give plain records", async () => {
  const call = await new Generator([] as FunctionDefinition[], model).generate("Go", { functionCall: "any" });
  expectTypeOf(call.name).toEqualTypeOf<string>();
  expectTypeOf(call.arguments).toEqualTypeOf<Record<string, unknown>>();
});

test("OpenAI's tools need no `as const`", async () => {
  const tools = [{ type: "function", function: { name: "ping", strict: true } }];
  expectTypeOf((await new Generator(tools, model).generate("Go")).name).toEqualTypeOf<string>();
});
