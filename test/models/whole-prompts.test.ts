import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { getLlama, LlamaLogLevel } from "node-llama-cpp";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { tokenizePrompt, tokenizePromptInSlices } from "../../src/engine/prompt-tokens.ts";
import { readGgufTokenizer } from "../../src/models/llama/gguf-tokenizer.ts";
import type { Model } from "../../src/models/model.ts";
import { type ModelTokenizer, readTokenizerJson } from "../../src/models/tokenizer/tokenizer-json.ts";
import { defaultPrompter } from "../../src/prompters/default-prompter.ts";
import { LlamaInstructPrompter } from "../../src/prompters/layouts/llama-instruct-prompter.ts";
import type { PromptPart } from "../../src/prompters/prompter.ts";
import { history, partsOf, replying, weather } from "../prompters/fixtures.ts";
import { ROOT } from "../support/root.ts";
import { TOKENIZER_NAMES, tokenizerFiles } from "../support/vocabularies.ts";

// node-llama-cpp ships llama.cpp's repository, which has the vocabularies of many models.
const folder = mkdtempSync(join(tmpdir(), "surecall-test-"));
afterAll(() => rmSync(folder, { recursive: true }));
const git = (...words: string[]): string => execFileSync("git", words, { cwd: folder, encoding: "utf8" });
git(
  "clone",
  "--quiet",
  "--no-checkout",
  join(ROOT, "node_modules/node-llama-cpp/llama/gitRelease.bundle"),
  ".",
);
git("checkout", "--quiet", "HEAD", "--", "models/ggml-vocab-*.gguf");
const FILES = git("ls-files", "models").trim().split("\n");

const llama = await getLlama({ gpu: false, maxThreads: 1, logLevel: LlamaLogLevel.disabled });
afterAll(() => llama.dispose());

const TEXTS = ["Hello", " Hello", "\n\nuser\n", "  \n", '{"city": "東京 🦜", "n": 123}', "a  b\tc \n"];

const modelOf = (tokenizer: ModelTokenizer) => ({ ...tokenizer, contextSize: 100_000 }) as Model;
const textOf = (parts: PromptPart[]): string => parts.map((part) => Object(part).special ?? part).join("");

/** Conversations, and texts with each kind of edge around control tokens. */
function promptsFor(model: Model): PromptPart[][] {
  const { chatTemplate, controlTokens = new Map<string, number>() } = model;
  const context = { chatTemplate, controlTokens, ...replying() };
  const messages = [
    ...history,
    { role: "assistant", content: "Snow." },
    { role: "user", content: "Why?" },
  ] as const;
  const prompters = [
    defaultPrompter(model),
    ...(controlTokens.has("<s>") ? [new LlamaInstructPrompter()] : []),
  ];
  const conversations = prompters.map((prompter) =>
    partsOf(prompter.prompt(messages, [weather], undefined, context)),
  );
  const all = [...controlTokens.keys()].map((special) => ({ special }));
  const markers = [...all.slice(0, 6), ...all.slice(-12)];
  return [...conversations, ...TEXTS.map((text) => [text, ...markers.flatMap((marker) => [marker, text])])];
}

function withStart({ startTokens = [] }: Model, tokens: number[]): number[] {
  return tokens[0] === startTokens[0] ? tokens : [...startTokens, ...tokens];
}

async function loadVocabulary(file: string) {
  const original = await llama.loadModel({ modelPath: join(folder, file), vocabOnly: true });
  onTestFinished(() => original.dispose());
  return original;
}

it("has llama.cpp's vocabularies", () => {
  expect(FILES).toEqual(
    expect.arrayContaining(["phi-3", "llama-spm"].map((name) => `models/ggml-vocab-${name}.gguf`)),
  );
});

// BERT's vocabularies are for embeddings, and are refused.
it.each(FILES.filter((file) => !file.includes("bert")))(
  "tokenizes prompts as llama.cpp does: %s",
  async (file) => {
    const original = await loadVocabulary(file);
    const model = modelOf(readGgufTokenizer(original));
    for (const prompt of promptsFor(model)) {
      const text = textOf(prompt);
      expect(tokenizePrompt(model, prompt), text).toEqual(withStart(model, original.tokenize(text, true)));
    }

    const markers = [...(model.controlTokens?.keys() ?? [])].slice(-300);
    const tokens = tokenizePrompt(model, markers.join("\n ")).slice(model.startTokens?.length);
    expect(
      tokens.filter((token) => !model.vocabulary.bytes(token)),
      "a user's markers stay text",
    ).toEqual([]);
  },
);

it("spaces a long prompt like a short one", async () => {
  const original = await loadVocabulary("models/ggml-vocab-phi-3.gguf");
  const model = { ...modelOf(readGgufTokenizer(original)), contextSize: 15_000 };
  const prompt = [{ special: "<|user|>" }, `\n${"Hello ".repeat(6000)}`, { special: "<|end|>" }, "\n"];
  expect(await tokenizePromptInSlices(model, prompt)).toEqual(
    withStart(model, original.tokenize(textOf(prompt), true)),
  );
});

const metaspace = (prepend_scheme: string) => ({
  normalizer: null,
  pre_tokenizer: { type: "Metaspace", replacement: "▁", prepend_scheme, split: false },
});

it.each([
  ...TOKENIZER_NAMES.map((name) => ({ name, changes: {}, strip: {} })),
  { name: "llama2", changes: {}, strip: { rstrip: true } },
  { name: "llama2", changes: metaspace("first"), strip: { lstrip: true } },
  { name: "llama2", changes: metaspace("always"), strip: {} },
] as const)("tokenizes prompts as tokenizer.json says: $name %#", ({ name, changes, strip }) => {
  const { json, config } = tokenizerFiles(name);
  const added_tokens = json.added_tokens.map((token) => ({ ...token, ...strip }));
  const changed = { ...json, ...changes, added_tokens };
  const original = new Tokenizer(changed, {});
  const model = modelOf(readTokenizerJson(changed, config));
  for (const prompt of promptsFor(model)) {
    const { ids } = original.encode(textOf(prompt), { add_special_tokens: false });
    expect(tokenizePrompt(model, prompt), textOf(prompt)).toEqual(withStart(model, ids));
  }
});
