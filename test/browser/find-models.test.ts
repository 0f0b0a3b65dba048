import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findModels } from "../../examples/playground/find-models.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

test("only the ONNX models in a folder are served", () => {
  const parent = temporaryFolder({ "a.gguf": "" });
  for (const path of ["my model/onnx", "half-made/onnx", "pytorch"])
    mkdirSync(join(parent, path), { recursive: true });
  for (const name of ["my model", "pytorch"]) writeFileSync(join(parent, name, "config.json"), "{}");
  expect(findModels(parent)).toEqual({ "my-model": join(parent, "my model") });
  expect(findModels(join(parent, "missing"))).toEqual({});
});
