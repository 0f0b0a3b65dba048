import { expect, test } from "vitest";
import { KeyHabits } from "../../src/engine/speculation/habits.ts";
import { PromptLookup } from "../../src/engine/speculation/prompt-lookup.ts";
import { type FunctionDefinition, Generator, type Model } from "../../src/index.ts";
import { commonPrefixLength } from "../../src/models/cache/prefill.ts";
import { CUES, FUNCTIONS, hermesCall } from "../generator/fixtures.ts";
import { randomModel, scriptedModel } from "../support/fake-models.ts";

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

const NOTE: FunctionDefinition = {
  name: "note",
  parameters: { type: "object", properties: { what: { type: "string" }, count: { type: "integer" } } },
};

test.each([
  ["a date, whose digits are no numbers", "on 2031-04-15 we had 3", "2031-04-15"],
  ["an address", "ask bob@x.example, who had 3", "bob@x.example"],
  ["a time", "at 19:05, we had 3", "19:05"],
  ["a URL, without the full stop", "see https://x.example/a. we had 3", "https://x.example/a"],
])("%s is guessed whole, also where the opening brace is a choice", async (_, request, what) => {
  const json = `{"what": "${what}", "count": 3}`;
  const model = drafting(scriptedModel("qwen3", CUES.qwen3, hermesCall("note", json)));
  expect((await new Generator([NOTE], model).generate(request)).argumentsJson).toBe(json);
  expect(model.passes).toBe(1);
});

test("the key after the latest is guessed before one that was skipped", () => {
  const continuations = new PromptLookup("").after('{"b": 1, "', new KeyHabits(["a", "b", "c"]));
  expect(continuations.map(([key]) => key)).toEqual(['c"', 'a"']);
});

test("a number is expected to end only where it is one of the request's", () => {
  const chanceOfEnd = (json: string) => new PromptLookup("take 45").after(json, new KeyHabits([]))[0][1];
  expect(chanceOfEnd('{"a": 45')).toBeGreaterThan(0.5);
  expect(chanceOfEnd('{"a": 99')).toBeLessThan(0.5);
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

test("later replies are drafted from the keys of earlier ones, and never from their values", async () => {
  const text = { type: "string" };
  const parameters = { type: "object", properties: { seat: text, meal: text, flight: text } };
  const functions = [{ name: "cancel_trip" }, { name: "check_in", parameters }];
  const passesFor = async (request: string, flight: string) => {
    const model = drafting(
      scriptedModel("qwen3", CUES.qwen3, hermesCall("check_in", `{"flight": "${flight}"}`)),
    );
    const { calls } = await new Generator(functions, model).respond(request);
    expect(calls[0].arguments).toEqual({ flight });
    return model.passes;
  };
  const first = await passesFor("Check in for Blue Seven", "Blue Seven");
  for (const _ of [1, 2, 3]) await passesFor("Check in for Blue Seven", "Blue Seven");
  expect([first > 1, await passesFor("Check in for Red Nine", "Red Nine")]).toEqual([true, 1]);
  expect(await passesFor("Check in", "Blue Seven")).toBe(await passesFor("Check in", "Green Four"));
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
