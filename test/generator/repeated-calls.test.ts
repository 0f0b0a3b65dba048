import { expect, test } from "vitest";
import { Generator, type RespondOptions } from "../../src/index.ts";
import { BOOK, FAMILIES, type FamilyName } from "../support/call-families.ts";
import { writing } from "../support/family-models.ts";
import { collect, PING } from "./fixtures.ts";

const PAY = { name: "pay", parameters: { properties: { a: { type: "integer" }, b: { type: "integer" } } } };

const call = (name: string, json: string) =>
  `<tool_call>\n{"name": "${name}", "arguments": ${json}}</tool_call>`;
const pay = (a: number) => call("pay", `{"a": ${a}}`);
const ping = call("ping", "{}");
const payments = (count: number) => Array.from({ length: count }, (_, index) => pay(index)).join("");
const names = (name: string, count: number) => Array(count).fill(name).join(" ");

/** A stream must show just the calls of its reply, and end as the whole reply does. */
async function outcomeOf(script: string, options: RespondOptions = {}, family: FamilyName = "json") {
  const generator = new Generator([BOOK, PING, PAY], writing(FAMILIES[family], script));
  const { reply, sums } = await collect(generator.stream("Go", options));
  expect(reply.calls).toMatchObject(sums.calls);
  const [streamed, whole] = [reply, await generator.respond("Go", options)].map((each) => ({
    calls: each.message.tool_calls?.map(({ function: { name } }) => name).join(" "),
    finishReason: each.finishReason,
    cutBy: each.cutBy,
  }));
  expect(streamed).toEqual(whole);
  return whole;
}

test.each<[string, string, string, RespondOptions?, FamilyName?]>([
  ["one call", pay(1).repeat(9) + ping, "pay"],
  ["two calls", (ping + pay(1)).repeat(5), "ping pay"],
  ["a call between others", pay(1) + pay(1) + pay(2) + ping + pay(1), "pay pay ping"],
  ["keys in any order", (call("pay", '{"a": 1, "b": 2}') + call("pay", '{"b": 2, "a": 1}')).repeat(2), "pay"],
  ["no repeat allowed", ping + pay(1) + ping, "ping pay", { maxIdenticalCalls: 1 }],
  ["more repeats allowed", ping.repeat(8), "ping", { maxIdenticalCalls: 7 }],
  ["calls without tags", '{"name": "ping", "arguments": {}}\n'.repeat(9), "ping"],
  ["tags", "<call>ping</call>".repeat(9), "ping", {}, "tags as control tokens"],
  ["Python", `<|calls|>[${"ping(), ".repeat(9)}`, "ping", {}, "python"],
])("a loop is cut, and keeps each call once: %s", async (_, script, calls, options, family) => {
  expect(await outcomeOf(script, options, family)).toEqual({
    calls,
    finishReason: "length",
    cutBy: "identicalCalls",
  });
});

test.each<[string, string, string, RespondOptions?]>([
  ["two identical calls", pay(1) + pay(1) + ping, "pay pay ping"],
  ["as many as are allowed", ping.repeat(7), names("ping", 7), { maxIdenticalCalls: 7 }],
  ["distinct calls", ping + pay(1), "ping pay", { maxIdenticalCalls: 1 }],
  ["16 calls", payments(16), names("pay", 16)],
])("a reply that the model ends is whole: %s", async (_, script, calls, options) => {
  expect(await outcomeOf(script, options)).toEqual({ calls, finishReason: "stop", cutBy: undefined });
});

test.each([
  ["distinct calls", payments(17), 16],
  ["a loop too long to come round three times", payments(9).repeat(3), 9],
])("a 17th call cuts the reply: %s", async (_, script, count) => {
  expect(await outcomeOf(script)).toEqual({
    calls: names("pay", count),
    finishReason: "length",
    cutBy: "callLimit",
  });
});

test("no budget lets a loop pay twice", async () => {
  const script = pay(1).repeat(9);
  const { usage } = await new Generator([PAY], writing(FAMILIES.json, script)).respond("Go");
  const most = usage.completionTokens;
  for (let maxTokens = Math.floor(most / 2); maxTokens <= most; maxTokens += 3) {
    expect(await outcomeOf(script, { maxTokens })).toMatchObject({ calls: "pay", finishReason: "length" });
  }
});
