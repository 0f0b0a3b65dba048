import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import OpenAI from "openai";
import { expect, it, onTestFinished } from "vitest";
import { COMMAND } from "../support/build-command.ts";
import { runCommand } from "../support/run-command.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { SHORT_PROMPT, TEST_GGUF } from "../support/test-models.ts";
import { adapterFile, writeTrainedFolder } from "../support/trained-folder.ts";

const SMALL = [
  ...SHORT_PROMPT,
  "--threads",
  "1",
  "--gpu",
  "off",
  "--context-size",
  "512",
  "--no-prefix-cache",
];
const schema = { type: "object", properties: { urgent: { type: "boolean" } }, required: ["urgent"] };

const triageIn = (folder: string) =>
  writeTrainedFolder(join(folder, "triage"), {
    schema,
    functions: [{ name: "answer", parameters: schema }],
    prompt: "{text}",
  });

it("labels a table with only the folder, and does not resume with another adapter", async () => {
  const folder = temporaryFolder({ "in.csv": "text\nThe server is on fire\n" });
  const [model, out] = [await triageIn(folder), join(folder, "out.csv")];
  const batch = () => runCommand("batch", join(folder, "in.csv"), "--model", model, "--out", out, ...SMALL);
  expect(await batch()).toMatchObject({ code: 0 });
  expect(readFileSync(out, "utf8")).toMatch(/^\W*text,urgent,.*\s+The server is on fire,(true|false),/);

  writeFileSync(join(model, "adapter.gguf"), adapterFile({ seed: 2 }));
  expect(await batch()).toMatchObject({ code: 1, stderr: expect.stringContaining("the model triage") });
});

it("serves a folder beside its base, and exits cleanly at SIGTERM", async () => {
  const models = ["--model", await triageIn(temporaryFolder()), "--model", `base=${TEST_GGUF}`];
  const server = spawn(process.execPath, [COMMAND, "serve", ...models, "--port", "0", "-q", ...SMALL]);
  onTestFinished(() => void server.kill("SIGKILL"));
  const exit = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exit]);
  const client = new OpenAI({ baseURL: line.split(" ").at(-1), apiKey: "unused" });

  const names = (await client.models.list()).data.map(({ id }) => id);
  expect(names).toEqual(["triage", "base"]);
  const request = { messages: [{ role: "user" as const, content: "Hello" }], max_tokens: 24 };
  const replies = await Promise.all(
    names.map((model) => client.chat.completions.create({ ...request, model })),
  );
  expect(replies.map(({ model }) => model)).toEqual(names);
  expect(JSON.parse(String(replies[0].choices[0].message.content)), "it answers to its schema").toBeTypeOf(
    "object",
  );
  server.kill("SIGTERM");
  expect(await exit).toEqual([0, null]);
});
