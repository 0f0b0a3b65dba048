import { AutoModelForCausalLM, AutoTokenizer, env } from "@huggingface/transformers";
import fc from "fast-check";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { InvalidArgumentError } from "../../src/core/errors.ts";
import { ModelLoadError, ModelNotFoundError } from "../../src/models/errors.ts";
import { HuggingfaceModel, type HuggingfaceOptions } from "../../src/models/huggingface/huggingface-model.ts";
import { platform as browser } from "../../src/models/platform/browser.ts";
import { platform } from "../../src/models/platform/node.ts";
import { type Files, temporaryFolder } from "../support/temporary-folder.ts";
import { mockHub } from "./mock-hub.ts";
import { TOY_CONTEXT, toyOnnx } from "./toy-onnx.ts";

const toy = toyOnnx("gpt2");
const run = (from: number, length: number) => Array.from({ length }, (_, i) => from + i);

async function load(source: Parameters<typeof HuggingfaceModel.load>[0], options?: HuggingfaceOptions) {
  const model = await HuggingfaceModel.load(source, { threads: 1, ...options });
  onTestFinished(() => model.dispose());
  return model;
}

describe("graphs", () => {
  it.each(["gpt2", "recurrent", "cacheless"] as const)("a %s graph keeps no stale state", async (kind) => {
    const model = await load(temporaryFolder(toyOnnx(kind)));
    const fresh = await load(temporaryFolder(toyOnnx("cacheless")));
    const edit = fc.record({ drop: fc.nat(80), add: fc.nat(300), from: fc.integer({ min: 10, max: 9000 }) });
    let tokens = [1];
    for (const { drop, add, from } of fc.sample(edit, { seed: 1, numRuns: 12 })) {
      tokens = [...tokens.slice(0, Math.max(1, tokens.length - drop)), ...run(from, add)].slice(0, 400);
      const expected = await fresh.predict(tokens, { count: 1 });
      const actual = await model.predict(tokens, { count: 1 });
      expect(actual.logits[0]).toBeCloseTo(expected.logits[0], 3);
    }
  });

  it("returns a recurrent state to the prefix that prompts share", async () => {
    const model = await load(temporaryFolder(toyOnnx("recurrent")));
    const ask = (from: number) => model.predict([...run(10, 100), ...run(from, 40)], { count: 1 });
    await ask(1000);
    await ask(2000);
    const before = model.evaluatedTokens;
    await ask(3000);
    await ask(4000);
    expect(model.evaluatedTokens - before).toBe(80);
  });

  it.each(["recurrent", "cacheless"] as const)("evaluates no guess on a %s graph", async (kind) => {
    const model = await load(temporaryFolder(toyOnnx(kind)));
    await model.predict([10], { count: 1 });
    await model.predict([10, 11, 12], { count: 1, guesses: [{ tokens: [13, 14, 15], chance: 1 }] });
    expect(model.evaluatedTokens).toBe(kind === "recurrent" ? 3 : 4);
  });

  it("stops guessing on a graph that gives only the last position's logits", async () => {
    const folder = temporaryFolder({ ...toy, "generation_config.json": "{}" });
    const loaded = await AutoModelForCausalLM.from_pretrained(folder, {
      session_options: { intraOpNumThreads: 1 },
    });
    const forward = loaded.forward.bind(loaded);
    loaded.forward = async (inputs) => {
      const { logits, ...cache } = await forward(inputs);
      return { ...cache, logits: logits.slice(null, logits.dims[1] - 1, null) };
    };
    const model = await load(loaded, { tokenizer: folder });
    const expected = await model.predict([10, 11, 12], { count: 1 });
    await model.predict([10], { count: 1 });
    const options = { count: 1, guesses: [{ tokens: [13, 14, 15], chance: 1 }] };
    expect((await model.predict([10, 11, 12], options)).logits[0]).toBeCloseTo(expected.logits[0], 3);
    const before = model.evaluatedTokens;
    await model.predict([10, 11, 12, 20, 21], options);
    expect(model.evaluatedTokens - before).toBe(2);
    await loaded.dispose();
  });

  it("ranks no padding beyond the vocabulary", async () => {
    const model = await load(temporaryFolder(toy));
    expect((await model.predict([1], { count: 40_000 })).tokens).toHaveLength(32_000);
  });
});

describe("loading", () => {
  it("reads the context size, every end token and chat_template.jinja", async () => {
    const model = await load(
      temporaryFolder({
        ...toy,
        "generation_config.json": '{"eos_token_id": [2, 0]}',
        "chat_template.jinja": "{{ messages }}",
      }),
    );
    expect(model.contextSize).toBe(TOY_CONTEXT);
    expect([...model.vocabulary.endTokens]).toEqual([2, 0]);
    expect(model.chatTemplate).toEqual({ source: "{{ messages }}", bosToken: "<s>", eosToken: "</s>" });
  });

  it("leaves a loaded model to its owner", async () => {
    const folder = temporaryFolder({ ...toy, "generation_config.json": "{}" });
    const loaded = await AutoModelForCausalLM.from_pretrained(folder);
    const tokenizer = await AutoTokenizer.from_pretrained(folder);
    await expect(load(loaded)).rejects.toThrow(InvalidArgumentError);

    const first = await load(loaded, { tokenizer });
    const expected = await first.predict([1, 50], { count: 3 });
    await first.dispose();
    expect(await (await load(loaded, { tokenizer })).predict([1, 50], { count: 3 })).toEqual(expected);
    await loaded.dispose();
  });

  it.each(["config.json", "tokenizer.json", "tokenizer_config.json", "onnx/model.onnx"])(
    "tells a missing %s from a corrupt one",
    async (file) => {
      const { [file]: _, ...others } = toy;
      const missing = await load(temporaryFolder(others)).catch((error) => error);
      expect(missing).toBeInstanceOf(ModelNotFoundError);
      expect(missing.message).toContain(file);
      for (const corrupt of ["not a model", "{}"].slice(0, file === "tokenizer_config.json" ? 1 : 2)) {
        await expect(load(temporaryFolder({ ...others, [file]: corrupt }))).rejects.toThrow(ModelLoadError);
      }
    },
  );

  it("refuses a missing folder, an unknown device and an unknown dtype", async () => {
    await expect(load("./no/such/folder")).rejects.toThrow(ModelNotFoundError);
    await expect(load(temporaryFolder(toy), { device: "abacus" })).rejects.toThrow(/abacus/);
    await expect(load(temporaryFolder(toy), { dtype: "q3" })).rejects.toThrow(/q3/);
  });
});

