import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  CompletionModelPrompter,
  Constrainer,
  EnumConstraint,
  Generator,
  type Model,
} from "../../src/index.ts";
import { collect, NOTE, PING, WEATHER } from "../generator/fixtures.ts";
import { loadGranite, TEST_GGUF, TEST_RUNTIMES } from "../support/test-models.ts";

const QUESTION = "What is the weather like today in Brooklyn?";
const IN_BROOKLYN = { name: "get_weather", arguments: { city: expect.stringContaining("Brooklyn") } };
const NOTE_REQUEST = "Note: buy milk.";
const ANY_NOTE = { name: "note", arguments: { text: expect.any(String) } };

describe("Granite", () => {
  let model: Model;
  beforeAll(async () => {
    model = await loadGranite();
  });
  afterAll(() => model.dispose?.());

  test("makes the right call, also twice at once and under a budget", async () => {
    const generator = new Generator([PING, WEATHER], model);
    const [whole, short] = await Promise.all([
      generator.generate(QUESTION),
      generator.generate(QUESTION, { maxLength: 14 }),
    ]);
    expect(whole).toMatchObject({ ...IN_BROOKLYN, finishReason: "stop" });
    expect(short).toMatchObject({ name: "get_weather", finishReason: "length" });
    expect(short.argumentsJson.length).toBeLessThanOrEqual(14);
  });

  test("streams a call, and answers from its result", async () => {
    const generator = new Generator([PING, WEATHER], model);
    const { sums, reply } = await collect(generator.stream(QUESTION, { toolChoice: "get_weather" }));
    expect(reply.calls).toMatchObject([{ ...IN_BROOKLYN, ...sums.calls[0] }]);
    const answer = await generator.respond(
      [
        { role: "user", content: QUESTION },
        reply.message,
        { role: "tool", tool_call_id: reply.calls[0].id, content: "It is snowing in Brooklyn." },
      ],
      { maxTokens: 24 },
    );
    expect(answer.message.content).toMatch(/snow/i);
  });

  test("continues a plain prompt under a constraint", async () => {
    const cities = new EnumConstraint(["Berlin", "Paris", "Rome"]);
    expect(await new Constrainer(model).generate("The capital of France is ", cities)).toBe("Paris");
  });
});

test.each(TEST_RUNTIMES)(
  "calls on $runtime are valid, also streamed and under a budget",
  async ({ load }) => {
    const model = await load();
    onTestFinished(() => model.dispose());
    const generator = new Generator([NOTE], model);
    const [{ sums, reply }, short] = await Promise.all([
      collect(generator.stream(NOTE_REQUEST, { toolChoice: "note", maxTokens: 24 })),
      generator.generate(NOTE_REQUEST, { maxLength: 14 }),
    ]);
    expect(reply.calls).toMatchObject([{ ...ANY_NOTE, ...sums.calls[0] }]);
    expect(short).toMatchObject(ANY_NOTE);
    expect(short.argumentsJson.length).toBeLessThanOrEqual(14);
  },
);

test("a generator frees the model that it loaded", async () => {
  const options = { threads: 1, gpu: false, prompter: new CompletionModelPrompter() } as const;
  const generator = await Generator.llama([NOTE], TEST_GGUF, options);
  expect(await generator.generate(NOTE_REQUEST, { maxTokens: 24 })).toMatchObject(ANY_NOTE);
  await generator.dispose();
  await expect(generator.model.predict([1], { count: 1 })).rejects.toMatchObject({
    name: "ModelDisposedError",
  });
});
