import { join } from "node:path";
import { expect, test } from "vitest";
import { asFunction } from "../../src/batch/bare-schema.ts";
import { makeCall } from "../../src/cli/call.ts";
import { readCallFlags } from "../../src/cli/call-flags.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const STOP = { name: "stop", parameters: { type: "object" } };
const schema = { enum: ["billing", "other"] };

function trained(fields: object) {
  const file = { format: 1, weights: "a.gguf", adapter: "a.gguf", base: "a/b", functions: [STOP], ...fields };
  return temporaryFolder({ "surecall.json": JSON.stringify(file), "a.gguf": "" });
}

test("a trained folder supplies its functions and its system message", async () => {
  const model = trained({ system: "Be brief." });
  expect(await readCallFlags({ model })).toMatchObject({ functions: [STOP], system: "Be brief." });
});

test("a call prints the value of a trained schema", async () => {
  const model = trained({ schema, functions: [asFunction(schema).definition] });
  const scripted = scriptedModel([{ name: "answer", arguments: { value: "billing" } }]);
  expect(await makeCall("I was charged twice.", { model }, async () => scripted)).toBe('"billing"');
});

test("a flag that is given wins", async () => {
  const model = trained({ schema, system: "Be brief." });
  const functions = join(temporaryFolder({ "f.json": '[{"name": "go"}]' }), "f.json");
  const settings = await readCallFlags({ model, functions, system: "Be kind." });
  expect(settings).toMatchObject({ functions: [{ name: "go" }], system: "Be kind." });
  expect(settings.schema).toBeUndefined();
});
