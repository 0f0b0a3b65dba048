import { expect, it } from "vitest";
import { InvalidArgumentError } from "../../src/core/errors.ts";
import { formatFailures } from "../../src/eval/report.ts";
import { type EvalCase, EvalSetError, evaluate } from "../../src/node/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const asking = (city: string): EvalCase => ({
  id: city,
  category: "weather",
  messages: [{ role: "user", content: `Is it raining in ${city}?` }],
  functions: [{ name: "get_weather", parameters }],
  answers: [{ get_weather: { city: [city] } }],
});
const OSLO = { name: "get_weather", arguments: { city: "Oslo" } };

it("scores a model, and reports each case as it ends", async () => {
  const seen: string[] = [];
  const { summary, results } = await evaluate(
    [asking("Oslo"), asking("Bergen")],
    scriptedModel([OSLO, OSLO]),
    {
      onResult: ({ id }) => seen.push(id),
    },
  );
  expect(seen).toEqual(["Oslo", "Bergen"]);
  expect(results.map(({ wrong }) => wrong)).toEqual([undefined, expect.stringContaining("city")]);
  expect(summary).toMatchObject({ errors: 0, overall: { accuracy: { rate: 0.5 }, validity: { rate: 1 } } });
});

it("refuses a malformed case before it runs any", async () => {
  const model = scriptedModel([OSLO]);
  const evaluation = evaluate([asking("Oslo"), { ...asking("Bergen"), answers: [{ other: {} }] }], model);
  await expect(evaluation).rejects.toThrow(EvalSetError);
  await expect(evaluation).rejects.toThrow('cases[1]: an answer calls "other"');
  expect(model.prompts).toEqual([]);
});

it("refuses no cases, and an unknown option", async () => {
  const model = scriptedModel([OSLO]);
  await expect(evaluate([], model)).rejects.toThrow(InvalidArgumentError);
  await expect(evaluate([asking("Oslo")], model, { maxToken: 9 } as never)).rejects.toThrow(/maxToken\b/);
});

it("ends at an abort, which is not counted against the model", async () => {
  const controller = new AbortController();
  const evaluation = evaluate([asking("Oslo"), asking("Bergen")], scriptedModel([OSLO, OSLO]), {
    signal: controller.signal,
    onResult: () => controller.abort(new Error("enough")),
  });
  await expect(evaluation).rejects.toThrow("enough");
});

it("lists the problems of a reply, and the values that were coerced", async () => {
  const short = { ...parameters, properties: { city: { enum: ["Bergen", "Paris"] } } };
  const cases = [{ ...asking("Oslo"), functions: [{ name: "get_weather", parameters: short }] }];
  const { results } = await evaluate(cases, scriptedModel([OSLO]));
  expect(results[0]).toMatchObject({ threw: false, calls: [], problems: [{ path: "/city", meant: "Oslo" }] });
  expect(formatFailures(results)).toContain('  no call of get_weather: I cannot use "Oslo"');
  const coerced = await evaluate(cases, scriptedModel([OSLO]), { coerce: true });
  expect(formatFailures(coerced.results)).toContain("(coerced: /city)");
});
