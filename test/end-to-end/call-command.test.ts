import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NOTE } from "../generator/fixtures.ts";
import { runCommand } from "../support/run-command.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { GRANITE, SHORT_PROMPT, TEST_ONNX } from "../support/test-models.ts";

test("surecall call prints only the call on stdout", async () => {
  const flags = ["--functions", "examples/functions.json", "--model", GRANITE, "--threads", "1", "--explain"];
  const { code, stdout, stderr } = await runCommand(
    "call",
    ...flags,
    "What is the weather like today in Brooklyn?",
  );
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    name: "get_current_weather",
    arguments: expect.objectContaining({ location: expect.stringContaining("Brooklyn") }),
  });
  expect(stderr).toMatch(/^name +‹.+› +forced$/m);
  expect(stderr).toMatch(/^arguments +‹.+› +chosen +\d+\.\d%$/m);
});

test("surecall call runs an ONNX folder", async () => {
  const functions = join(temporaryFolder({ "note.json": JSON.stringify([NOTE]) }), "note.json");
  const flags = ["-f", functions, "-m", TEST_ONNX, "--threads", "1", ...SHORT_PROMPT];
  const { code, stdout, stderr } = await runCommand("call", ...flags, "Note: buy milk.");
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({ name: "note", arguments: { text: expect.any(String) } });
});

test("surecall call keeps its prompt's state in the cache folder, unless told not to", async () => {
  const call = (...flags: string[]) =>
    runCommand(
      "call",
      "-f",
      "examples/functions.json",
      "-m",
      GRANITE,
      "--threads",
      "1",
      ...SHORT_PROMPT,
      ...flags,
      "Weather in Oslo?",
    );
  const folder = temporaryFolder();
  const uncached = await call("--prefix-cache", folder, "--no-prefix-cache");
  expect(uncached.code, uncached.stderr).toBe(0);
  expect(readdirSync(folder)).toEqual([]);
  await call("--prefix-cache", folder);
  expect(await call("--prefix-cache", folder)).toEqual(uncached);
  expect(readdirSync(folder)).toHaveLength(1);
});

test("surecall call escapes control characters, and its JSON keeps their value", async () => {
  const text = "\x1b\x7f\u009b\u202e\u2028";
  const schema = join(temporaryFolder({ "s.json": JSON.stringify({ const: text }) }), "s.json");
  const flags = ["--schema", schema, "-m", GRANITE, "--threads", "1", "--coerce", ...SHORT_PROMPT];
  const { stdout, stderr } = await runCommand("call", ...flags, "Go");
  expect(stdout, stderr).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(stdout)).toBe(text);
});
