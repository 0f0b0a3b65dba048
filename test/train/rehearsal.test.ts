import { describe, expect, it } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { LessonWriter } from "../../src/train/lessons.ts";
import { OTHER_FUNCTIONS } from "../../src/train/other-functions.ts";
import { OTHER_RESULTS } from "../../src/train/other-results.ts";
import { Random } from "../../src/train/random.ts";
import { Rehearsal, unrelatedRequests } from "../../src/train/rehearsal.ts";
import { example } from "./examples.ts";

const functions = [
  { name: "order_taxi", description: "Sends a cab, or heats its oven", parameters: { type: "object" } },
];
const calling = ["I need a ride to the station", "Can you get me a ride?"].map((text) =>
  example(text, { order_taxi: {} }, { functions }),
);
const refused = example("What is the time?", {}, { functions });
const stepsFor = async (examples: typeof calling) =>
  (
    await new Rehearsal(
      scriptedModel(() => "Fine."),
      new Random(0),
      undefined,
    ).steps(examples)
  ).flat();

describe("unrelated requests", () => {
  it("leave out the application's own subjects", () => {
    const others = unrelatedRequests([...calling, refused]);
    expect(others).toContain("Why is the sky blue?");
    expect(others.filter((text) => /taxi/.test(text))).toEqual([]);
  });

  it("are not used where the examples refuse nothing, or are in another language", () => {
    expect(unrelatedRequests(calling)).toEqual([]);
    expect(
      unrelatedRequests([example("Ein Taxi zum Bahnhof", { order_taxi: {} }), example("Wie spät ist es?")]),
    ).toEqual([]);
  });
});

describe("rehearsal", () => {
  it("adds refusals only beside the user's own, and only at the start of a conversation", () => {
    const refusalsFor = (...more: typeof calling) =>
      new Rehearsal(scriptedModel([]), new Random(0), undefined).refusals([
        ...Array(10).fill(calling).flat(),
        ...more,
      ]);
    const thanks = example([
      ...calling[0].messages,
      { role: "assistant", content: "Done." },
      { role: "user", content: "Thank you for it" },
    ]);
    expect(refusalsFor(thanks, { ...refused, reply: "Where to?" })).toEqual([]);
    expect(refusalsFor(thanks, refused).map(({ messages }) => messages.length)).toEqual([1, 1, 1]);
  });

  const afterResults = async (examples: typeof calling) =>
    (await stepsFor(examples)).filter(({ messages }) => messages.at(-1)?.role === "tool");

  it("answers a result with what it holds, with and without being asked for text, unless the examples show how", async () => {
    const answered = await afterResults(calling);
    const replies = new Map<unknown, string>(OTHER_RESULTS);
    for (const { messages, calls, reply } of answered)
      expect([calls, reply]).toEqual([[], replies.get(messages.at(-1)?.content)]);
    expect(new Set(answered.map(({ toolChoice }) => toolChoice))).toEqual(new Set([undefined, "none"]));
    expect(await afterResults([...calling, answered[0]])).toEqual([]);
  });

  it("leaves that answer to the model where the examples are not in English", async () => {
    const [first] = await afterResults([example("Licht aus, bitte", { light: { on: false } })]);
    expect(first).toMatchObject({ calls: [], reply: "Fine." });
  });

  it("joins two requests as a person would, and keeps their values whole", async () => {
    const steps = await stepsFor([
      example("Wake me at 7 a.m.", { wake: { at: "7 a.m." } }),
      example("Oslo weather?", { weather: { city: "Oslo" } }),
      example("Stop it.", { stop: {} }),
    ]);
    const requests = steps
      .filter(({ calls }) => calls.length === 2)
      .map(({ messages }) => messages[0].content);
    expect(requests).toEqual(
      expect.arrayContaining(["Wake me at 7 a.m. and stop it.", "Stop it and Oslo weather?"]),
    );
  });

  it("shows other functions, but none that is near the application's", async () => {
    const shown = new Set((await stepsFor(calling)).flatMap((each) => each.shown?.name ?? []));
    expect(shown).toContain("feedFish");
    expect(shown).not.toContain("preheat_oven");
  });

  it.each(OTHER_FUNCTIONS)("has valid calls of $definition.name", async ({ definition: shown, uses }) => {
    const writer = new LessonWriter(scriptedModel([]), functions, { keyOrder: "any" });
    for (const [request, values] of uses) {
      const { prompt } = await writer.write({ ...example(request, { [shown.name]: values }), shown });
      expect(Buffer.from(prompt).toString()).toContain(shown.name);
    }
  });
});
