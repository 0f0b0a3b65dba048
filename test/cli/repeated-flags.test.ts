import { expect, test } from "vitest";
import { runCommand } from "../support/run-command.ts";

test.each([
  ["call Go -m a.gguf --model=b.gguf", "--model takes one value, but is given twice."],
  ["serve -m a.gguf --port 1 -p 2", "--port takes one value, but is given twice."],
])("surecall %s is refused", async (line, message) => {
  expect(await runCommand(...line.split(" "))).toEqual({
    code: 1,
    stdout: "",
    stderr: `error: ${message}\n`,
  });
});

test("a list and a switch may be repeated", async () => {
  const flags = "-m missing.gguf -q -q --allow-host a.test --allow-host b.test";
  expect((await runCommand("serve", ...flags.split(" "))).stderr).toMatch(/^error: .*missing\.gguf/);
});
