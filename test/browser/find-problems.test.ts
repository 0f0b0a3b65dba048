import { expect, test } from "vitest";
import starter from "../../examples/playground/page/functions.json" with { type: "json" };
import { findProblems } from "../../examples/playground/workers/find-problems.ts";

function marks(text: string) {
  return findProblems(text).map(({ severity, offset, length }) => [
    severity,
    text.slice(offset, offset + length),
  ]);
}

const withProperties = (properties: object) =>
  JSON.stringify([
    { name: "f", parameters: { type: "object", properties, required: Object.keys(properties) } },
  ]);

test("the playground's own functions have no problem", () => {
  expect(marks(JSON.stringify(starter))).toEqual([]);
});

test.each([
  ["an empty text", "", ""],
  ["a missing comma", '[{"name": "f" "description": "g"}]', '"description"'],
  ["a trailing comma", '[{"name": "f"},]', "]"],
  ["no array", '{"name": "f"}', '{"name": "f"}'],
  ["no functions", "[]", "[]"],
  ["no function", '[{"name": "f"}, null]', "null"],
  ["a bad name", '[{"name": "f"}, {"name": ""}]', '"name": ""'],
  ["a repeated name", '[{"name": "f"}, {"function": {"name":"f"}}]', '"name":"f"'],
  ["a bad keyword", withProperties({ "a/b~": { maxLength: -1 } }), '"maxLength":-1'],
  ["a fault in an array", withProperties({ 0: { anyOf: [{}, { type: "text" }] } }), '"type":"text"'],
  [
    "a schema that nothing meets",
    withProperties({ a: { type: "string", enum: [1] } }),
    '"a":{"type":"string","enum":[1]}',
  ],
  ["OpenAI's shape", '[{"function": {"name": "f", "parameters": {"required": 1}}}]', '"required": 1'],
])("an error is marked in place: %s", (_, text, marked) => {
  expect(marks(text)).toEqual([["error", marked]]);
});

test("a keyword beyond the mask is only a warning", () => {
  expect(marks(withProperties({ a: { type: "string", pattern: "^(.+)\\1$" } }))).toEqual([
    ["warning", String.raw`"pattern":"^(.+)\\1$"`],
  ]);
});

test.each([
  ['[{"name": "f", "parameters": {"city": {"type": "string"}}}]', '"city": {"type": "string"}'],
  [
    '[{"name": "f", "parameters": {"properties": {"city": {}}, "required": ["ctiy"]}}]',
    '"required": ["ctiy"]',
  ],
  [withProperties({ a: { type: "string", maximum: 5 } }), '"maximum":5'],
  [withProperties({ a: { minimum: 5, maximum: 1 } }), '"a":{"minimum":5,"maximum":1}'],
])("a slip is marked in place: %s", (text, marked) => {
  expect(marks(text)).toEqual([["warning", marked]]);
});

test("every cut of a good text is an error, and none throws", () => {
  const text = JSON.stringify(starter);
  for (let end = 0; end < text.length; end++)
    expect(findProblems(text.slice(0, end))[0].severity).toBe("error");
});
