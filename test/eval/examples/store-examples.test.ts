import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { readExamplesFromFlags } from "../../../src/cli/example-flags.ts";
import { judgeRatings } from "../../../src/eval/examples/ratings.ts";
import { readStoreExamples } from "../../../src/eval/examples/read-examples.ts";
import { ai, approval, conversation, MemoryStore, tool } from "../../../src/index.ts";
import { SqliteStore } from "../../../src/node/index.ts";
import { scriptedModel } from "../../../src/testing/index.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { callsOf, FUNCTIONS, LIGHT, light, NOTE } from "./support.ts";

const tools = [
  tool({ ...LIGHT, effects: "reads", run: () => "on" }),
  tool({ ...NOTE, effects: "changes", run: () => "kept" }),
];
const note = (text: string) => ({ name: "note", arguments: { text } });

it("takes the well-rated and approved replies of a store, and leaves the file as it was", async () => {
  const path = join(temporaryFolder(), "chats.db");
  const store = await SqliteStore.open(path);
  const calls = [light("hall"), light("kitchen"), note("yes"), note("no"), note("oops"), light("hall", 9)];
  const model = scriptedModel(calls.flatMap((call) => [call, "Done."]));
  const chat = conversation(ai({ tools, model }), "ana", { store, plugins: [approval()] });
  const requestOf = async (input: string) => (await chat.send(input)).pending[0].id;
  await chat.rate((await chat.send("good")).id, true);
  await chat.send("unrated");
  await chat.approve(await requestOf("yes"));
  const denied = await chat.deny(await requestOf("no"));
  await chat.rate(denied.tree().children[1].id, true);
  await chat.rate((await chat.approve(await requestOf("oops"))).id, "too long");
  await chat.rate((await chat.send("bad 9")).id, false);
  await store.close();
  const before = readFileSync(path);

  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const { examples } = await readExamplesFromFlags(path, { system: "Help." }, { functions: FUNCTIONS });
  expect(logged).toHaveBeenCalledWith(expect.stringContaining("Good ratings: true."));
  logged.mockRestore();
  examples.sort((a, b) => a.messages.length - b.messages.length);
  expect(callsOf(examples)).toEqual(['light{"room":"hall"}', "", 'note{"text":"yes"}']);
  expect(examples.map(({ messages }) => messages.map(({ role }) => role[0]).join(""))).toEqual([
    "su",
    "suat",
    "suatauatau",
  ]);
  expect(examples[1]).toMatchObject({ reply: "Done.", group: "ana" });
  expect(readFileSync(path).equals(before)).toBe(true);
});

it("leaves out the calls of other functions, and reads structured answers for a schema", async () => {
  const store = new MemoryStore();
  const model = scriptedModel([light("hall"), { output: "b" }]);
  const schema = { enum: ["a", "b"] };
  const chat = conversation(ai({ tools, output: schema, model }), "bo", { store });
  await chat.rate((await chat.send("b, in the hall")).id, "keep");
  const notes: string[] = [];
  const options = { schema, goodRatings: ["keep"], note: (text: string) => notes.push(text) };
  expect(callsOf(await readStoreExamples(store, "store", options))).toEqual(['answer{"value":"b"}']);
  expect(notes.at(-1)).toContain("left out: light");
});

it.each([
  [[1, 0, -1], [1]],
  [
    [1, 3, 4, 5],
    [4, 5],
  ],
  [[5, 7, 9], [9]],
  [
    ["Good", "not good", "👍", false, { stars: 5 }, ""],
    ["Good", "👍"],
  ],
])("of the ratings %j, takes %j as good", (ratings, good) => {
  expect(ratings.filter(judgeRatings(ratings, undefined, () => {}))).toEqual(good);
});
