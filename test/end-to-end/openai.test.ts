import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import OpenAI from "openai";
import { expect, it, onTestFinished } from "vitest";
import { COMMAND } from "../support/build-command.ts";
import { runSnippets } from "../support/doc-snippets.ts";
import { runCommand } from "../support/run-command.ts";
import { GRANITE } from "../support/test-models.ts";

const PAGE = "docs/openai.md";

it("runs the page's client in this process", async () => {
  const [{ function: called }] = JSON.parse(await runSnippets(PAGE, { blocks: [0] }));
  expect([called.name, JSON.parse(called.arguments)]).toEqual(["get_weather", { city: "Oslo" }]);
});

it("serves the page's client from the command, and exits cleanly at SIGTERM", async () => {
  const flags = ["--model", GRANITE, "--port", "0", "--threads", "1", "--gpu", "off", "--no-prefix-cache"];
  const server = spawn(process.execPath, [COMMAND, "serve", ...flags], {
    env: { ...process.env, SURECALL_API_KEY: "unused" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  const exit = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exit]);
  expect(line).toMatch(/^Listening on http:\/\/127\.0\.0\.1:[1-9]\d+\/v1$/);
  const baseURL = line.split(" ").at(-1);

  const printed = await runSnippets(PAGE, { blocks: [1], replace: { "http://127.0.0.1:8080/v1": baseURL } });
  expect(printed).toContain("Paris");
  await expect(new OpenAI({ baseURL, apiKey: "wrong" }).models.list()).rejects.toMatchObject({ status: 401 });

  const { completions } = new OpenAI({ baseURL, apiKey: "unused" }).chat;
  const last = completions.stream({
    model: "any",
    messages: [{ role: "user", content: "Hello" }],
    max_tokens: 4,
  });
  last.once("connect", () => server.kill("SIGTERM"));
  expect(await last.finalContent()).not.toBe("");
  expect(await exit).toEqual([0, null]);
});

it("checks its flags before it loads a model", async () => {
  expect(await runCommand("serve", "--model", "missing.gguf", "--port", "70000")).toMatchObject({
    code: 1,
    stderr: "error: port must be an integer from 0 to 65535, not 70000.\n",
  });
});
