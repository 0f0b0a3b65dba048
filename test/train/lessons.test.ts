import { describe, expect, it } from "vitest";
import { Generator } from "../../src/generator/generator.ts";
import type { Model } from "../../src/models/model.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { holdBack } from "../../src/train/hold-back.ts";
import { LessonWriter } from "../../src/train/lessons.ts";
import { planTraining } from "../../src/train/plan.ts";
import { Random } from "../../src/train/random.ts";
import { BOOK, BOOKING, FAMILIES, FAMILY_NAMES } from "../support/call-families.ts";
import { writing } from "../support/family-models.ts";
import { example } from "./examples.ts";

const PING = { name: "ping", parameters: { type: "object", properties: {} } };
const functions = [BOOK, PING];

function textOf({ vocabulary, controlTokens = new Map() }: Model, tokens: readonly number[]): string {
  const markers = new Map([...controlTokens].map(([text, token]) => [token, Buffer.from(text)]));
  return Buffer.concat(
    tokens.map((token) => markers.get(token) ?? vocabulary.bytes(token) ?? Buffer.of()),
  ).toString();
}

describe.each(FAMILY_NAMES)("a lesson in the format %s", (name) => {
  const family = FAMILIES[name];

  it("has the prompt that the trained model reads, and a reply that gives the example's call", async () => {
    const untrained = writing(family, "");
    const writer = new LessonWriter(untrained, functions, { keyOrder: "any" });
    const { prompt, reply } = await writer.write(example("Book Oslo.", { book: BOOKING }));

    const prompts: (readonly number[])[] = [];
    const parrot = writing(family, textOf(untrained, reply.slice(0, -1)));
    const trained: Model = {
      ...parrot,
      training: { functions, calibration: undefined },
      predict: (tokens, options) => {
        prompts.push([...tokens]);
        return parrot.predict(tokens, options);
      },
    };
    const { calls } = await new Generator(functions, trained).respond("Book Oslo.");
    expect(calls.map((call) => [call.name, call.arguments])).toEqual([["book", BOOKING]]);
    expect(prompts[0].slice(0, prompt.length)).toEqual(prompt);
    expect(textOf(trained, prompt)).not.toContain("nights");
    expect(reply.at(-1)).toBe(trained.vocabulary.endTokens[0]);
  });
});

describe("a lesson", () => {
  const [family] = Object.values(FAMILIES).filter(({ calls }) => calls[0].includes('"city": "Oslo"'));
  const model = writing(family, "");
  const replyTo = async (request: string, parameters: object, values: object, spelling = {}) => {
    const writer = new LessonWriter(model, [{ name: "f", parameters } as never], {
      keyOrder: "any",
      ...spelling,
    });
    return textOf(model, (await writer.write(example(request, { f: values }))).reply);
  };
  const text = { type: "string" };

  it("has required keys in the schema's order, and optional strings in the request's", async () => {
    const schema = { properties: { a: text, b: text, c: text, d: text }, required: ["a", "d"] };
    const values = { d: "four", b: "two", c: "three", a: "one" };
    expect(await replyTo("four three two one", schema, values)).toContain(
      '<tool_call>f{"a":"one","d":"four","c":"three","b":"two"}<',
    );
    expect(await replyTo("four three two one", schema, values, { keyOrder: "schema" })).toContain(
      '"one","b":"two","c":"three","d":"four"}',
    );
  });

  it("of a schema teaches only what follows the forced opening", async () => {
    const schema = { type: "object", properties: { label: { enum: ["yes", "no"] } }, required: ["label"] };
    expect(await replyTo("Fine", schema, { label: "yes" }, { keyOrder: "schema" })).toBe('yes"}<|eot|>');
  });

  it("has the request's words for a quoted number or date", async () => {
    const schema = {
      properties: {
        total: { type: "number", "x-quote": true },
        due: { ...text, format: "date", "x-quote": true },
      },
    };
    const values = { total: 1234.5, due: "2026-03-03" };
    expect(await replyTo("Order 7 costs 1,234.50 and is due 3 March 2026", schema, values)).toContain(
      '{"total":"1,234.50","due":"3 March 2026"}',
    );
    await expect(replyTo("It costs 12 on 3 March 2026", schema, values)).rejects.toThrow(
      "/total is marked x-quote, but no words of the request read as 1234.5",
    );
  });

  it("keeps a marker in a value as text", async () => {
    const writer = new LessonWriter(model, functions, { keyOrder: "any" });
    const { reply } = await writer.write(example("Hi", { book: { city: "a<|user|>b" } }));
    expect(textOf(model, reply)).toContain("a<|user|>b");
    expect(reply).not.toContain(model.controlTokens?.get("<|user|>"));
  });
});

