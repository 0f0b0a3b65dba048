import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { identifyModel, isSameModel } from "../../src/jobs/model-identity.ts";
import { ModelLoadError, ModelNotFoundError } from "../../src/models/errors.ts";
import { loadModel, runtimeOf } from "../../src/models/load-model.ts";
import { findStoredGguf, STORES, searchStore } from "../../src/models/local/stores.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { blobOf, digestOf, LIBRARY, LM_STUDIO, layer, OLLAMA, pulled, useHome } from "./model-stores.ts";

const contentOf = async (source: string) => readFileSync(String(await findStoredGguf(source)), "utf8");

describe("an Ollama model", () => {
  const MODELS = {
    ...pulled(`${LIBRARY}/qwen3/latest`, "latest"),
    ...pulled(`${LIBRARY}/qwen3/4b-q4_K_M`, "4b", layer("projector", "eyes")),
    ...pulled(`${OLLAMA}/manifests/registry.ollama.ai/team/tuned/v1`, "team"),
    ...pulled(`${OLLAMA}/manifests/hf.co/Qwen/Qwen3-4B-GGUF/Q8_0`, "hub"),
  };

  it.each([
    ["ollama:qwen3", "latest"],
    ["ollama:qwen3:4b-q4_K_M", "4b"],
    ["Ollama:Qwen3:4B-Q4_k_m", "4b"],
    ["ollama:library/qwen3", "latest"],
    ["ollama:registry.ollama.ai/library/qwen3:latest", "latest"],
    ["ollama:team/tuned:v1", "team"],
    ["ollama:hf.co/Qwen/Qwen3-4B-GGUF:Q8_0", "hub"],
  ])("is found as %s", async (source, content) => {
    useHome(MODELS);
    expect(await contentOf(source)).toBe(content);
    expect(runtimeOf(source)).toBe("llama");
  });

  it("is in OLLAMA_MODELS, or else in the home folder or the service's", async () => {
    const home = useHome();
    vi.stubEnv("OLLAMA_MODELS", ` "${join(home, "disk")}" `);
    expect(await STORES.ollama.folders()).toEqual([join(home, "disk")]);
    vi.stubEnv("OLLAMA_MODELS", "");
    const service = process.platform === "linux" ? ["/usr/share/ollama/.ollama/models"] : [];
    expect(await STORES.ollama.folders()).toEqual([join(home, OLLAMA), ...service]);
  });

  it("is read from the newer tree first, where a linked list names a build for each runner", async () => {
    const own = JSON.stringify({ layers: [layer("model", "for Ollama")] });
    const wanted = JSON.stringify({ layers: [layer("model", "for llama.cpp")] });
    const manifests = [
      { runner: "mlx", digest: digestOf("never pulled") },
      { runner: "ggml", digest: digestOf(own) },
      { runner: "llamacpp", digest: digestOf(wanted) },
    ];
    const list = JSON.stringify({ manifests });
    const blobs = [list, own, wanted, "for Ollama", "for llama.cpp"].map((text) => [blobOf(text), text]);
    const home = useHome({ ...MODELS, ...Object.fromEntries(blobs) });
    const link = join(home, OLLAMA, "manifests-v2/ollama.com/library/qwen3/latest");
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(home, blobOf(list)), link);
    expect(await contentOf("ollama:qwen3")).toBe("for llama.cpp");
    expect((await searchStore(STORES.ollama, expect.fail)).models).toHaveLength(4);
  });

  it("is the build of a list that was pulled", async () => {
    const manifests = ["llamacpp", "ggml"].map((runner) => ({ runner, layers: [layer("model", runner)] }));
    useHome({ [`${LIBRARY}/a/latest`]: JSON.stringify({ manifests }), [blobOf("ggml")]: "ggml" });
    expect(await contentOf("ollama:a")).toBe("ggml");
  });

  const layers = (...list: object[]) => JSON.stringify({ layers: list });
  it.each([
    ['{"layers": null}', ModelNotFoundError, /no GGUF file/],
    [layers(layer("tensor", "a")), ModelNotFoundError, /no GGUF file/],
    [layers(layer("model", "deleted")), ModelNotFoundError, /lacks its file .*sha256-/],
    [layers(layer("model", "a"), layer("adapter", "a")), ModelLoadError, /LoRA adapter/],
    [layers(layer("model", "a"), layer("model", "a")), ModelLoadError, /split over 2/],
    [layers({ ...layer("model", "a"), digest: "../other" }), ModelLoadError, /latest: .* is not a digest/],
    ['{"layers": [', ModelLoadError, /Cannot read .*latest/],
    ["null", ModelLoadError, /Cannot read .*latest/],
  ])("with the manifest %s is refused", async (manifest, kind, message) => {
    useHome({ [`${LIBRARY}/a/latest`]: manifest, [blobOf("a")]: "a" });
    const error = await findStoredGguf("ollama:a").catch((error) => error);
    expect(error).toBeInstanceOf(kind);
    expect(error.message).toMatch(message);
  });

  it("that is absent is an error with the folder and the next step", async () => {
    const home = useHome(MODELS);
    await expect(findStoredGguf("ollama:qwen3:4b")).rejects.toThrow(
      `There is no ollama:qwen3:4b in ${join(home, OLLAMA)}. Did you mean ollama:qwen3:4b-q4_K_M?`,
    );
    await expect(findStoredGguf("ollama:team/tuned")).rejects.toThrow("Did you mean ollama:team/tuned:v1?");
    useHome();
    await expect(findStoredGguf("ollama:qwen3")).rejects.toThrow("set OLLAMA_MODELS");
  });

  it("is the same for a batch as its file, and another once its tag has moved", async () => {
    const home = useHome(MODELS);
    const first = await identifyModel({ model: "ollama:qwen3" });
    expect(isSameModel(first, await identifyModel({ model: join(home, blobOf("latest")) }))).toBe(true);
    useHome(pulled(`${LIBRARY}/qwen3/latest`, "retrained"));
    expect(isSameModel(first, await identifyModel({ model: "ollama:qwen3" }))).toBe(false);
    // A batch that feeds a queue runs on a machine without the model.
    useHome();
    expect(isSameModel(first, await identifyModel({ model: "ollama:qwen3" }))).toBe(true);
  });

  it("is refused on ONNX", async () => {
    await expect(loadModel("ollama:qwen3", { runtime: "onnx" })).rejects.toThrow(/is a GGUF model/);
  });
});

