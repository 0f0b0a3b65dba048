import { expect, test } from "vitest";
import { Generator } from "../../src/index.ts";
import { scriptedModel } from "../support/fake-models.ts";

/** The arguments from a model whose first choice is `wanted`, and whose second is `runnerUp`. */
async function written(value: object, wanted: string, runnerUp: string) {
  const parameters = { type: "object", properties: { x: value }, required: ["x"] };
  const model = scriptedModel("qwen3", '"arguments":', {
    [` {"x": ${wanted}`]: 0.9,
    [` {"x": ${runnerUp}`]: 0.1,
  });
  return (await new Generator([{ name: "f", parameters }], model).generate("Go")).arguments;
}

test.each([
  [{ type: "integer" }, '1, "y": 2}', "10}", 1],
  [{ type: "integer" }, "1]", "10}", 1],
  [{ type: "integer" }, "1", "10}", 1],
  [{ type: "string" }, '"Oslo", "y": 2}', '"Oslo fjord"}', "Oslo"],
  [{ enum: ["Oslo", "Oslo fjord"] }, '"Oslo, Norway"}', '"Oslo fjord"}', "Oslo"],
])("%j ends where the model ends it with a refused mark: %s", async (schema, wanted, runnerUp, x) => {
  expect(await written(schema, wanted, runnerUp)).toEqual({ x });
});

test("a number that may not end is not extended by the model's second choice", async () => {
  await expect(written({ type: "integer", minimum: 10 }, '1, "y": 2}', "12}")).rejects.toMatchObject({
    problems: [{ meant: 1, keyword: "minimum" }],
  });
});

test("a refused opening quote does not end a list", async () => {
  const numbers = { type: "array", items: { type: "integer" } };
  expect(await written(numbers, '[1, "a"]}', "[1, 2]}")).toEqual({ x: [1, 2] });
});
