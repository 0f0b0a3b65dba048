import { expect, test } from "vitest";
import { createFetch } from "../../src/server/create-fetch.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const serve = createFetch(
  scriptedModel(() => "Hello"),
  { onWarning() {} },
);

const TOO_MUCH_WORK = /^The request is too large to compile: it exceeds the limit of 6,000,000 steps[^"]*$/;

async function post(fields: object, to = serve) {
  const body = JSON.stringify({ messages: [{ role: "user", content: "Hi" }], ...fields });
  const headers = { "content-type": "application/json" };
  const response = await to("http://localhost/v1/chat/completions", { method: "POST", headers, body });
  return { status: response.status, message: (await response.json()).error?.message };
}

const tool = (parameters: object, index: number) => ({
  type: "function",
  function: { name: `f${index}`, parameters },
});
const times = (length: number, item: (index: number) => object) =>
  Array.from({ length }, (_, index) => item(index));

test("costly patterns share one budget, and another client is served meanwhile", async () => {
  const schemas = times(10, (index) => ({ properties: { a: { pattern: `^[ab]*a[ab]{${30 + index}}$` } } }));
  const costly = post({ tools: schemas.map(tool) });
  const plain = new Promise((resolve) => setTimeout(resolve, 0)).then(() => post({}));
  expect(await Promise.race([costly, plain])).toEqual({ status: 200 });
  expect(await costly).toEqual({
    status: 400,
    message: expect.stringMatching(TOO_MUCH_WORK),
  });
});

test("the output schema draws on the same budget as the functions", async () => {
  // Each takes over half of the budget.
  const heavy = (first: number) => ({
    properties: { ...times(350, (index) => ({ type: "string", minLength: first + index })) },
  });
  const answer = (schema: object) => ({
    response_format: { type: "json_schema", json_schema: { name: "a", schema } },
  });
  expect(await post({ tools: [tool(heavy(9000), 0)] })).toEqual({ status: 200 });
  expect(await post({ tools: [tool(heavy(9010), 0)], ...answer(heavy(9020)) })).toEqual({
    status: 400,
    message: expect.stringMatching(TOO_MUCH_WORK),
  });
});

test.each([
  ["minLength", { type: "string", minLength: 900_000 }],
  ["minItems", { type: "array", minItems: 200_000 }],
  ["minContains", { type: "array", contains: {}, minContains: 200_000 }],
])("a shortest value that takes long to write is refused, and %s is named", async (keyword, a) => {
  const tools = [tool({ properties: { a }, required: ["a"] }, 0)];
  const refusal = { status: 400, message: expect.stringMatching(`"${keyword}".*limit of 10000 characters`) };
  const named = { type: "function", function: { name: "f0" } };
  expect(await post({ tools, tool_choice: "required" })).toEqual(refusal);
  expect(await post({ tools: [...tools, tool({}, 1)], tool_choice: named })).toEqual(refusal);
  expect(await post({ tools })).toEqual({ status: 200 });
});

test.each([
  ["foreign patterns", { anyOf: times(20, () => ({ pattern: `(?i)${"\\h".repeat(40_000)}` })) }],
  ["Unicode properties", { anyOf: times(20, () => ({ pattern: "\\p{L}".repeat(1000) })) }],
  ["subschemas under a long key", { $defs: { ["k".repeat(100_000)]: { anyOf: times(1000, () => ({})) } } }],
])("mending %s draws on the budget", async (_, parameters) => {
  expect(await post({ tools: [tool(parameters, 0)] })).toEqual({
    status: 400,
    message: expect.stringMatching(/too large to compile.*in one piece/),
  });
});

test("a body of too many values is refused, and text does not count", async () => {
  expect(await post({ metadata: { a: Array(100_000).fill(0) } })).toEqual({
    status: 413,
    message: expect.stringMatching(/limit of 100000 JSON values/),
  });
  expect(await post({ user: `"${",".repeat(100_000)}${"1".repeat(500)}` })).toEqual({ status: 200 });
});

const smallTools = times(2000, (index) =>
  tool({ type: "object", properties: { [`key${index}`]: { type: "string" } } }, index),
);

test("2,000 small tools are too much work, and the error names the shortlist and no keyword", async () => {
  const { status, message } = await post({ tools: smallTools });
  expect([status, message]).toEqual([400, expect.stringMatching(TOO_MUCH_WORK)]);
  expect(message).toContain("--shortlist");
});

test("with a shortlist 2,000 tools are served, and an unusable one gives its place to the next", async () => {
  let offered: string[] = [];
  const prompter = {
    prompt(_: unknown, functions: readonly { name: string }[]) {
      offered = functions.map(({ name }) => name);
      return "Go: ";
    },
  };
  const rankFunctions = async () => ["f2000", "f1500", "f7"];
  const settings = { shortlist: 2, prompter, rankFunctions, onWarning() {} };
  const short = createFetch(
    scriptedModel(() => ({ name: "f7" })),
    settings,
  );
  const tools = [...smallTools, tool({ required: ["a"], maxProperties: 0 }, 2000)];
  expect(await post({ tools, tool_choice: "required" }, short)).toEqual({ status: 200 });
  expect(offered).toEqual(["f7", "f1500"]);
  const named = { type: "function", function: { name: "f2000" } };
  expect(await post({ tools, tool_choice: named }, short)).toEqual({
    status: 400,
    message: expect.stringContaining('"f2000"'),
  });
  const searching = createFetch(
    scriptedModel(() => "Hello"),
    { shortlist: 8 },
  );
  expect(await post({ tools: smallTools }, searching)).toEqual({ status: 200 });
});
