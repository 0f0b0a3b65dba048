import { afterAll, beforeAll, expect, it } from "vitest";
import { z } from "zod";
import { ai, approval, conversation, type Model, program, tool } from "../../src/index.ts";
import { loadGranite } from "../support/test-models.ts";

let model: Model;
beforeAll(async () => {
  model = await loadGranite();
});
afterAll(() => model.dispose?.());

it("answers a question that needs an earlier turn", async () => {
  const chat = conversation(ai({ model, maxTokens: 24 }), "ana");
  await chat.send("What is the capital of France?");
  expect((await chat.send("And of Italy?")).output).toContain("Rome");
});

it("calls a tool, and runs it once it is approved", async () => {
  const weather = tool({
    name: "get_weather",
    description: "The weather in a city",
    parameters: z.object({ city: z.string() }),
    run: () => "Snow",
  });
  const ask = program("ask", (p, text: string) =>
    p.user(text).answer({ tools: [weather], toolChoice: "required" }),
  );
  const chat = conversation(ask, "ana", { model, maxTokens: 48, plugins: [approval()] });
  const { pending } = await chat.send("What is the weather like today in Brooklyn?");
  expect(pending).toMatchObject([{ arguments: { city: expect.stringContaining("Brooklyn") } }]);
  const [, run] = (await chat.approve(pending[0].id)).tree().children;
  expect(run).toMatchObject({ name: "get_weather", status: "done", output: "Snow" });
});
