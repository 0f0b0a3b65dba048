import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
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

const PYTHON = fileURLToPath(new URL("../../python/", import.meta.url));

function python(code: string, ...args: string[]): string {
  const run = ["run", "--with-requirements", "train.py", "python", "-B", "-c", code, ...args];
  return execFileSync("uv", run, { cwd: PYTHON, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

/** The test model with one matrix in 5 bits, as a file that an adapter cannot be merged into. */
function coarseModel(): string {
  const path = join(temporaryFolder(), "coarse.gguf");
  const code = `
import sys, gguf
source = gguf.GGUFReader(sys.argv[1])
writer = gguf.GGUFWriter(sys.argv[2], source.fields["general.architecture"].contents())
for key, field in source.fields.items():
    if not key.startswith("GGUF.") and key != "general.architecture":
        writer.add_key_value(key, field.contents(), field.types[0], field.types[-1])
for tensor in source.tensors:
    data, kind = tensor.data, tensor.tensor_type
    if tensor.name == "blk.3.ffn_up.weight":
        data, kind = gguf.dequantize(data, kind), gguf.GGMLQuantizationType.Q5_0
        data = gguf.quantize(data, kind)
    writer.add_tensor(tensor.name, data, raw_dtype=kind)
writer.write_header_to_file(), writer.write_kv_data_to_file(), writer.write_tensors_to_file()`;
  python(code, TEST_GGUF, path);
  return path;
}

it.each([
  { as: "merged weights", base: GRANITE_BASE, file: () => GRANITE, adapter: undefined },
  { as: "an adapter", base: TEST_BASE, file: coarseModel, adapter: "adapter.gguf" },
])("gives llama.cpp $as with the logits that PyTorch has", async ({ base, file, adapter }) => {
  const [folder, weights] = [temporaryFolder(), file()];
  const options = { threads: 1, gpu: false, contextSize: 256 } as const;
  const untrained = await LlamaModel.load(weights, options);
  const writer = new LessonWriter(untrained, [weather], { keyOrder: "any" });
  const [sample, ...lessons] = await Promise.all(
    CITIES.slice(0, 3).map((city) => writer.write(example(`Rain in ${city}?`, { weather: { city } }))),
  );
  const steps = [null, null, null, null, "model"].map((output) => ({ rate: 1e-3, lessons, output }));
  writeFileSync(
    join(folder, "plan.json"),
    JSON.stringify({ base, rank: 16, alpha: 32, noise: 0, steps, sample }),
  );
  const losses: number[] = [];
  const torch = await runTrainer(folder, [weights], { threads: 1 }, (progress) => {
    if (progress.event === "step") losses.push(progress.loss);
  });
  expect(losses.at(-1)).toBeLessThan(losses[0] / 2);
  expect(torch.files).toEqual({ weights: "model.gguf", adapter });

  const lora = adapter && join(folder, "model", adapter);
  const trained = await LlamaModel.load(join(folder, "model", "model.gguf"), { ...options, lora });
  expect(await logitDistance(trained, sample, torch)).toBeLessThan(0.3);
  expect(await logitDistance(untrained, sample, torch)).toBeGreaterThan(2);
  await Promise.all([trained.dispose(), untrained.dispose()]);
});

it("swaps the words of loose lessons for near ones, but never for a word of another reply", () => {
  const code = `
import json, torch, neighbours
texts = ["", "Say", "Ġon", "On", "Ġonto", "Ġoff", "OFF", "7", "Ġfar", "Ġaway"]
near = {"Ġon", "On", "Ġonto", "Ġoff", "OFF", "7"}
embeddings = torch.tensor([[1.0, index / 100] if text in near else [-1.0, index / 100] for index, text in enumerate(texts)])
neighbours.NEIGHBOURS = 4
lessons = [{"prompt": [1, word, 0], "reply": [], "loose": True} for word in [2, 7] * 200]
lessons += [{"prompt": [1, 5, 0], "reply": [1], "loose": False} for _ in range(50)]
neighbours.swap_tokens(lessons, embeddings, texts)
print(json.dumps([sorted({"".join(texts[t] for t in each["prompt"]) for each in part}) for part in (lessons[:400:2], lessons[1:400:2], lessons[400:])]))`;
  expect(JSON.parse(python(code))).toEqual([["SayOn", "SayĠon", "SayĠonto"], ["Say7"], ["SayĠoff"]]);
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
