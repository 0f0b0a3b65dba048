import { describe, expect, it } from "vitest";
import { Generator } from "../../src/index.ts";
import { scriptedModel } from "../support/fake-models.ts";

const CUE = "ASSISTANT<s>";
const source = `{% for m in messages %}{{ m.role }}: {{ m.content }}</s>{% endfor %}{% if add_generation_prompt %}${CUE}{% endif %}`;

function writing(script: string): Generator {
  const model = scriptedModel("llama2", CUE, script, { chatTemplate: { source } });
  return new Generator([{ name: "a" }, { name: "b" }], model);
}

describe.each([" ", ""])("a reply that begins with %j after a control token", (space) => {
  it("is text without that space, streamed or not", async () => {
    const generator = writing(`${space}Hello there`);
    expect((await generator.respond("Hi")).message.content).toBe("Hello there");
    let streamed = "";
    for await (const event of generator.stream("Hi")) if (event.type === "text") streamed += event.delta;
    expect(streamed).toBe("Hello there");
  });

  it("can be a structured answer where a call is allowed too", async () => {
    const output = { type: "object", properties: { x: { type: "integer" } } } as const;
    const { message } = await writing(`${space}{"x": 2}`).respond("Hi", { output });
    expect(message).toEqual({ role: "assistant", content: '{"x": 2}' });
  });

  it("can be a call", async () => {
    const reply = await writing(`${space}<tool_call>{"name": "b", "arguments": {}}</tool_call>`).respond(
      "Hi",
    );
    expect(reply).toMatchObject({ message: { content: null }, calls: [{ name: "b" }] });
  });
});

it("keeps a reply's own indentation", async () => {
  expect((await writing("   x = 1").respond("Hi")).message.content).toBe("  x = 1");
});
