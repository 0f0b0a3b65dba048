import { expect, test } from "vitest";
import { type FunctionDefinition, Generator, type Model } from "../../src/index.ts";
import { commonPrefixLength } from "../../src/models/prefill.ts";
import { randomModel, scriptedModel } from "../support/fake-models.ts";
import { CUES, FUNCTIONS, hermesCall } from "./fixtures.ts";

/** Evaluates every guess ahead, and counts the passes that are left. */
function drafting(model: Model): Model & { passes: number } {
  let known: number[][] = [];
  const counting: Model & { passes: number } = {
    ...model,
    passes: 0,
    predict(tokens, options) {
      if (
        !known.some(
          (each) => each.length === tokens.length && commonPrefixLength(each, tokens) === each.length,
        )
      ) {
        counting.passes++;
        known = [[...tokens]];
        for (const guess of options.guesses ?? []) known.push([...known[known.length - 1], ...guess.tokens]);
      }
      return model.predict(tokens, options);
    },
  };
  return counting;
}

const BOOK: FunctionDefinition = {
  name: "book",
  parameters: {
    type: "object",
    properties: { city: { type: "string" }, nights: { type: "integer" } },
    required: ["city", "nights"],
  },
};

test.each([
  ["Book New York for 12 nights", '{"city": "New York", "nights": 12}'],
  ["book 'são tomé' for 2 nights, 40 of us", '{"city": "são tomé", "nights": 2}'],
])("a call that copies %j in order takes one pass", async (request, json) => {
  const model = drafting(scriptedModel("qwen3", CUES.qwen3, hermesCall("book", json)));
  expect((await new Generator([BOOK], model).generate(request)).argumentsJson).toBe(json);
  expect(model.passes).toBe(1);
});

test("guessing resumes after a wrong guess, also in a reply", async () => {
  const json = '{"city": "Oslo", "nights": 12}';
  const model = drafting(scriptedModel("qwen3", CUES.qwen3, hermesCall("book", json)));
  const { calls } = await new Generator([BOOK], model).respond(
    [{ role: "user", content: [{ type: "text", text: "Not Bergen but Oslo, 12 nights" }] }],
    { toolChoice: "book" },
  );
  expect(calls[0].argumentsJson).toBe(json);
  expect(model.passes).toBeGreaterThan(1);
  expect(model.passes).toBeLessThanOrEqual(3);
});

test("reading the guesses changes no result, whatever the model and the request", async () => {
  const requests = ["", 'Say "a\\" in Zürich 🦜', "'\ud83e' -1.5 or 007", "A Bb ".repeat(500)];
  for (let seed = 0; seed < 16; seed++) {
    const model = randomModel("qwen3", seed);
    const options = { maxTokens: 40, temperature: seed % 3, seed };
    const [plain, drafted] = await Promise.all(
      [model, drafting(model)].map((each) =>
        new Generator([...FUNCTIONS, BOOK], each).generate(requests[seed % requests.length], options),
      ),
    );
    expect({ ...drafted, id: plain.id }).toEqual(plain);
  }
});
