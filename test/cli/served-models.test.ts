import { expect, test } from "vitest";
import { withServedModels } from "../../src/cli/served-models.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { runCommand } from "../support/run-command.ts";

async function serve(...given: string[]) {
  const disposed: string[] = [];
  let names: string[] = [];
  const load = async (source: string) => {
    if (source === "missing") throw new Error("No such model");
    return Object.assign(scriptedModel([]), {
      name: "Base",
      dispose: async () => void disposed.push(source),
    });
  };
  const error = await withServedModels(given, load, async (models) => {
    names = Object.keys(models);
  }).catch(String);
  return { names, disposed, error };
}

test("a model has its own name, or the one before its source", async () => {
  expect(await serve("https://a.test/m.gguf?v=1", "gpt-4o=b.gguf")).toEqual({
    names: ["Base", "gpt-4o"],
    disposed: ["https://a.test/m.gguf?v=1", "b.gguf"],
  });
});

test("two of one name are refused, and a failure frees what was loaded", async () => {
  expect(await serve("a.gguf", "b.gguf")).toMatchObject({
    disposed: ["a.gguf", "b.gguf"],
    error: expect.stringMatching(/the name "Base".*--model NAME=b\.gguf/),
  });
  expect(await serve("a.gguf", "missing")).toEqual({
    names: [],
    disposed: ["a.gguf"],
    error: "Error: No such model",
  });
});

test("--lora is refused beside several models", async () => {
  const { stderr } = await runCommand("serve", "-m", "a.gguf", "-m", "b.gguf", "--lora", "c.gguf");
  expect(stderr).toMatch(/^error: --lora is for one model/);
});
