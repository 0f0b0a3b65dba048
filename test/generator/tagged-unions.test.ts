// The analysis of a `oneOf` takes a fractional count of steps, which goes into the size of a cached schema.

import { describe, expect, it } from "vitest";
import { z } from "zod";
import { Generator } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { ASK, scripted } from "../server/openai/fixtures.ts";

const circle = z.object({ kind: z.literal("circle"), radius: z.number() });
const square = z.object({ kind: z.literal("square"), side: z.number() });
const label = z.object({ kind: z.literal("label"), text: z.string() });
const call = { name: "draw", arguments: { shape: { kind: "square", side: 3 } } };

describe.each([
  { count: 2, shape: z.discriminatedUnion("kind", [circle, square]) },
  { count: 3, shape: z.discriminatedUnion("kind", [circle, square, label]) },
])("a union of $count tagged objects", ({ shape }) => {
  const parameters = z.object({ shape });

  it("is a function's parameter", async () => {
    const model = scriptedModel([{ calls: [call] }]);
    const generator = new Generator([{ name: "draw", parameters }], model);
    expect(await generator.generate("Draw a square of side 3.")).toMatchObject(call);
  });

  it("is a structured answer", async () => {
    const generator = new Generator([], scriptedModel([{ output: call.arguments.shape }]));
    const { output } = await generator.respond("A square of side 3.", { output: shape });
    expect(output).toEqual(call.arguments.shape);
  });

  it("is a tool's parameter on the server", async () => {
    const { chat } = scripted([{ calls: [call] }]);
    const { choices } = await chat.create({
      ...ASK,
      messages: [{ role: "user", content: "Draw a square of side 3." }],
      tools: [{ type: "function", function: { name: "draw", parameters: z.toJSONSchema(parameters) } }],
    });
    expect(JSON.parse(choices[0].message.tool_calls[0].function.arguments)).toEqual(call.arguments);
  });
});