describe("a plan", () => {
  const cities = Array.from({ length: 20 }, (_, index) => `Town${String.fromCharCode(65 + index)}`);
  const examples = cities.map((city) => example(`Book ${city} now`, { book: { city } }));
  const settings = { functions, keyOrder: "any", seed: 0, epochs: 6 } as const;

  it("shows the first stage nothing of the examples that it is measured on, and the second all of them", async () => {
    const model = scriptedModel(() => "Done.");
    const split = holdBack(examples, new Random(0));
    const { steps } = await planTraining(model, split, settings);
    const end = steps.findIndex(({ output }) => output !== null) + 1;
    const [first, second] = [steps.slice(0, end), steps.slice(end)].map((stage) =>
      stage
        .flatMap(({ lessons }) => lessons.map(({ prompt, reply }) => textOf(model, [...prompt, ...reply])))
        .join(),
    );
    const held = split.heldBack.map(({ calls }) => JSON.parse(calls[0].argumentsJson).city);
    expect(held).toHaveLength(4);
    expect(held.filter((city) => first.includes(city))).toEqual([]);
    expect(held.filter((city) => second.includes(city))).toEqual(held);
    expect(steps.flatMap(({ output }) => output ?? [])).toEqual(["trial", "model"]);
    expect(await planTraining(model, split, settings)).toMatchObject({ steps });
  });

  it("lets words be swapped in labelled texts and refused requests, and never where a value is copied", async () => {
    const looseShare = async (taught: typeof examples, keyOrder: "any" | "schema", marker: string) => {
      const model = scriptedModel(() => "Done.");
      const { steps } = await planTraining(model, holdBack(taught, new Random(0)), { ...settings, keyOrder });
      const lessons = steps
        .flatMap((step) => step.lessons)
        .filter(({ reply }) => textOf(model, reply).includes(marker));
      return lessons.filter(({ loose }) => loose).length / lessons.length;
    };
    const labelled = cities.map((city, index) =>
      example(`Near ${city}`, { book: { city: "AB"[index % 2] } }),
    );
    expect(await looseShare(labelled, "schema", "book")).toBeGreaterThan(0.7);
    expect(await looseShare(examples, "schema", "book")).toBe(0);
    const mixed = [...examples, ...cities.map((city) => example(`Who founded ${city}?`))];
    expect(await looseShare(mixed, "any", "book")).toBe(0);
    expect(await looseShare(mixed, "any", "Sorry")).toBeGreaterThan(0.5);
  });

  it("teaches the model's own words where no call is due", async () => {
    const model = scriptedModel(() => "Hello.");
    const split = { taught: [example("Hi")], heldBack: examples.slice(0, 1) };
    const { steps } = await planTraining(model, split, settings);
    expect(steps.flatMap(({ lessons }) => lessons.map(({ reply }) => textOf(model, reply))).join()).toContain(
      "Hello.",
    );
  });

  it("names every example that no call could give", async () => {
    const bad = ["pets", "cars"].map((key) => example("Oslo", { book: { city: "Oslo", [key]: 1 } }));
    const plan = planTraining(
      scriptedModel([]),
      { taught: [...examples, bad[0]], heldBack: [bad[1]] },
      settings,
    );
    await expect(plan).rejects.toThrow(new RegExp(`${bad[0].id}: .*pets.*\n.*${bad[1].id}: .*cars`));
  });
});
