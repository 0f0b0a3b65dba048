import { expect, it } from "vitest";
import { coverageWarnings } from "../../../src/eval/examples/coverage.ts";
import { callsOf, FUNCTIONS, LIGHT, light, read, valuesOf } from "./support.ts";

const user = (content: string) => ({ role: "user", content });
const assistant = (content: string) => ({ role: "assistant", content });

it("reads requests and calls, and adds the system message where there is none", async () => {
  const own = [{ role: "system", content: "Mine." }, user("Hi")];
  const examples = await read(
    [
      { input: "Hall on", calls: [light("hall")] },
      { id: "hi", input: own, calls: [], reply: "Which room?", expects: "ask" },
    ],
    { functions: FUNCTIONS, system: "Be brief." },
  );
  expect(examples).toMatchObject([
    {
      id: "line 1",
      category: "light",
      messages: [{ role: "system", content: "Be brief." }, user("Hall on")],
      answers: [{ light: { room: ["hall"] } }],
    },
    { id: "hi", category: "no call", messages: own, calls: [], reply: "Which room?", expects: "ask" },
  ]);
});

it("reads a JSON array, and keeps every digit", async () => {
  const functions = [{ name: "f", parameters: { properties: { n: { type: "integer" } } } }];
  const text = '[\n{"input": "x",\n "calls": [{"name": "f", "arguments": {"n": 12345678901234567891}}]}\n]';
  expect(callsOf(await read(text, { functions }))).toEqual(['f{"n":12345678901234567891}']);
});

it("names the row of each bad example in one error", async () => {
  const rows = [
    { input: "ok", calls: [] },
    { input: "x", calls: [light("garage")] },
    { input: "x", calls: [{ name: "lamp" }] },
    { input: "x", calls: [{ name: "light", arguments: { room: "hall", levle: 3 } }] },
    { input: "x" },
    { input: " ", calls: [] },
    { input: "x", calls: [{ name: "light", args: { room: "hall" } }] },
    { input: "y", calls: [light("garage")] },
  ];
  const { message } = await read(`${rows.map((row) => JSON.stringify(row)).join("\n")}\n{`).catch(
    (error) => error,
  );
  expect(message.split("\n")).toEqual([
    expect.stringContaining("has 8 bad examples"),
    expect.stringMatching(/line 2, line 8: light: \/room must be/),
    expect.stringMatching(/line 3: .*"lamp"/),
    expect.stringMatching(/line 4: .*levle is not in the schema/),
    expect.stringMatching(/line 5: it has no "calls"/),
    expect.stringMatching(/line 6: the request is empty/),
    expect.stringMatching(/line 7: a call must be/),
    expect.stringMatching(/line 9: .*not JSON/),
  ]);
});

it("says a fault that all rows share once", async () => {
  const rows = Array.from({ length: 500 }, () => ({ input: "x", calls: [] }));
  await expect(read(rows, {})).rejects.toThrow(/line 20 and 480 more: it has no functions: give --functions/);
});

it("takes a quoted number or date as its value, and wants a quoted string in the request", async () => {
  const properties = {
    to: { type: "string", "x-quote": true },
    euros: { type: "number", "x-quote": true },
    day: { type: "string", format: "date", "x-quote": true },
  };
  const schema = { type: "object", properties };
  const value = { to: "Ana", euros: 12, day: "2026-03-03" };
  const row = { input: "Send twelve euros to Ana on 3 March 2026", value };
  expect(valuesOf(await read([row], { schema }))).toEqual([value]);
  const madeUp = [{ ...row, value: { to: "Bo" } }];
  await expect(read(madeUp, { schema })).rejects.toThrow("/to must be an exact excerpt");
  expect(await read(madeUp, { schema, onlyScored: true })).toHaveLength(1);
});

it("reads a schema's answer from a row's members, and its request through the template", async () => {
  const options = { schema: LIGHT.parameters, prompt: "Say: {text}" };
  const [example] = await read([{ text: "hall", room: "hall", other: 1 }], options);
  expect([example.messages, callsOf([example])]).toEqual([[user("Say: hall")], ['answer{"room":"hall"}']]);
  const bare = await read([{ prompt: "x", value: "b" }], { schema: { enum: ["a", "b"] } });
  expect(callsOf(bare)).toEqual(['answer{"value":"b"}']);
});

it("explains that batch's JSON Lines hold no request", async () => {
  await expect(read([{ id: 1, ...light("hall"), finishReason: "stop" }])).rejects.toThrow(/\.csv or \.xlsx/);
});

it("teaches an eval set's first accepted values, and scores one whose answers break their schema", async () => {
  const asking = (accepted: object) => [
    { messages: [user("x")], functions: [LIGHT], answers: [{ light: accepted }] },
  ];
  const examples = await read(asking({ room: ["", "hall", "kitchen"], level: ["", 5] }), {});
  expect(callsOf(examples)).toEqual(['light{"room":"hall"}']);
  await expect(read(asking({ room: ["Hall"] }), {})).rejects.toThrow("line 1: light: /room");
  expect(await read(asking({ room: ["Hall"] }), { onlyScored: true })).toHaveLength(1);
});

it("makes an example of each turn of an OpenAI conversation, but for those of weight 0", async () => {
  const call = { id: "a", type: "function", function: { name: "light", arguments: '{"room": "hall"}' } };
  const messages = [
    user("Light"),
    { ...assistant("Huh"), weight: 0 },
    user("In the hall"),
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "a", content: "on" },
    assistant("Done."),
  ];
  const examples = await read([{ messages, tools: [{ type: "function", function: LIGHT }] }], {});
  expect(callsOf(examples)).toEqual(['light{"room":"hall"}', ""]);
  expect(examples).toMatchObject([
    { id: "line 1, message 3", group: "line 1", messages: { length: 3 }, functions: [LIGHT] },
    { id: "line 1, message 5", group: "line 1", reply: "Done." },
  ]);
  expect(examples[0].messages[1]).toEqual(assistant("Huh"));
});

it("reads the older function_call", async () => {
  const messages = [
    user("Hall"),
    { role: "assistant", content: null, function_call: { name: "light", arguments: '{"room":"hall"}' } },
    { role: "function", name: "light", content: "on" },
    assistant("Done."),
  ];
  const examples = await read([{ messages, functions: [LIGHT] }], {});
  expect(callsOf(examples)).toEqual(['light{"room":"hall"}', ""]);
  const [, called, result] = examples[1].messages;
  expect(result).toEqual({ role: "tool", tool_call_id: Object(called).tool_calls[0].id, content: "on" });
});

it("groups the turns of one conversation, but not all that open alike", async () => {
  const opening = [user("Hi"), assistant("Hello")];
  const inputs = [
    [...opening, user("A"), assistant("?"), user("B")],
    [...opening, user("A")],
    "Hi",
    [...opening, user("C")],
    "Other",
    "Other",
  ];
  const groups = (await read(inputs.map((input) => ({ input, calls: [] })))).map(({ group }) => group);
  expect(groups.map((group) => groups.indexOf(group))).toEqual([0, 0, 0, 3, 4, 4]);
});

it("warns of functions and labels with too few examples, and of contradictions", async () => {
  const halls = ["a", "b", "c", "d", "e"].map((input) => ({ input, calls: [light("hall")] }));
  expect(
    coverageWarnings(await read([...halls, { input: "a", calls: [light("kitchen")] }, halls[1]])),
  ).toEqual([
    "There are no examples of these functions: note.",
    `There are fewer than 5 examples of these values of light's room: "kitchen" (1).`,
    "The same request has different answers: line 1 against line 6.",
  ]);
});