describe("an LM Studio model", () => {
  const catalogEntry = { dependencies: [{ purpose: "baseModel", modelKeys: ["community/qwen3-4b-gguf"] }] };
  const MODELS = {
    [`${LM_STUDIO}/community/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf`]: "q4",
    [`${LM_STUDIO}/community/Qwen3-4B-GGUF/Qwen3-4B-Q8_0.gguf`]: "q8",
    [`${LM_STUDIO}/team/Seer-GGUF/seer.Q4_0.gguf`]: "seer",
    [`${LM_STUDIO}/team/Seer-GGUF/._seer.Q4_0.gguf`]: "left by macOS",
    [`${LM_STUDIO}/team/Seer-GGUF/mmproj-seer-f16.gguf`]: "eyes",
    [`${LM_STUDIO}/team/Seer-GGUF/downloading_seer.Q8_0.gguf.part`]: "half",
    [`${LM_STUDIO}/team/Vast/Q2_K/vast-Q2_K-00001-of-00002.gguf`]: "first part",
    [`${LM_STUDIO}/team/Vast/Q2_K/vast-Q2_K-00002-of-00002.gguf`]: "second part",
    ".lmstudio/hub/models/qwen/qwen3-4b/manifest.json": JSON.stringify(catalogEntry),
  };

  it.each([
    ["community/Qwen3-4B-GGUF/Qwen3-4B-Q8_0.gguf", "q8"],
    ["qwen3-4b-q8_0", "q8"],
    ["qwen3-4b@q4_k_m", "q4"],
    ["qwen/qwen3-4b@Q8_0", "q8"],
    ["team/Seer-GGUF", "seer"],
    ["seer", "seer"],
    ["vast@q2_k", "first part"],
  ])("is found as %s", async (name, content) => {
    useHome(MODELS);
    expect(await contentOf(`lmstudio:${name}`)).toBe(content);
    expect(runtimeOf(`lmstudio:${name}`)).toBe("llama");
  });

  it("is never guessed", async () => {
    useHome(MODELS);
    await expect(findStoredGguf("lmstudio:qwen3-4b")).rejects.toThrow(
      /fits 2 files.*Q4_K_M.gguf, .*Q8_0.gguf$/,
    );
    for (const name of ["", "qwen3", "team", "qwen3-4b@q4", "seer@q8_0"]) {
      await expect(findStoredGguf(`lmstudio:${name}`)).rejects.toThrow(/^There is no lmstudio:/);
    }
  });

  it("is where the variable, the pointer, the older home or the settings say", async () => {
    const home = useHome();
    const folder = async () => (await STORES.lmstudio.folders()).join();
    expect(await folder()).toBe(join(home, LM_STUDIO));
    mkdirSync(join(home, ".cache/lm-studio"), { recursive: true });
    expect(await folder()).toBe(join(home, ".cache/lm-studio/models"));
    writeFileSync(join(home, ".lmstudio-home-pointer"), `\ufeff${join(home, "moved")}\r\n`);
    expect(await folder()).toBe(join(home, "moved/models"));
    const settings = JSON.stringify({ downloadsFolder: join(home, "disk") });
    vi.stubEnv("LMSTUDIO_HOME", temporaryFolder({ "settings.json": settings }));
    expect(await folder()).toBe(join(home, "disk"));
  });

  it("is found through a linked folder, beside one that leads in a circle", async () => {
    const home = useHome(MODELS);
    symlinkSync(temporaryFolder({ "Far/far.gguf": "far" }), join(home, LM_STUDIO, "linked"));
    symlinkSync(join(home, LM_STUDIO, "loop"), join(home, LM_STUDIO, "loop"));
    expect(await contentOf("lmstudio:linked/far")).toBe("far");
  });
});

it("loads each listed source as the file that was listed, whatever the names", async () => {
  const part = fc.constantFrom("a", "a-GGUF", "b.c", "library", "latest");
  const paths = fc.uniqueArray(fc.tuple(part, part, part), { minLength: 1, maxLength: 5, selector: String });
  const property = fc.asyncProperty(paths, async (names) => {
    const files = names
      .map((parts) => parts.join("/"))
      .map((name) => ({
        ...pulled(`${OLLAMA}/manifests/registry.ollama.ai/${name}`, name),
        [`${LM_STUDIO}/${name}.gguf`]: name,
      }));
    useHome(Object.assign({}, ...files));
    for (const store of Object.values(STORES)) {
      const { models } = await searchStore(store, expect.fail);
      const contents = await Promise.all(models.map(({ source }) => contentOf(source)));
      expect(contents.sort()).toEqual(names.map((parts) => parts.join("/")).sort());
    }
  });
  await fc.assert(property, { seed: 18, numRuns: 20 });
});
