import { expect, it } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { runSnippets } from "../support/doc-snippets.ts";

it("runs the AI SDK page", async () => {
  const model = scriptedModel([
    { name: "get_weather", arguments: { city: "Oslo" } },
    "Yes.",
    { output: { stars: 5 } },
  ]);
  expect(await runSnippets("docs/ai-sdk.md", { model })).toBe("Yes.\n5 stars\n");
  expect(model.prompts[1]).toContain("Rain in Oslo");
});
