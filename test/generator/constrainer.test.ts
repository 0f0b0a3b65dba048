import { expect, test } from "vitest";
import {
  BudgetTooSmallError,
  Constrainer,
  DeadEndError,
  EnumConstraint,
  JsonSchemaConstraint,
  RegexConstraint,
} from "../../src/index.ts";
import { scriptedModel, textOfTokens } from "../support/fake-models.ts";

// The colon is the script's, because healing takes it back from the prompt.
const wanting = (script: string) => new Constrainer(scriptedModel("llama3", "Say", `:${script}`));

test.each(["yes", "yesterday"])("an enum reaches %s, with the prompt's last space healed", async (word) => {
  const model = scriptedModel("llama3", "Say:", ` ${word}`);
  const text = await new Constrainer(model).generate("Say: ", new EnumConstraint(["no", "yes", "yesterday"]));
  expect(text).toBe(word);
  expect(textOfTokens("llama3", model.passes[0])).toBe("<|begin_of_text|>Say:");
});

test("start tokens are not doubled, and text never becomes a control token", async () => {
  const model = scriptedModel("llama3", "Say:", "1");
  const prefix = [{ special: "<|begin_of_text|>" }, "<|eot_id|>", "Sa", "y:"];
  await new Constrainer(model).generate(prefix, new RegexConstraint("^\\d$"));
  expect(model.passes[0]).toEqual([...(model.startTokens ?? []), ...model.tokenize("<|eot_id|>Say:")]);
});

test("JSON is closed when the budget runs out", async () => {
  const constraint = new JsonSchemaConstraint({ type: "array", items: { type: "integer" }, minItems: 1 });
  const constrainer = wanting("[1, 2, 3, 4, 5]");
  expect(await constrainer.generate("Say:", constraint)).toBe("[1, 2, 3, 4, 5]");
  expect(await constrainer.generate("Say:", constraint, { maxLength: 6 })).toBe("[1, 2]");
});

test("a keyword that is only validated still gives no invalid result", async () => {
  const constraint = new JsonSchemaConstraint(
    { type: "string", pattern: "^(.+)\\1$" },
    { unsupported: "validate" },
  );
  expect(await wanting('"papa"').generate("Say:", constraint)).toBe('"papa"');
  await expect(wanting('"dad"').generate("Say:", constraint)).rejects.toMatchObject({
    name: "ValidationError",
  });
});

test("a callback stops at the first complete text", async () => {
  const text = await wanting("One two. Three.").generate("Say:", (text) => [true, text.endsWith(".")]);
  expect(text).toBe("One two.");
});

test("a callback sees whole characters, and gets its way against the model", async () => {
  const text = await wanting("no").generate("Say:", (text) => {
    if (/\p{Surrogate}/u.test(text)) throw new Error("A split character");
    return ["𓀀é".startsWith(text), text === "𓀀é"];
  });
  expect(text).toBe("𓀀é");
});

test("a callback that is never complete ends in a typed error", async () => {
  const constrainer = wanting("a b c d e f");
  await expect(constrainer.generate("Say:", () => [true, false], { maxTokens: 3 })).rejects.toThrow(
    BudgetTooSmallError,
  );
  for (const limit of ["maxTokens", "maxLength"]) {
    const text = constrainer.generate("Say:", () => [true, false], { [limit]: 3 });
    await expect(text).rejects.toMatchObject({ limit });
  }
  await expect(constrainer.generate("Say:", (text) => [text === "a", false])).rejects.toThrow(DeadEndError);
});
