import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { Constrainer, EnumConstraint, Generator, InvalidArgumentError } from "../../src/index.ts";
import { ScriptExhaustedError, type ScriptedReply, scriptedModel } from "../../src/testing/index.ts";

const weather = {
  name: "get_weather",
  parameters: z.object({ city: z.string(), unit: z.enum(["C", "F"]).optional() }),
};
const functions = [weather, { name: "get" }, { name: "get_time" }];
const generatorOf = (...replies: ScriptedReply[]) => new Generator(functions, scriptedModel(replies));
const oslo = { name: "get_weather", arguments: { unit: "F", city: 'Ø "slo" 🦜' } };

describe("scriptedModel", () => {
  it("gives its replies in order, also to one prompt at any temperature, and records the prompts", async () => {
    const model = scriptedModel(["", "", "één", "één twee", (prompt) => prompt.toUpperCase()]);
    const generator = new Generator([], model);
    const replies = await Promise.all(
      Array.from({ length: 5 }, () => generator.respond("Hi", { temperature: 2 })),
    );
    expect(replies.map(({ message }) => message.content)).toEqual(["", "", "één", "één twee", "USER: HI\n"]);
    expect(model.prompts).toEqual(Array(5).fill("user: Hi\n"));
  });

  it("writes calls for generate and for respond", async () => {
    const generator = generatorOf(
      oslo,
      { name: "get" },
      { text: "Wait.", calls: [{ name: "get_time" }, oslo] },
    );
    expect(await generator.generate("?")).toMatchObject(oslo);
    expect(await generator.generate("?")).toMatchObject({ name: "get", arguments: {} });
    expect(await generator.respond("?")).toMatchObject({
      message: { content: "Wait." },
      calls: [{ name: "get_time" }, oslo],
    });
  });

  it("shows tools, calls and results in the prompt", async () => {
    const model = scriptedModel([{ name: "get" }, "Done"]);
    const generator = new Generator([{ name: "get" }], model);
    const { message, calls } = await generator.respond("Go");
    await generator.respond([
      { role: "user", content: "Go" },
      message,
      { role: "tool", tool_call_id: calls[0].id, content: "7" },
    ]);
    expect(model.prompts[1]).toMatch(
      /^tools: .*"get".*\nuser: Go\nassistant: <tool_call>.*"get".*\ntool: 7\n$/s,
    );
  });

  it("follows the schema's order of keys", async () => {
    const output = z.object({ reason: z.string(), rating: z.number() });
    const reply = await generatorOf({ output: { rating: 12.5, reason: "Good" } }).respond("?", { output });
    expect(reply.message.content).toBe('{"reason": "Good", "rating": 12.5}');
  });

  it("writes any JSON value", async () => {
    const leaf = fc.oneof(
      fc.string({ unit: "grapheme", maxLength: 6 }),
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        leaf,
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(fc.string({ maxLength: 3 }), tie("value"), { maxKeys: 3 }),
      ),
    }));
    const property = fc.asyncProperty(value, async (output) => {
      expect((await generatorOf({ output }).respond("?", { output: {} })).output).toEqual(output);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("is not asked where the schema leaves no choice", async () => {
    const generator = generatorOf("First");
    await generator.generate("?", { functionCall: "get_time" });
    expect((await generator.respond("?")).message.content).toBe("First");
  });

  it("reasons, goes on from a prefix, and stops", async () => {
    const generator = generatorOf({ reasoning: "Hm.", text: "Yes" }, " red. No", "The rose is red");
    expect((await generator.respond("?", { think: true })).message).toMatchObject({
      reasoning_content: "Hm.",
      content: "Yes",
    });
    const options = { prefix: "The rose", stop: "." };
    expect((await generator.respond("?", options)).message.content).toBe("The rose red");
    expect((await generator.respond("?", options)).message.content).toBe("The rose is red");
    expect((await generatorOf(" too").respond("?", { prefix: "{}" })).message.content).toBe("{} too");
  });

  it("is overruled by the mask, cut by the budget, and asked again after a refinement", async () => {
    const wrong = await generatorOf({ name: "get_weather", arguments: { unit: "K", wind: 3 } }).generate("?");
    expect(weather.parameters.strict().safeParse(wrong.arguments).success).toBe(true);
    expect(await generatorOf("abcdef").respond("?", { maxTokens: 3 })).toMatchObject({
      message: { content: "abc" },
      finishReason: "length",
    });
    const output = z.number().refine((n) => n % 2 === 0, "must be even");
    const reply = await generatorOf({ output: 3 }, { output: 40 }).respond("?", { output });
    expect(reply.output).toBe(40);
  });

  it("continues a prompt of the caller's own", async () => {
    const constrainer = new Constrainer(scriptedModel(["Paris", "Berlin"]));
    const ask = () => constrainer.generate("The capital: ", new EnumConstraint(["Berlin", "Paris"]));
    expect([await ask(), await ask()]).toEqual(["Paris", "Berlin"]);
  });

  it("says when the script has run out, or is no script", async () => {
    const asking = generatorOf().respond("One too many");
    await expect(asking).rejects.toThrow(ScriptExhaustedError);
    await expect(asking).rejects.toThrow(/reply 1, but its script has 0.*One too many/s);
    expect(() => scriptedModel([{ city: "Oslo" } as never])).toThrow(InvalidArgumentError);
  });
});
