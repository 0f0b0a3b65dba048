import { AutoModelForCausalLM, Tensor } from "@huggingface/transformers";
import { expect, it, onTestFinished, vi } from "vitest";
import { HuggingfaceModel } from "../../src/models/huggingface/huggingface-model.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { type ToyKind, toyOnnx } from "./toy-onnx.ts";
import { toyTokenizer, toyTokenizerFiles } from "./toy-tokenizer.ts";

type Inputs = { input_ids: Tensor; past_key_values?: Record<string, Tensor> };
type Forward = (inputs: Inputs) => Promise<Record<string, Tensor>>;

const QUICK_FILES = { ...toyTokenizerFiles(toyTokenizer()), "generation_config.json": "{}" };
const run = (from: number, length: number) => Array.from({ length }, (_, i) => from + i);

/** A toy model whose every pass goes through `wrap`. */
async function load(kind: ToyKind, wrap: (forward: Forward) => Forward): Promise<HuggingfaceModel> {
  const folder = temporaryFolder({ ...toyOnnx(kind), ...QUICK_FILES });
  const loaded = await AutoModelForCausalLM.from_pretrained(folder, {
    session_options: { intraOpNumThreads: 1 },
  });
  onTestFinished(async () => void (await loaded.dispose()));
  loaded.forward = wrap(loaded.forward.bind(loaded)) as typeof loaded.forward;
  return HuggingfaceModel.load(loaded, { tokenizer: folder });
}

/** Makes each pass take time by a false clock, and records how much. */
function slowed(tokenMs: number, passes: number[]): (forward: Forward) => Forward {
  let now = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  return (forward) => (inputs) => {
    passes.push(inputs.input_ids.size * tokenMs);
    now += inputs.input_ids.size * tokenMs;
    return forward(inputs);
  };
}

it.each([
  { tokenMs: 0.5, longest: 128 },
  { tokenMs: 5, longest: 250 },
  { tokenMs: 20, longest: 640 },
  { tokenMs: 250, longest: 2000 },
])("at $tokenMs ms a token, passes take up to $longest ms", async ({ tokenMs, longest }) => {
  const passes: number[] = [];
  const model = await load("gpt2", slowed(tokenMs, passes));
  await model.predict(run(10, 300), { count: 1 });
  expect(passes[0]).toBe(16 * tokenMs);
  expect(Math.max(...passes.slice(1))).toBe(longest);
  expect(model.evaluatedTokens).toBe(300);
});

it("sees an abort between chunks, on a runtime that never waits for the event loop", async () => {
  const passes: number[] = [];
  const controller = new AbortController();
  const likeWasm: Forward = async () => {
    setImmediate(() => controller.abort(new Error("Enough")));
    const key = new Tensor("float32", new Float32Array(4), [1, 1, 1, 4]);
    return { logits: new Tensor("float32", new Float32Array(4), [1, 1, 4]), "present.0.key": key };
  };
  const model = await load("gpt2", () => slowed(1e6, passes)(likeWasm));
  await expect(model.predict(run(10, 900), { count: 1, signal: controller.signal })).rejects.toThrow(
    "Enough",
  );
  expect(passes.length).toBeLessThan(4);
});

// Only a browser's runtime can download a buffer, which is simulated here. On Node, WebGPU is refused.
it.each(["gpt2", "recurrent"] as const)("frees every simulated GPU buffer of a %s graph", async (kind) => {
  const live = new Map<object, Tensor>();
  let downloads = 0;
  // onnxruntime's own GPU tensor, around a buffer that is only a key.
  const upload = (tensor: Tensor): Tensor => {
    const buffer = {};
    live.set(buffer, tensor);
    const download = async () => ++downloads && tensor.data;
    const dispose = () => expect(live.delete(buffer)).toBe(true);
    const { fromGpuBuffer } = Object(tensor.ort_tensor.constructor);
    return new Tensor(fromGpuBuffer(buffer, { dataType: "float32", dims: tensor.dims, download, dispose }));
  };
  const model = await load(kind, (forward) => async (inputs) => {
    const past = inputs.past_key_values ?? {};
    for (const [name, tensor] of Object.entries(past)) {
      if (tensor.location === "gpu-buffer") past[name] = live.get(tensor.ort_tensor.gpuBuffer) as Tensor;
    }
    const { logits, ...cache } = await forward(inputs);
    return {
      logits,
      ...Object.fromEntries(Object.entries(cache).map(([name, each]) => [name, upload(each)])),
    };
  });

  // Steps, rewinds, snapshots and restores.
  const [one, other] = [run(10, 60), run(500, 60)];
  for (const tokens of [one, [...one, 7], [...one, 8, 9], other, one, [5], other]) {
    await model.predict(tokens, { count: 1, guesses: [{ tokens: [13, 14], chance: 1 }] });
    expect(live.size).toBeLessThanOrEqual(1);
  }
  await model.dispose();
  expect([live.size, downloads > 0]).toEqual([0, true]);
});
