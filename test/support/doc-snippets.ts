import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format } from "node:util";
import { vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { HuggingfaceModel } from "../../src/models/huggingface/huggingface-model.ts";
import { LlamaModel } from "../../src/models/llama/llama-model.ts";
import type { Model } from "../../src/models/model.ts";
import { ROOT } from "./root.ts";
import { GRANITE, TEST_ONNX } from "./test-models.ts";

export interface SnippetOptions {
  /**
   * What every source in the code loads as. Default: Granite, or for ONNX the 135M model, on one thread.
   * The library keeps a model that it loaded from a source string, so give a test file one for each source.
   */
  readonly model?: Model;
  /** The blocks to run, by position. Default: all. */
  readonly blocks?: readonly number[];
  /** Text to swap, such as a port or a path. Each key must occur in the code. */
  readonly replace?: Readonly<Record<string, string>>;
}

/** The fenced blocks of one language in a page, whose path starts at the repository's root. */
export function snippetsOf(page: string, language = "ts"): string[] {
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(/^```(\S*).*\r?\n([\s\S]*?)^```/gm);
  return [...blocks].filter(([, tag]) => tag === language).map(([, , code]) => code);
}

/** Runs a page's `ts` blocks as one module against src/, and returns all that they printed. */
export async function runSnippets(page: string, options: SnippetOptions = {}): Promise<string> {
  const { model, blocks, replace = {} } = options;
  const all = snippetsOf(page);
  const chosen = blocks?.map((index) => all[index]) ?? all;
  if (chosen.length === 0 || !chosen.every(Boolean)) throw new Error(`${page} lacks the blocks to run`);
  let code = chosen.join("\n");
  for (const [text, substitute] of Object.entries(replace)) {
    if (!code.includes(text)) throw new Error(`The code of ${page} does not hold ${text}`);
    code = code.replaceAll(text, () => substitute);
  }

  let printed = "";
  const print = (text: unknown) => {
    printed += text;
    return true;
  };
  // Inside the repository, where the code finds its packages and vitest compiles it.
  const folder = mkdtempSync(join(ROOT, "test", ".snippets-"));
  const spies = [
    vi.spyOn(console, "log").mockImplementation((...values) => print(`${format(...values)}\n`)),
    vi.spyOn(process.stdout, "write").mockImplementation(print),
    ...substituteModel(model),
  ];
  try {
    const file = join(folder, "page.ts");
    writeFileSync(file, code.replace(/(?<=from |import\()"surecall(\/[^"]+)?"/g, sourceOfEntry));
    await import(file);
    return printed;
  } finally {
    for (const spy of spies) spy.mockRestore();
    rmSync(folder, { recursive: true });
  }
}

/** Goes through the manifest, so that a page cannot import what the package does not export. */
function sourceOfEntry(specifier: string, subpath = ""): string {
  const entry = (manifest.exports as Record<string, { default: string }>)[`.${subpath}`];
  if (!entry) throw new Error(`The package does not export ${specifier}`);
  return JSON.stringify(join(ROOT, entry.default.replace(/^\.\/dist\/(.*)\.js$/, "src/$1.ts")));
}

function substituteModel(model: Model | undefined) {
  const loadLlama = LlamaModel.load.bind(LlamaModel);
  const loadOnnx = HuggingfaceModel.load.bind(HuggingfaceModel);
  return [
    vi
      .spyOn(LlamaModel, "load")
      .mockImplementation(
        async (_source, options) =>
          (model as LlamaModel) ?? loadLlama(GRANITE, { ...options, threads: 1, gpu: false }),
      ),
    vi
      .spyOn(HuggingfaceModel, "load")
      .mockImplementation(
        async (_source, options) =>
          (model as HuggingfaceModel) ??
          loadOnnx(TEST_ONNX, { ...options, threads: 1, device: "cpu", dtype: undefined }),
      ),
  ];
}
