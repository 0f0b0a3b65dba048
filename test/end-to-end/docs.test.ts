import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LlamaModel } from "../../src/index.ts";
import { evaluate, readEvalSet } from "../../src/node/index.ts";
import { runSnippets, snippetsOf } from "../support/doc-snippets.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { GRANITE } from "../support/test-models.ts";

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

describe("the guide", () => {
  const page = "docs/guide.md";
  const outputs = snippetsOf(page, "text");
  const [report, session] = outputs.slice(-2);
  // As the guide says, it gives an unsure call or a question, by the last digits of the logits.
  const nearTie = "tell me a joke";
  let model: LlamaModel;

  // One model for all, so that the tools are read once.
  beforeAll(async () => {
    model = await LlamaModel.load(GRANITE, { threads: 1, gpu: false, contextSize: 2048, parallel: 1 });
  });
  afterAll(() => model.dispose());

  /** Runs one of the guide's files, with block 0, which is home.ts, in place of its import. */
  const runFile = (blocks: number[], replace: Record<string, string> = {}) =>
    runSnippets(page, {
      model,
      blocks: [0, ...blocks],
      replace: { 'import { tools } from "./home.ts";': "", ...replace },
    });

  it("shows what try.ts prints at each step", async () => {
    expect(await runFile([1, 2, 3, 4])).toBe(outputs.slice(0, -2).join(""));
  });

  it("shows the cases that Granite gets wrong", async () => {
    const lines = await runFile([5], { 'import { z } from "zod";\n\n\n': "" });
    const cases = await readEvalSet(join(temporaryFolder({ "cases.jsonl": lines }), "cases.jsonl"));
    const wrong = cases.filter(({ id }) => report.includes(`${id}: `)).map(({ id }) => id);
    const { results } = await evaluate(cases, model);
    const found = results.filter((result) => result.wrong || result.id === nearTie);
    expect(found.map(({ id }) => id)).toEqual(wrong);
    expect(report).toContain(`${cases.length}  ${(100 * (1 - wrong.length / cases.length)).toFixed(1)}%`);
  });

  it("shows what app.ts answers", async () => {
    const typed = /^> (.*\n)/gm;
    const input = [...session.matchAll(typed)].map(([, line]) => line);
    const replace = {
      "process.stdin": `(await import("node:stream")).Readable.from(${JSON.stringify(input)})`,
      "await generator.dispose();": "",
    };
    const [first, ...rest] = (await runFile([6], replace)).split("\n");
    const [shown, ...restShown] = session.replace(typed, "").split("\n");
    expect(input[0]).toBe(`${nearTie}\n`);
    expect(first).toBeOneOf([shown, expect.stringMatching(/^What should I use for "room"/)]);
    expect(rest).toEqual(restShown);
  });
});
