import { describe, expect, test } from "vitest";
import { Generator, type RespondOptions } from "../../src/index.ts";
import { collect, PING } from "../generator/fixtures.ts";
import { BOOK, FAMILIES, type FamilyName } from "../support/call-families.ts";
import { writing } from "../support/family-models.ts";

const OSLO = '{"name": "book", "arguments": {"city": "Oslo"}}';
const FENCE = "```";
const tagged = (json: string) => `<tool_call>\n${json}</tool_call>`;

async function replyTo(
  family: FamilyName,
  script: string,
  options: RespondOptions = {},
  functions = [BOOK, PING],
) {
  const { reply, sums } = await collect(
    new Generator(functions, writing(FAMILIES[family], script)).stream("Go", options),
  );
  expect(sums.text).toBe(reply.message.content ?? "");
  expect(reply.calls).toMatchObject(sums.calls);
  return { content: reply.message.content, calls: reply.calls.map((call) => call.name + call.argumentsJson) };
}

describe("a call that lacks its tags", () => {
  const calls = ['book{"city": "Oslo"}'];

  test.each<[FamilyName, string]>([
    ["json", OSLO],
    ["json", `[${OSLO}]`],
    ["json", '{"name":"book","arguments":{"city": "Oslo"}}'],
    ["json", `${FENCE}json\n${OSLO}\n${FENCE}`],
    ["json", `${FENCE}\n${tagged(OSLO)}`],
    ["json", '{\n  "name": "book",\n  "arguments": {"city": "Oslo"}\n}'],
    ["json", '{"type": "function", "function": {"name": "book", "arguments": {"city": "Oslo"}}}'],
    ["bare JSON", '{"type": "function", "name": "book", "parameters": {"city": "Oslo"}}'],
    ["json", '{"tool": "book", "arguments": {"city": "Oslo"}}'],
    ["bare JSON", '<|python_tag|>{"name": "book", "parameters": {"city": "Oslo"}}'],
    ["tags as text", "<function=book>\n<parameter=city>\nOslo\n</parameter>\n</function>"],
    ["tags as text", OSLO],
    ["python", '[book(city="Oslo")]'],
  ])("is a call: %s, %j", async (family, script) => {
    expect(await replyTo(family, script)).toEqual({ content: null, calls });
  });

  test("may follow prose, and code that has been closed", async () => {
    const content = `Run ${FENCE}ls${FENCE} or \`pwd\`. A stray \` too.\nBooking: `;
    expect(await replyTo("json", content + OSLO)).toEqual({ content, calls });
  });

  test("is constrained like any other", async () => {
    const { calls } = await replyTo("json", '{"name": "book", "arguments": {"nights": 0}}', {
      maxTokens: 80,
      coerce: true,
    });
    expect(JSON.parse(calls[0].slice(4))).toMatchObject({
      city: expect.any(String),
      nights: expect.toSatisfy(Boolean),
    });
  });

  test.each(["\n", ", ", `\n${FENCE}\n${FENCE}json\n`])(
    "may be followed by another after %j",
    async (gap) => {
      const ping = '{"name": "ping", "arguments": {}}';
      for (const second of [ping, tagged(ping)]) {
        expect((await replyTo("json", OSLO + gap + second)).calls).toEqual([...calls, "ping{}"]);
      }
    },
  );

  test("is not followed by a call that the model did not mean", async () => {
    expect((await replyTo("json", `${OSLO}\n{"name": "Ana", "age": 3}`)).calls).toEqual(calls);
  });

  test("is not cut by a stop string", async () => {
    expect(await replyTo("json", OSLO, { stop: "ook" })).toEqual({ content: null, calls });
  });
});

test.each<[FamilyName, string]>([
  ["json", '{"name": "fly", "arguments": {"city": "Oslo"}}'],
  ["json", '{"name": "book", "author": "Ana"}'],
  ["bare JSON", '{"name": "Ana", "parameters": {}}'],
  ["json", `You could write:\n${FENCE}json\n${OSLO}\n${FENCE}\nShall I?`],
  ["json", `You could write:\n${FENCE}\n${tagged(OSLO)}\n${FENCE}`],
  ["json", `It looks like \`${OSLO}\`.`],
  ["json", `${FENCE}python\nprint(1)\n${FENCE}`],
  ["json", " \n"],
  ["python", "See [book](here), or [pings]."],
  ["tags as control tokens", "I can book a room, or ping."],
])("text stays text: %s, %j", async (family, content) => {
  expect(await replyTo(family, content)).toEqual({ content, calls: [] });
});

describe("null for an optional argument", () => {
  const parameters = {
    type: "object",
    properties: {
      a: { type: "string" },
      b: { type: ["string", "null"] },
      c: { type: "object", properties: { d: { type: "integer" }, e: { type: "integer" } } },
    },
  };
  const written = async (json: string, schema: object = parameters) => {
    const script = tagged(`{"name": "f", "arguments": ${json}}`);
    return (
      await replyTo("json", script, { maxTokens: 120 }, [{ name: "f", parameters: schema }])
    ).calls[0].slice(1);
  };

  test.each([
    ['{"a": null}', "{}"],
    ['{"a": null, "b": null}', '{"b": null}'],
    ['{"b": "null, \\"a\\": null", "a": null}', '{"b": "null, \\"a\\": null"}'],
    ['{"c": {"d": null, "e": 1}, "a": null}', '{"c": {"e": 1}}'],
    ['{"a": null, "c": {"d": null, "e": null}, "b": "x"}', '{"c": {}, "b": "x"}'],
  ])("%s gives %s", async (json, expected) => {
    expect(await written(json)).toBe(expected);
  });

  test.each([{ required: ["a"] }, { minProperties: 3 }])("is asked for where %j needs it", async (needs) => {
    const model = writing(FAMILIES.json, tagged('{"name": "f", "arguments": {"a": null}}'));
    const generator = new Generator([{ name: "f", parameters: { ...parameters, ...needs } }], model);
    expect(await generator.respond("Go", { maxTokens: 120 })).toMatchObject({
      calls: [],
      problems: [{ path: "/a", reason: "missing" }],
    });
  });
});
