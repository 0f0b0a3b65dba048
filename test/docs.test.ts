import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { JsonSchemaConstraint, Vocabulary } from "../src/index.ts";
import { scriptedModel } from "../src/testing/index.ts";
import { runSnippets, snippetsOf } from "./support/doc-snippets.ts";
import { ROOT } from "./support/root.ts";
import { temporaryFolder } from "./support/temporary-folder.ts";

const DOCS = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const BENCHMARKS = readdirSync(join(ROOT, "bench"))
  .map((name) => `bench/${name}/README.md`)
  .filter((page) => existsSync(join(ROOT, page)));

const proseOf = (page: string) => readFileSync(join(ROOT, page), "utf8").replace(/^```[\s\S]*?^```/gm, "");

function relativeLinksOf(page: string): string[] {
  const links = proseOf(page)
    .replace(/`[^`\n]*`/g, "")
    .matchAll(/\]\(([^)\s]+)\)/g);
  return [...links].map(([, link]) => link).filter((link) => !URL.canParse(link));
}

/** As GitHub makes them from the headings. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(page: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

/** Prints what a call returns, where the page only gives it in a comment or leaves it unused. */
const printing = (...calls: string[]) =>
  Object.fromEntries(calls.map((call) => [call, `console.log(${call})`]));

describe("links", () => {
  it.each(["README.md", ...DOCS, ...BENCHMARKS])("in %s lead to a file and a heading", (page) => {
    expect(relativeLinksOf(page).filter((link) => !leadsSomewhere(page, link))).toEqual([]);
  });

  it("lead from the README to every page", () => {
    expect(relativeLinksOf("README.md")).toEqual(expect.arrayContaining(DOCS));
  });
});

describe("the code", () => {
  it("on the generator calls, replies, streams and constrains", async () => {
    const call = { name: "get_weather", arguments: { city: "Oslo" } };
    const model = scriptedModel([call, call, "Take one.", "Paris", "1234"]);
    const replace = printing(
      'await constrainer.generate("The capital of France is ", new EnumConstraint(["Berlin", "Paris"]))',
    );
    expect(await runSnippets("docs/generator.md", { model, replace })).toBe("Oslo\nTake one.Paris\n");
    expect(model.prompts[2]).toContain("tool: Rain, 9 °C");
  });

  it("on JSON Schema gives what its comments say", async () => {
    const replace = printing("matcher.accept(0x31)", "matcher.accept(0x37)", "matcher.canEnd()");
    expect(await runSnippets("docs/json-schema.md", { replace })).toBe("true\nfalse\nfalse\n");
  });

  it("on the architecture allows the bytes that its example lists", () => {
    const page = "docs/architecture.md";
    const bytes = Array.from({ length: 256 }, (_, byte) => byte);
    const vocabulary = new Vocabulary([...bytes.map((byte) => Uint8Array.of(byte)), null], {
      endTokens: [256],
    });
    const schema = JSON.parse(snippetsOf(page, "json")[0]);
    const constraint = new JsonSchemaConstraint(schema, { extraKeys: false, whitespace: "compact" });
    const rows = [...proseOf(page).matchAll(/^\| `(\{".*?)` \| (.*?) \|/gm)];
    expect(rows).not.toEqual([]);
    for (const [, written, listed] of rows) {
      const matcher = constraint.start(vocabulary);
      for (const byte of Buffer.from(written)) expect(matcher.accept(byte)).toBe(true);
      const mask = matcher.mask();
      const allowed = bytes.filter((byte) => mask[byte >>> 5] & (1 << (byte & 31)));
      expect(allowed.map((byte) => `\`${String.fromCharCode(byte)}\``).sort()).toEqual(
        listed.split(", ").sort(),
      );
    }
  });

  it("on models makes one of your own, which a generator can use", async () => {
    const use = `
      import { Generator } from "surecall";
      const myRuntime = { nextLogits: async () => Array.from({ length: 257 }, (_, id) => +(id === 0x62)) };
      console.log(await new Generator([{ name: "a" }, { name: "b" }], model).chooseFunction("Which?"));`;
    const replace = { "  },\n};": `  },\n};${use}` };
    expect(await runSnippets("docs/models.md", { blocks: [1], replace })).toBe("b\n");
  });

  it("on call formats reads the call that it shows", async () => {
    const use = `
      import { Generator } from "surecall";
      import { FAMILIES } from "../support/call-families.ts";
      import { writing } from "../support/family-models.ts";
      const model = writing(FAMILIES.json, "<call get_weather><city>Oslo</end></call>");
      const functions = [{ name: "get_weather", parameters: { properties: { city: { type: "string" } } } }];
      const prompter = { prompt: () => "<|user|><|assistant|>", format };
      console.log((await new Generator(functions, model, { prompter }).respond("Go")).calls[0].argumentsJson);`;
    const replace = { "\n};": `\n};${use}` };
    expect(await runSnippets("docs/call-formats.md", { replace })).toBe('{"city": "Oslo"}\n');
  });

  it("on tools runs one with its context", async () => {
    const model = scriptedModel([{ name: "count_stock", arguments: { item: "apples" } }]);
    const replace = printing('await callTool([stock], call, { context: new Map([["apples", 7]]) })');
    expect(await runSnippets("docs/tools.md", { model, blocks: [0], replace })).toContain("content: '7'");
  });

  it("on tools keeps those of an MCP server that only read", async () => {
    const replace = {
      '"mcp-server-filesystem"': `${JSON.stringify(join(ROOT, "node_modules/.bin/mcp-server-filesystem"))}, stderr: "ignore"`,
      '"./notes"': JSON.stringify(temporaryFolder({})),
      '=== "reads");': '=== "reads"); console.log(tools.map(({ name }) => name)); await client.close();',
    };
    const names = await runSnippets("docs/tools.md", { blocks: [1], replace });
    expect(names).toContain("read_text_file");
    expect(names).not.toContain("write_file");
  });

  it("on sections gives the text shown", async () => {
    const replace = { "\n);": "\n); console.log(text);" };
    expect([await runSnippets("docs/sections.md", { replace })]).toEqual(
      snippetsOf("docs/sections.md", "text"),
    );
  });

  it("on storage keeps a turn in a file", async () => {
    const file = join(temporaryFolder({}), "chats.db");
    await runSnippets("docs/storage.md", {
      model: scriptedModel(["Good morning."]),
      replace: { '"chats.db"': JSON.stringify(file) },
    });
    expect(readFileSync(file, "latin1")).toContain("Good morning.");
  });

  it("on testing passes its own two assertions", async () => {
    expect.assertions(2);
    await runSnippets("docs/testing.md");
  });

  it("on extraction finds each item at its place", async () => {
    const output = [
      { payer: "Norvik AS", amount: "1,200 euros" },
      { payer: "Delta Mills", amount: "480 euros" },
    ];
    expect(
      await runSnippets("docs/extraction.md", {
        model: scriptedModel([
          { output },
          { name: "book_room", arguments: { day: "3 March 2026", nights: "two" } },
        ]),
        replace: { "hf:Qwen/Qwen3-1.7B-GGUF/": "" },
      }),
    ).toBe("Norvik AS Norvik AS\nDelta Mills Delta Mills\n2026-03-03 2\n");
  });

  it("on documents gives a total with its page", async () => {
    const model = scriptedModel([{ output: { total: "541.20" } }]);
    const replace = {
      '"examples/invoices': `"${ROOT.replaceAll("\\", "/")}/examples/invoices`,
      "models/granite.gguf": "documents.gguf",
    };
    expect(await runSnippets("docs/documents.md", { model, replace })).toBe("541.2 2\n");
  });

  it("on batches answers each row", async () => {
    const model = scriptedModel([4, 20].map((minutes) => ({ name: "set_timer", arguments: { minutes } })));
    expect(await runSnippets("docs/batch.md", { model })).toBe("tea 4\n2 20\n");
  });
});
