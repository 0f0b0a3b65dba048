import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serveDesk } from "../cli/chat/fixtures.ts";
import { COMMAND } from "../support/build-command.ts";
import { GRANITE } from "../support/test-models.ts";

test("surecall chat reads a pipe to its end, and then exits", async () => {
  const { mcp } = await serveDesk();
  const model = ["--model", GRANITE, "--threads", "1", "--no-prefix-cache"];
  const limits = ["--max-steps", "1", "--max-tokens", "8"];
  const chat = promisify(execFile)(process.execPath, [COMMAND, "chat", "--mcp", mcp, ...model, ...limits]);
  chat.child.stdin?.end("/tools\nWhat is the capital of France?\n");
  expect((await chat).stdout).toMatch(/^desk\n {2}look .* {2}wait {2}runs\n.*Paris/s);
});
