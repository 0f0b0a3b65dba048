import { expect, it } from "vitest";
import { outcomeOf } from "../../src/eval/outcome.ts";

it.each([
  ["Which city do you mean?", "asked"],
  ["Please provide the date of your trip.", "asked"],
  ["I can't book that without a date. When would you like to go?", "asked"],
  ["どの都市ですか？", "asked"],
  ["I'm sorry, I can't play music. Would you like the weather?", "declined"],
  ["My tools don't include flights. Do you want to order food?", "declined"],
  ["Hello! How can I help you today?", "declined"],
  ["See https://example.com/search?q=paris for that.", "declined"],
  ["", "declined"],
])("takes %j as %s", (content, outcome) => {
  expect(outcomeOf({ calls: [], message: { content } })).toBe(outcome);
});

it.each([
  ["missing", "asked"],
  ["invalid", "declined"],
] as const)("takes a value that is %s as %s", (reason, outcome) => {
  expect(outcomeOf({ calls: [], problems: [{ reason, path: "/a", message: "Why?" }] })).toBe(outcome);
});
