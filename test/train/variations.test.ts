import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { contentText, type Message } from "../../src/core/messages.ts";
import type { Example } from "../../src/eval/examples/example.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { holdBack } from "../../src/train/hold-back.ts";
import { inventValues } from "../../src/train/invent-values.ts";
import { Random } from "../../src/train/random.ts";
import { Variations } from "../../src/train/variations.ts";
import { example } from "./examples.ts";

const requestOf = ({ messages }: Example) => contentText(messages.at(-1)?.content);
const argumentsOf = ({ calls }: Example) => JSON.parse(calls[0].argumentsJson);

function variationsOf(examples: Example[], index = 0): Example[] {
  const [variations, random] = [new Variations(examples), new Random(1)];
  return Array.from({ length: 40 }, () => variations.vary(examples[index], random));
}

describe("swapping values", () => {
  it("keeps the request and the call in step", () => {
    const person = fc.constantFrom("Ana", "Ana Maria", "Bo", "O'Neil", "Zoë", "a+b (x)", "$&");
    const payment = fc.record({ to: person, euros: fc.integer({ min: 1, max: 30 }) });
    fc.assert(
      fc.property(fc.array(payment, { minLength: 2, maxLength: 6 }), (payments) => {
        const say = ({ to, euros }: (typeof payments)[0]) => `At 10:15 send ${euros} euros to ${to}.`;
        for (const varied of variationsOf(payments.map((each) => example(say(each), { pay: each }))))
          expect(requestOf(varied)).toBe(say(argumentsOf(varied)));
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it("mixes the values of different examples", () => {
    const examples = [
      example("Fly from Oslo to Rome", { fly: { from: "Oslo", to: "Rome" } }),
      example("To Lima, from Kyiv", { fly: { from: "Kyiv", to: "Lima" } }),
    ];
    expect(new Set(variationsOf(examples).map(requestOf))).toEqual(
      new Set(
        ["Oslo to Rome", "Oslo to Lima", "Kyiv to Rome", "Kyiv to Lima"].map((way) => `Fly from ${way}`),
      ),
    );
  });

  it("follows a value through the calls and results of a conversation", () => {
    const turns = (id: string): Message[] => [
      { role: "user", content: `Where is ${id}?` },
      {
        role: "assistant",
        tool_calls: [{ id: "1", type: "function", function: { name: "find", arguments: `{"id":"${id}"}` } }],
      },
      { role: "tool", tool_call_id: "1", content: `{"id":"${id}","late":true}` },
      { role: "user", content: "Cancel it." },
    ];
    const varied = variationsOf(["A17", "B52"].map((id) => example(turns(id), { cancel: { id } })));
    const swapped = varied.find((each) => argumentsOf(each).id === "B52");
    expect(JSON.stringify(swapped?.messages).match(/A17|B52/g)).toEqual(["B52", "B52", "B52"]);
  });

  it("leaves a label alone that stands in a request by chance", () => {
    const labelled = [
      ["my routing number", "routing"],
      ["my balance", "balance"],
      ["how much do I have", "balance"],
      ["digits for a wire", "routing"],
    ].map(([text, label]) => example(text, { answer: { label } }));
    expect(new Set(variationsOf(labelled).map((each) => argumentsOf(each).label))).toEqual(
      new Set(["routing"]),
    );
  });

  it("does not part a value from an argument that follows from it", () => {
    const places = Object.entries({ Oslo: "NO", Bergen: "NO", Rome: "IT" }).map(([city, country]) =>
      example(`Weather in ${city}`, { weather: { city, country } }),
    );
    expect(new Set(variationsOf(places).map((each) => argumentsOf(each).city))).toEqual(
      new Set(["Oslo", "Bergen"]),
    );
  });

  it("leaves a value alone that has two roles", () => {
    const ratings = [
      example("Give it 6 of 6", { rate: { stars: 6, best: 6 } }),
      example("Give it 2 of 5", { rate: { stars: 2, best: 5 } }),
    ];
    expect(new Set(variationsOf(ratings).map(requestOf))).toEqual(new Set(["Give it 6 of 6"]));
  });
});

describe("adding a phrase", () => {
  const tables = [
    example("Book a pub in Oslo.", { book: { kind: "pub", city: "Oslo" } }),
    example("Reserve a bar for 4", { book: { kind: "bar", people: 4 } }),
  ];

  it("gives a request an argument of another, in its words", () => {
    const added = variationsOf(tables).filter((each) => "people" in argumentsOf(each));
    expect(added).not.toEqual([]);
    for (const each of added) {
      expect(argumentsOf(each)).toMatchObject({ city: "Oslo", people: 4 });
      expect(requestOf(each)).toBe(`Book a ${argumentsOf(each).kind} in Oslo for 4.`);
    }
  });

  it("does not join arguments that many examples keep apart", () => {
    const many = Array.from({ length: 6 }, () => tables).flat();
    expect(variationsOf(many).filter((each) => "people" in argumentsOf(each))).toEqual([]);
  });
});

it("lets the model invent more values where a parameter takes any text", async () => {
  const examples = ["Oslo", "Rome"].map((city) =>
    example(`Rain in ${city} now`, { weather: { city, when: "now" } }),
  );
  const model = scriptedModel([' "Lima", "Oslo", "far too long for a city", "Ky']);
  const invented = await inventValues(model, examples, { seed: 0 });
  expect([...invented.values()]).toEqual([["Lima"]]);
  const [variations, random] = [new Variations(examples, invented), new Random(0)];
  expect(Array.from({ length: 30 }, () => requestOf(variations.vary(examples[0], random)))).toContain(
    "Rain in Lima now",
  );
});

describe("holding back", () => {
  it("takes a fifth of each label", () => {
    const examples = ["a", "b", "c"].flatMap((label) =>
      Array.from({ length: 10 }, (_, index) => example(`${label} ${index}`, { answer: { label } })),
    );
    const { taught, heldBack } = holdBack(examples, new Random(3));
    expect(heldBack.map((each) => argumentsOf(each).label).sort()).toEqual([..."aabbcc"]);
    expect(new Set([...taught, ...heldBack])).toEqual(new Set(examples));
  });

  it("never parts a conversation", () => {
    fc.assert(
      fc.property(fc.array(fc.nat(12), { minLength: 1, maxLength: 60 }), fc.nat(), (groups, seed) => {
        const examples = groups.map((group, index) =>
          example(`${index}`, { [`f${index % 3}`]: {} }, { group: `${group}` }),
        );
        const { taught, heldBack } = holdBack(examples, new Random(seed));
        expect(taught.length + heldBack.length).toBe(examples.length);
        expect(heldBack.filter(({ group }) => taught.some((each) => each.group === group))).toEqual([]);
      }),
      { seed: 2 },
    );
  });
});
