import { join } from "node:path";
import { afterEach, expect, it } from "vitest";
import { configure } from "../../src/index.ts";
import { type ScriptedReply, scriptedModel } from "../../src/testing/index.ts";
import { runSnippets } from "../support/doc-snippets.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

afterEach(() => configure({ model: undefined }));

/** Each page gets a source of its own, since the model of a source is loaded once. */
async function run(page: string, script: ScriptedReply[], store?: string) {
  const model = scriptedModel(script);
  const file = store && { [`"${store}"`]: JSON.stringify(join(temporaryFolder({}), store)) };
  const replace = { "granite.gguf": `${page}.gguf`, ...file };
  const printed = await runSnippets(`docs/${page}.md`, { model, replace });
  expect(model.prompts).toHaveLength(script.length);
  return { printed, prompts: model.prompts };
}

it("runs the page on programs", async () => {
  // The call of `ring` is forced whole, so the model is not asked for it.
  const script = [{ output: ["fellow"] }, "Descartes", "1637", "Browning", "1855"];
  expect((await run("programs", script, "runs.db")).printed).toBe("Ding!\n");
});

it("runs the page on conversations", async () => {
  const call = { name: "send", arguments: { to: "Bo", text: "Ana is late." } };
  const { printed, prompts } = await run(
    "conversations",
    [call, "I told Bo.", "Gladly.", call, "Done."],
    "chats.db",
  );
  expect(printed).toBe("To Bo: Ana is late.\nI told Bo.\nGladly.");
  expect(prompts[3]).toContain("Be brief.");
});

it("runs the page on plugins", async () => {
  const script = ["Scattering.", { name: "poet", arguments: { subject: "rain" } }, "Drip, drop.", "Hello."];
  const { prompts } = await run("plugins", script);
  expect(prompts[0]).toContain("Answer in one sentence.");
  expect(prompts[3]).toContain("tool: Drip, drop.");
});

it("runs the page on many tools", async () => {
  const { printed } = await run("many-tools", [{ name: "archive_invoices", arguments: {} }, "Archived."]);
  expect(printed).toMatch(/^(Offered 2 of 9 tools: archive_invoices, \w+\.\n){2}$/);
});
