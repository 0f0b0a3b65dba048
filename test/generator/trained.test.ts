import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { calibrate, calibrated } from "../../src/generator/calibrated.ts";
import { jointConfidence } from "../../src/generator/results.ts";
import { Generator, type Model, ValueRejectedError } from "../../src/index.ts";
import type { Training } from "../../src/models/model.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { FAMILIES } from "../support/call-families.ts";
import { writing } from "../support/family-models.ts";

const light = {
  name: "set_light",
  description: "Switches a lamp",
  parameters: { type: "object", properties: { room: { type: "string" } }, required: ["room"] },
};
const timer = {
  name: "set_timer",
  description: "Counts down",
  parameters: { type: "object", properties: {} },
};
const lightCall = { name: "set_light", arguments: { room: "hall" } };

function trained<M extends Model>(model: M, calibration?: Training["calibration"]): M {
  return { ...model, training: { functions: [light, timer], calibration } };
}

afterEach(() => void vi.restoreAllMocks());

describe("a trained model's prompt", () => {
  it("leaves out its functions, however a client spells them", async () => {
    const warn = vi.spyOn(console, "warn");
    const model = trained(scriptedModel([lightCall]));
    const inZod = { ...light, parameters: z.strictObject({ room: z.string() }) };
    const { calls } = await new Generator([timer, inZod], model).respond("Light the hall");
    expect(calls).toMatchObject([lightCall]);
    expect(model.prompts[0]).not.toMatch(/set_light|set_timer/);
    expect(warn).not.toHaveBeenCalled();
  });

  it("shows a function that is new or changed, with one warning for each", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const model = trained(scriptedModel(() => lightCall));
    const functions = [{ ...light, description: "Dims a lamp" }, timer, { name: "ring" }];
    for (const _ of [1, 2]) await new Generator(functions, model).respond("Light the hall");
    expect(model.prompts[1]).toMatch(/Dims a lamp.*ring/s);
    expect(model.prompts[1]).not.toContain("set_timer");
    expect(warn.mock.calls.flat()).toEqual([
      expect.stringMatching(/"set_light" has changed/),
      expect.stringMatching(/"ring" is new/),
    ]);
  });
});

it.each([true, false])(
  "a result is answered in text where the examples stop at results: %s",
  async (stopsAtResults) => {
    const script = scriptedModel([
      lightCall,
      (prompt) => (prompt.includes("plain text") ? "It is on." : lightCall),
    ]);
    const generator = new Generator([light, timer], {
      ...script,
      training: { ...trained(script).training, stopsAtResults },
    });
    const { message, calls } = await generator.respond("Light the hall");
    const result = { role: "tool", tool_call_id: calls[0].id, content: "on" } as const;
    const next = await generator.respond([{ role: "user", content: "Light the hall" }, message, result]);
    expect(next.message.content).toBe(stopsAtResults ? "It is on." : null);
  },
);

it("`generate` throws where a trained model declines, and calls where it does not", async () => {
  const generator = new Generator([light, timer], trained(scriptedModel(["Sorry, no.", lightCall])));
  await expect(generator.generate("Who won?")).rejects.toThrow(/makes no call.*Sorry, no/);
  expect(await generator.generate("Light the hall")).toMatchObject(lightCall);
});

describe("a learnt function that is not on offer", () => {
  const problem = { name: "set_light", reason: "invalid", message: expect.stringContaining("not on offer") };

  it("is a problem, and never a call of another", async () => {
    const events = [];
    const generator = new Generator([timer], trained(scriptedModel([lightCall])));
    for await (const event of generator.stream("Light the hall")) events.push(event);
    expect(events).toMatchObject([
      { type: "text" },
      { type: "done", reply: { calls: [], problems: [problem] } },
    ]);
  });

  it("is thrown where a call is required", async () => {
    const generator = new Generator([timer], trained(scriptedModel([lightCall])));
    await expect(generator.generate("Light the hall", { coerce: true })).rejects.toThrow(ValueRejectedError);
  });
});

describe("a structured answer", () => {
  const [family] = Object.values(FAMILIES).filter(({ calls }) => calls[0].includes('"city": "Oslo"'));
  const calibration = { slope: 0.5, intercept: 1 };
  const training = { functions: [light], calibration };

  it("to the learnt schema has the prompt of a call", async () => {
    const model = writing(family, '<tool_call>set_light{"room":"hall"}');
    const output = z.strictObject({ room: z.string() });
    const reply = await new Generator([], { ...model, training }).respond("Light the hall", { output });
    expect(reply.output).toEqual({ room: "hall" });
    expect(model.seen).toMatch(
      /<\|user\|>Light the hall<\|eot\|><\|assistant\|>(<think><\/think>)?<tool_call>set_light\{/,
    );
  });

  it("is what a schema's model gives where nothing is asked for", async () => {
    const model = writing(family, '<tool_call>set_light{"room":"hall"}');
    const generator = new Generator([], { ...model, training: { ...training, hasSchema: true } });
    expect((await generator.respond("Light the hall")).message.content).toBe('{"room":"hall"}');
  });

  it("is a call where a schema's model is offered its function", async () => {
    const model = writing(family, { "No.": 0.9, '<tool_call>set_light{"room":"hall"}': 0.1 });
    const generator = new Generator([light], { ...model, training: { ...training, hasSchema: true } });
    expect((await generator.respond("Light the hall")).calls).toMatchObject([lightCall]);
  });

  it("to another schema shows it", async () => {
    const model = { ...scriptedModel([{ output: { floor: 1 } }]), training };
    await new Generator([], model).respond("Light the hall", { output: z.object({ floor: z.number() }) });
    expect(model.prompts[0]).toContain("floor");
  });

  it("to the learnt schema is calibrated", async () => {
    const replies = {
      '<tool_call>set_light{"room":"hall"}': 0.6,
      '<tool_call>set_light{"room":"yard"}': 0.4,
    };
    const generator = new Generator([], { ...writing(family, replies), training });
    const { confidence } = await generator.respond("Light the hall", { output: light.parameters });
    expect(confidence?.room).toBeCloseTo(calibrate(0.6, calibration), 3);
  });
});

describe("calibrated confidence", () => {
  it("counts the doubt whether to call at all, which no value shows", async () => {
    const [family] = Object.values(FAMILIES).filter(({ calls }) => calls[0].includes('"city": "Oslo"'));
    const written = '<tool_call>set_light{"room":"hall"}';
    const model = trained(writing(family, { [written]: 0.6, No: 0.4 }), { slope: 0.5, intercept: 1 });
    const { calls } = await new Generator([light, timer], model).respond("Light the hall", {
      parallel: false,
    });
    expect(calls[0].confidence.overall).toBeCloseTo(calibrate(0.6, { slope: 0.5, intercept: 1 }), 3);
  });

  it("is the product of its parts, which keep their order", () => {
    const probability = fc.double({ min: 0, max: 1, noNaN: true });
    fc.assert(
      fc.property(probability, probability, probability, probability, (name, a, b, whole) => {
        const confidence = calibrated({ name, arguments: { a, b } }, whole, { slope: 0.4, intercept: -1 });
        expect(jointConfidence(confidence)).toBeCloseTo(Number(confidence.overall), 6);
        if (a < b) expect(confidence.arguments.a).toBeLessThanOrEqual(confidence.arguments.b);
      }),
      { seed: 1 },
    );
  });
});
