import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { LlamaModel } from "../../src/index.ts";
import { logitDistance } from "../../src/train/check-logits.ts";
import { LessonWriter } from "../../src/train/lessons.ts";
import { runTrainer } from "../../src/train/trainer.ts";
import { COMMAND } from "../support/build-command.ts";
import { runCommand } from "../support/run-command.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { GRANITE, TEST_GGUF } from "../support/test-models.ts";
import { example } from "./examples.ts";

const GRANITE_BASE = "ibm-granite/granite-4.0-350m";
const TEST_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct";

const CITIES = ["Oslo", "Rome", "Lima", "Kyiv", "Pune", "Graz", "Nice", "Bern", "Cork", "Baku"];
const weather = {
  name: "weather",
  parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};

it("gives llama.cpp an adapter with the logits that PyTorch has", async () => {
  const folder = temporaryFolder();
  const untrained = await LlamaModel.load(GRANITE, { threads: 1, gpu: false, contextSize: 256 });
  const writer = new LessonWriter(untrained, [weather], { keyOrder: "any" });
  const [sample, ...lessons] = await Promise.all(
    CITIES.slice(0, 3).map((city) => writer.write(example(`Rain in ${city}?`, { weather: { city } }))),
  );
  const steps = [null, null, "adapter.gguf"].map((adapter) => ({ rate: 1e-3, lessons, adapter }));
  writeFileSync(
    join(folder, "plan.json"),
    JSON.stringify({ base: GRANITE_BASE, rank: 16, alpha: 32, steps, sample }),
  );
  const losses: number[] = [];
  const torch = await runTrainer(folder, [GRANITE], { threads: 1 }, (progress) => {
    if (progress.event === "step") losses.push(progress.loss);
  });
  expect(losses[2]).toBeLessThan(losses[0] / 2);

  const lora = join(folder, "adapter.gguf");
  const trained = await LlamaModel.load(GRANITE, { threads: 1, gpu: false, contextSize: 256, lora });
  expect(await logitDistance(trained, sample, torch)).toBeLessThan(0.2);
  expect(await logitDistance(untrained, sample, torch)).toBeGreaterThan(2);
  await Promise.all([trained.dispose(), untrained.dispose()]);
});

function trainingFlags(base: string): { root: string; flags: string[] } {
  const lines = CITIES.map((city) => ({ input: `Rain in ${city}?`, value: { city } }));
  const root = temporaryFolder({
    "examples.jsonl": lines.map((line) => JSON.stringify(line)).join("\n"),
    "schema.json": JSON.stringify(weather.parameters),
  });
  const files = [
    join(root, "examples.jsonl"),
    "--schema",
    join(root, "schema.json"),
    "-o",
    join(root, "desk"),
  ];
  return {
    root,
    flags: ["train", ...files, "-m", TEST_GGUF, "--base", base, "--epochs", "4", "--threads", "1"],
  };
}

it("resumes after a kill, and makes a folder that `call` takes", async () => {
  const { root, flags } = trainingFlags(TEST_BASE);
  const first = spawn(process.execPath, [COMMAND, ...flags], { stdio: ["ignore", "ignore", "pipe"] });
  first.stderr.resume();
  const checkpoint = join(root, "desk.surecall-train", "checkpoint.pt");
  await vi.waitUntil(() => existsSync(checkpoint) || first.exitCode !== null, { timeout: 500_000 });
  first.kill("SIGKILL");
  // Python shares the pipe, so it has ended too.
  await once(first, "close");
  expect(existsSync(join(root, "desk"))).toBe(false);

  const { code, stdout, stderr } = await runCommand(...flags);
  expect(stderr).toMatch(/going on after step [1-9]/);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/On 2 examples .*before: .*after: /s)]);
  expect(readdirSync(root).sort()).toEqual(["desk", "examples.jsonl", "schema.json"]);

  const call = await runCommand("call", "-m", join(root, "desk"), "--threads", "1", "Rain in Oslo?");
  expect(JSON.parse(call.stdout)).toEqual({ city: expect.any(String) });
});

it("refuses a base that the file was not made from, and leaves nothing", async () => {
  const { root, flags } = trainingFlags(GRANITE_BASE);
  const { code, stderr } = await runCommand(...flags);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`was not made from ${GRANITE_BASE}`)]);
  expect(readdirSync(root).sort()).toEqual(["examples.jsonl", "schema.json"]);
});
