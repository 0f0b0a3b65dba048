import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import {
  describeModel,
  identifyModel,
  isSameModel,
  type ModelChoice,
} from "../../src/jobs/model-identity.ts";
import { readTrainedFolder } from "../../src/models/trained/trained-folder.ts";
import { type Files, temporaryFolder } from "../support/temporary-folder.ts";
import { adapterFile } from "../support/trained-folder.ts";

const TRAINED = { format: 1, weights: "base.gguf", adapter: "adapter.gguf", base: "a/b", functions: [] };

const folderWith = (fields: object = {}, files: Files = {}) =>
  temporaryFolder({
    "surecall.json": JSON.stringify({ ...TRAINED, ...fields }),
    "base.gguf": "weights",
    "adapter.gguf": adapterFile(),
    ...files,
  });

it("finds none in another source", async () => {
  for (const source of [temporaryFolder(), "package.json", "missing", "hf:owner/repo:Q8_0"])
    expect(await readTrainedFolder(source)).toBeUndefined();
});

it("reads a file that an editor has saved, with every digit", async () => {
  const text = `\ufeff${JSON.stringify(TRAINED).slice(0, -1)},\r\n"schema": {"maximum": 9223372036854775807}}`;
  expect(await readTrainedFolder(folderWith({}, { "surecall.json": text }))).toEqual({
    ...TRAINED,
    schema: { maximum: 2n ** 63n - 1n },
  });
});

it.each([
  [{ format: 2, weights: null }, /format 2.*Update surecall/],
  [{ format: undefined }, /"format" must be 1/],
  [{ weights: "../base.gguf" }, /"weights" must be the name of a file in the folder/],
  [{ adapter: "..\\adapter.gguf" }, /"adapter" must be/],
  [{ functions: [{ name: "f" }] }, /"functions" must be/],
  [{ calibration: { slope: null, intercept: 0 } }, /"calibration" must be/],
  [{ system: 1 }, /"system" must be a string/],
  [{ adapter: "other.gguf" }, /lacks its file other\.gguf/],
  [{ weights: "m-00001-of-00002.gguf" }, /lacks its file m-00002-of-00002\.gguf/],
])("refuses %j", async (fields, message) => {
  await expect(readTrainedFolder(folderWith(fields, { "m-00001-of-00002.gguf": "" }))).rejects.toThrow(
    message,
  );
});

it.each(["", '{"format": 1', "[]"])("names a damaged file: %j", async (text) => {
  await expect(readTrainedFolder(folderWith({}, { "surecall.json": text }))).rejects.toMatchObject({
    name: "ModelLoadError",
    message: expect.stringMatching(/^Cannot read .*surecall\.json: /),
  });
});

describe("a job's model", () => {
  const agree = async (one: ModelChoice, other: ModelChoice) =>
    isSameModel(await identifyModel(one), await identifyModel(other));

  it("is the same in a copy of the folder, whatever else lies there", async () => {
    const [model, copy] = [folderWith(), temporaryFolder({ "results.json": "[]" })];
    cpSync(model, copy, { recursive: true });
    expect(await agree({ model }, { model: copy })).toBe(true);
  });

  it("differs by each of the folder's files", async () => {
    const others = [
      folderWith({ system: "Be brief." }),
      folderWith({}, { "base.gguf": "other weights" }),
      folderWith({}, { "adapter.gguf": adapterFile({ seed: 2 }) }),
    ];
    for (const model of others) expect(await agree({ model: folderWith() }, { model })).toBe(false);
  });

  it("differs by the content of --lora, also where the base is known only by name", async () => {
    const model = "hf:owner/repo:Q8_0";
    const [lora, other] = [1, 2].map(() => join(folderWith(), "adapter.gguf"));
    expect(await agree({ model, lora }, { model, lora: other })).toBe(true);
    expect(await agree({ model, lora }, { model })).toBe(false);
    writeFileSync(other, adapterFile({ seed: 2 }));
    expect(await agree({ model, lora }, { model, lora: other })).toBe(false);
    expect(describeModel(await identifyModel({ model, lora }))).toMatch(/Q8_0 --lora \([\da-f]{16}\)$/);
  });
});
