import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { makeCall } from "../../src/cli/call.ts";
import { explainToken } from "../../src/cli/explain.ts";
import { runtimeOf } from "../../src/models/load-model.ts";
import { readFunctionsFile } from "../../src/node/functions-file.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { runCommand } from "../support/run-command.ts";

const folder = await mkdtemp(join(tmpdir(), "surecall-"));
afterAll(() => rm(folder, { recursive: true }));

let files = 0;
async function saved(content: string | Buffer) {
  const path = join(folder, `${files++}.json`);
  await writeFile(path, content);
  return path;
}

describe("the file of functions", () => {
  test.each([
    '[{"name": "café"}]',
    '\ufeff[\r\n  {"name": "café"}\r\n]\r\n',
    '{"name": "café"}',
    '{"model": "any", "tools": [{"name": "café"}]}',
    '{"functions": [{"name": "café"}]}',
  ])("%j is read", async (content) => {
    expect(await readFunctionsFile(await saved(content))).toEqual([{ name: "café" }]);
  });

  test("a 64-bit bound keeps its digits", async () => {
    const path = await saved(
      '[{"name": "f", "parameters": {"properties": {"n": {"maximum": 9223372036854775807}}}}]',
    );
    expect(await readFunctionsFile(path)).toMatchObject([
      { parameters: { properties: { n: { maximum: 2n ** 63n - 1n } } } },
    ]);
  });

  test.each([
    ["", /not valid JSON/],
    ["null", /needs a name/],
    [Buffer.from('[{"name": "café"}]', "latin1"), /utf-8/i],
  ])("%j is refused", async (content, message) => {
    await expect(readFunctionsFile(await saved(content))).rejects.toThrow(message);
  });
});

test.each([
  ["missing/Model.GGUF", "llama"],
  ["hf:owner/repo:Q8_0", "llama"],
  ["package.json", "llama"],
  ["package.json/model.gguf", "llama"],
  ["owner/repo", "onnx"],
  [folder, "onnx"],
])("the source %s goes to %s", (source, runtime) => {
  expect(runtimeOf(source)).toBe(runtime);
});

test("an explained token cannot steer the terminal", () => {
  const wanted = { text: "\u009b2J", probability: 0.5 };
  expect(
    explainToken({ id: 1, stage: "name", text: "\u001b\n", origin: "overruled", probability: 0.25, wanted }),
  ).toMatch(/^name +‹\\u001b\\n› +overruled +25\.0% +wanted ‹\\u009b2J› at 50\.0%$/);
});

test.each([
  [[], /missing\.gguf/],
  [["--functions", "missing.json"], /Cannot read the functions in missing\.json/],
  [["--functions", await saved("[]")], /list of functions is empty/],
  [["--functions", await saved('[{"name": "f", "parameters": {"required": 1}}]')], /"f" at #\/required/],
  [["--function-call", "nope"], /Known functions: "get_current_weather"/],
  [["--max-tokens", "many"], /not a number/],
  [["--dtype", "q4"], /--dtype does not apply/],
])("surecall call %j fails with one line", async (flags, message) => {
  const functions = flags.includes("--functions") ? [] : ["-f", "examples/functions.json"];
  const result = await runCommand("call", ...functions, "-m", "missing.gguf", ...flags, "Go");
  expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/^error: .+\n$/) });
  expect(result.stderr).toMatch(message);
});

describe("a call that is not what the model meant", () => {
  async function pay(euros: number, flags: object) {
    const stderr = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => stderr.mockRestore());
    const parameters = {
      type: "object",
      properties: { euros: { type: "integer", maximum: 500 } },
      required: ["euros"],
    };
    const functions = await saved(JSON.stringify([{ name: "pay", parameters }]));
    const model = scriptedModel([{ name: "pay", arguments: { euros } }]);
    const result = await makeCall(
      `Pay ${euros}`,
      { model: "unused", functions, ...flags },
      async () => model,
    ).catch((error) => error);
    return { result, stderr: stderr.mock.calls.join("\n") };
  }

  test("is an error, which --explain traces", async () => {
    const { result, stderr } = await pay(1200, { explain: true });
    expect(result).toMatchObject({ name: "ValueRejectedError" });
    expect(stderr).toMatch(
      /‹0› +unmasked\n.*problem: pay \/euros: the model meant 1200, which breaks "maximum"$/s,
    );
  });

  test("is printed with a warning under --coerce", async () => {
    const { result, stderr } = await pay(1200, { coerce: true });
    expect(JSON.parse(result).arguments).toEqual({ euros: 500 });
    expect(stderr).toMatch(/^warning: .* \/euros\.$/);
  });

  test("is an error where the budget cut it", async () => {
    const { result, stderr } = await pay(456, { maxLength: 12 });
    expect(result).toMatchObject({ name: "TruncatedOutputError", cutBy: "budget" });
    expect(stderr).toMatch(/^partial: /);
  });
});
