import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { logError } from "../../src/core/terminal.ts";
import { Warnings } from "../../src/server/warnings.ts";
import { runCommand } from "../support/run-command.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const STEERING = "\x1b[2J\x7f\u009b\u202e\u2066";
const ESCAPED = String.raw`\u001b[2J\u007f\u009b\u202e\u2066`;

test("a file's text is escaped in a schema warning and in the result", async () => {
  const parameters = { properties: { [STEERING]: { type: "string", max: 1, description: STEERING } } };
  const folder = temporaryFolder({ "f.json": JSON.stringify([{ name: "f", parameters }]) });
  const { code, stdout, stderr } = await runCommand("types", join(folder, "f.json"));
  expect(code).toBe(0);
  expect(stderr).toContain(`at #/properties/${ESCAPED}/max`);
  expect(stdout).toContain(`* ${ESCAPED}`);
  expect(stdout + stderr).toMatch(/^[ -~\n]+$/);
});

test("a bad argument is escaped", async () => {
  expect((await runCommand("call", `--${STEERING}`)).stderr).toContain(ESCAPED);
});

test("a client's text is escaped in the server's warnings", () => {
  const log = vi.fn();
  new Warnings(log).add(`${STEERING}\n`);
  expect(log.mock.calls).toEqual([[`${ESCAPED}\\n`]]);
});

test("an unexpected error is escaped, and keeps its stack and its cause", () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  logError(new Error(STEERING, { cause: STEERING }));
  const lines = String(log.mock.lastCall).split("\n");
  expect([lines[0], lines[1], lines.at(-1)]).toEqual([
    `Error: ${ESCAPED}`,
    expect.stringMatching(/^ +at /),
    `Caused by ${ESCAPED}`,
  ]);
});

test("the library reaches the console only through what escapes", () => {
  const users = readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && !file.startsWith(`cli${sep}`))
    .filter((file) => /^(?! *\/?[*/]).*\bconsole\.\w/m.test(readFileSync(join("src", file), "utf8")));
  expect(users).toEqual([join("core", "terminal.ts")]);
});
