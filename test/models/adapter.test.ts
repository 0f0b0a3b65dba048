import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  Generator,
  InstructModelPrompter,
  type LlamaOptions,
  loadModel,
  type Model,
} from "../../src/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { loadTestLlama, TEST_GGUF, TEST_ONNX } from "../support/test-models.ts";
import { adapterFile, writeTrainedFolder } from "../support/trained-folder.ts";

const SMALL = { threads: 1, gpu: false, contextSize: 512 } as const;
const VALUES = "blk.0.attn_v.weight";

const saved = (content: Uint8Array | string, name = "adapter.gguf") =>
  join(temporaryFolder({ [name]: content }), name);

const pair = (name: string, a: number[], b: number[]) =>
  adapterFile({ shapes: { [`${name}.lora_a`]: a, [`${name}.lora_b`]: b } });

async function load(source: string, options: LlamaOptions = {}) {
  const model = await loadModel(source, { ...SMALL, ...options });
  onTestFinished(() => model.dispose());
  return model;
}

const bestLogit = async (model: Model) => (await model.predict([100, 200, 300], { count: 1 })).logits[0];

it("changes the logits, also in a context that is opened after its file has gone", async () => {
  const lora = saved(adapterFile());
  const onWarning = vi.fn();
  const model = await load(TEST_GGUF, { lora, prefixCache: temporaryFolder(), onWarning });
  const [plain, adapted] = [await bestLogit(await load(TEST_GGUF)), await bestLogit(model)];
  expect(Math.abs(adapted - plain)).toBeGreaterThan(0.2);
  expect(model.training).toBeUndefined();

  rmSync(lora);
  // Predictions that overlap need a larger context. A failure to open it is a warning.
  const together = await Promise.all([1, 2, 3].map(() => bestLogit(model)));
  expect(onWarning).not.toHaveBeenCalled();
  for (const logit of together) expect(Math.abs(logit - adapted)).toBeLessThan(Math.abs(logit - plain));
});

it("never shares a state on disk with the base or another adapter", async () => {
  const prefixCache = temporaryFolder();
  const lora = saved(adapterFile());
  const functions = [
    { name: "pay", description: "Moves money from one account to another." },
    { name: "stop" },
  ];
  async function cost(options: LlamaOptions) {
    const model = await loadTestLlama({ ...SMALL, prefixCache, ...options });
    await new Generator(functions, model, { prompter: new InstructModelPrompter() }).chooseFunction("Pay");
    await model.dispose();
    return model.evaluatedTokens;
  }
  const whole = await cost({});
  expect(await cost({ lora })).toBe(whole);
  expect(await cost({ lora })).toBeLessThan(whole);
  writeFileSync(lora, adapterFile({ seed: 2 }));
  expect(await cost({ lora })).toBe(whole);
  expect(readdirSync(prefixCache)).toHaveLength(3);
});

function withIntegers() {
  const file = adapterFile();
  // The type follows the tensor's name, its count of dimensions and those two.
  file.writeUInt32LE(26, file.indexOf("lora_a") + 6 + 4 + 16);
  return file;
}

it.each([
  ["is no GGUF file", Buffer.from("<html>Not found</html>"), /no GGUF file/],
  ["is cut in its header", adapterFile().subarray(0, 100), /cut short/],
  ["is cut in its weights", adapterFile().subarray(0, -500), /cut short/],
  ["is for another architecture", adapterFile({ architecture: "qwen3" }), /qwen3, and the model is llama/],
  ["is for another width", pair(VALUES, [2, 512], [192, 2]), /incorrect shape/],
  ["is for more layers", pair("blk.99.attn_v.weight", [2, 576], [192, 2]), /another model/],
  ["is for experts", pair(VALUES, [5, 2, 576], [5, 192, 2]), /another model/],
  ["changes tied embeddings", pair("token_embd.weight", [49152, 2], [576, 2]), /Merge it/],
  ["has two ranks", pair("token_embd.weight", [49152, 4], [576, 2]), /differ in rank/],
  ["holds integers", withIntegers(), /not F32/],
  ["is empty", adapterFile({ shapes: {} }), /no weights/],
])("refuses an adapter that %s", async (_, content, reason) => {
  const lora = saved(content);
  const error = await load(TEST_GGUF, { lora }).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "ModelLoadError", message: expect.stringMatching(reason) });
  expect(error.message).toContain(`the adapter ${lora}`);
});

it("refuses what is no adapter, and a model that takes none", async () => {
  const peft = saved("{}", "adapter_model.safetensors");
  await expect(load(TEST_GGUF, { lora: "missing.gguf" })).rejects.toThrow(/no adapter at .*missing/);
  await expect(load(TEST_GGUF, { lora: TEST_GGUF })).rejects.toThrow(/no LoRA adapter/);
  for (const lora of [peft, join(peft, "..")])
    await expect(load(TEST_GGUF, { lora })).rejects.toThrow(/convert_lora_to_gguf/);
  await expect(load(TEST_ONNX, { lora: saved(adapterFile()) })).rejects.toThrow(/needs a GGUF model/);
});

it("runs fewer sequences at once with a small share of the memory", async () => {
  expect((await load(TEST_GGUF)).parallel).toBeGreaterThan(1);
  expect((await load(TEST_GGUF, { memoryShare: 1e-6 })).parallel).toBe(1);
});

describe("a trained folder", () => {
  const training = {
    functions: [{ name: "stop", parameters: { type: "object" } }],
    calibration: { slope: 2, intercept: -1 },
  };
  const desk = () => writeTrainedFolder(join(temporaryFolder(), "desk"), training);

  it("is its base with its adapter, under its own name", async () => {
    const model = await load(`${await desk()}/`);
    expect([model.name, model.training]).toEqual(["desk", training]);
    expect(await bestLogit(model)).toBe(
      await bestLogit(await load(TEST_GGUF, { lora: saved(adapterFile()) })),
    );
  });

  it("takes no other adapter, and does not run on ONNX", async () => {
    const folder = await desk();
    await expect(load(folder, { lora: saved(adapterFile()) })).rejects.toThrow(/is a trained model/);
    await expect(loadModel(folder, { runtime: "onnx" })).rejects.toThrow(/runs on llama\.cpp/);
  });
});
