import { generateText, Output, stepCountIs, streamText, tool } from "ai";
import { expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { surecall } from "../../src/integrations/ai-sdk/index.ts";
import { loadGranite } from "../support/test-models.ts";

it("calls a tool, reads its result and gives structured output on a trained model", async () => {
  const loaded = await loadGranite();
  onTestFinished(() => loaded.dispose());
  const shared = { model: surecall(loaded), maxOutputTokens: 40, prompt: "What is the weather in Paris?" };
  const inputSchema = z.object({ city: z.enum(["Oslo", "Paris"]) });

  const result = streamText({
    ...shared,
    tools: { get_weather: tool({ inputSchema, execute: ({ city }) => `Rain in ${city}` }) },
    prepareStep: ({ stepNumber }) => ({
      toolChoice: stepNumber ? "none" : { type: "tool", toolName: "get_weather" },
    }),
    stopWhen: stepCountIs(2),
  });
  const [first, second] = await result.steps;
  expect(first.toolResults).toMatchObject([{ output: "Rain in Paris" }]);
  expect(second.text).not.toBe("");

  const { output } = await generateText({ ...shared, output: Output.object({ schema: inputSchema }) });
  expect(output).toEqual({ city: "Paris" });
});
