import { describe, expect, it } from "vitest";
import { runSnippets } from "../support/doc-snippets.ts";

describe("the code", () => {
  it("in the README calls the function, on Granite", async () => {
    expect(await runSnippets("README.md")).toMatch(/^get_current_weather Brooklyn/);
  });

  it("on problems gives no call for 1200 euros, on Granite", async () => {
    expect(await runSnippets("docs/problems.md")).toBe(
      '0 maximum\nI cannot use 1200 for "euros": it must be at most 500.\n',
    );
  });

  it("on models loads one, and shares it with a generator", async () => {
    expect(await runSnippets("docs/models.md", { blocks: [0] })).toBe("get_time\n");
  });

  it("on prompters makes one that Granite can follow", async () => {
    const use = `
      import { Generator } from "surecall";
      const generator = await Generator.llama([{ name: "get_time" }, { name: "set_alarm" }], "granite.gguf", { prompter });
      console.log((await generator.generate("What time is it?")).name);
      await generator.dispose();`;
    const replace = { "  },\n};": `  },\n};${use}` };
    expect(await runSnippets("docs/prompters.md", { replace })).toBe("get_time\n");
  });
});