describe("the device", () => {
  afterEach(() => {
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
  });

  /** The devices of all loads. One on a GPU fails, and any other runs. */
  function watchDevices(): unknown[] {
    const devices: unknown[] = [];
    const real = AutoModelForCausalLM.from_pretrained.bind(AutoModelForCausalLM);
    vi.spyOn(AutoModelForCausalLM, "from_pretrained").mockImplementation((source, options) => {
      devices.push(options?.device);
      return options?.device ? Promise.reject(new Error("Out of memory")) : real(source, options);
    });
    return devices;
  }

  it.each(["darwin", "win32"] as const)("is the CPU by default on %s", async (system) => {
    vi.spyOn(process, "platform", "get").mockReturnValue(system);
    expect(await platform.findGpuDevice()).toBeUndefined();
  });

  it("cannot be WebGPU on Node, where reading the cache would abort the process", async () => {
    const folder = temporaryFolder({ ...toy, "generation_config.json": "{}" });
    const loaded = await AutoModelForCausalLM.from_pretrained(folder);
    onTestFinished(async () => void (await loaded.dispose()));
    expect(loaded.sessions.model.config.device).toBe("cpu");
    loaded.sessions.model.config.device = "webgpu";
    await expect(load(loaded, { tokenizer: folder })).rejects.toThrow(/back from WebGPU/);

    const devices = watchDevices();
    await expect(load(folder, { device: "webgpu" })).rejects.toThrow(InvalidArgumentError);
    expect(devices).toEqual([]);
  });

  it("is the CPU on Node after CUDA has failed", async () => {
    const devices = watchDevices();
    vi.spyOn(platform, "findGpuDevice").mockResolvedValue("cuda");
    await load(temporaryFolder(toy));
    expect(devices).toEqual(["cuda", undefined]);
  });

  it("is not tried again in a browser after a failed session, and the error says what to do", async () => {
    const devices = watchDevices();
    vi.spyOn(platform, "findGpuDevice").mockResolvedValue("webgpu");
    vi.spyOn(platform, "survivesFailedSession", "get").mockReturnValue(browser.survivesFailedSession);
    await expect(load(temporaryFolder(toy))).rejects.toThrow(/Out of memory\. .*"wasm" in a new worker/);
    expect(devices).toEqual(["webgpu"]);
  });

  it.each([
    ["webgpu", async () => ({ destroy() {} })],
    [undefined, () => Promise.reject(new Error("The device is lost."))],
  ])("is %s in a browser, by whether the GPU starts", async (expected, requestDevice) => {
    vi.stubGlobal("navigator", { gpu: { requestAdapter: async () => ({ requestDevice }) } });
    expect(await browser.findGpuDevice()).toBe(expected);
  });
});

describe("downloading", () => {
  async function useHub(files: Files) {
    const entries = Object.entries(files).map(([name, body]) => [`/owner/toy/resolve/main/${name}`, body]);
    const hub = await mockHub(Object.fromEntries(entries));
    const { remoteHost, cacheDir } = env;
    Object.assign(env, { remoteHost: hub.url, cacheDir: temporaryFolder() });
    onTestFinished(() => void Object.assign(env, { remoteHost, cacheDir }));
    return hub;
  }

  it.each([undefined, "{{ messages }}"])("caches a model whose template is %j", async (template) => {
    const hub = await useHub(template ? { ...toy, "chat_template.jinja": template } : toy);
    const onProgress = vi.fn();
    const online = await load("owner/toy", { onProgress });
    const { loaded, total } = onProgress.mock.lastCall?.[0] ?? {};
    expect(total).toBeGreaterThanOrEqual(toy["onnx/model.onnx"].length);
    expect(loaded).toBe(total);

    hub.close();
    onProgress.mockClear();
    const offline = await load("owner/toy", { onProgress });
    expect(onProgress).not.toHaveBeenCalled();
    expect(offline.chatTemplate?.source).toBe(template);
    expect(await offline.predict([1], { count: 3 })).toEqual(await online.predict([1], { count: 3 }));
  });

  it("reports a model that the hub lacks, and a hub that is down", async () => {
    const hub = await useHub({});
    await expect(load("owner/toy")).rejects.toThrow(ModelNotFoundError);
    hub.close();
    await expect(load("owner/toy")).rejects.toThrow(ModelNotFoundError);
  });
});
