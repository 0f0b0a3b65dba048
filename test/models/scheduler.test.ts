import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { batch, Generator, type Model, program, Vocabulary } from "../../src/index.ts";
import { LlamaSlot } from "../../src/models/llama/llama-slot.ts";
import { rankLogits } from "../../src/models/ranking.ts";
import { PassTimer } from "../../src/models/scheduler/pass-timer.ts";
import { MAX_PADDING, MAX_PASS_TOKENS, planPass } from "../../src/models/scheduler/plan-pass.ts";
import { Scheduler } from "../../src/models/scheduler/scheduler.ts";
import { evaluate } from "../../src/node/index.ts";
import { fakeLlama, microBatches } from "../support/fake-llama.ts";

const WORDS = ["Oslo", "Lima", "Rome", "Paris", "Cairo", "Quito", "Dublin", "Lisbon"];
const BOOK = {
  name: "book",
  description: "Books a room in a city, for some nights. ".repeat(5),
  parameters: {
    type: "object",
    properties: { city: { enum: WORDS }, nights: { type: "integer", minimum: 1, maximum: 99 } },
    required: ["city", "nights"],
  },
};
const REQUESTS = Array.from({ length: 32 }, (_, index) => `${index} ${"please ".repeat(index % 3)}`);

/** Its logits depend on every token before them, so any mix-up of states changes what it writes. */
const hashing: Model = {
  vocabulary: new Vocabulary([...Array.from({ length: 128 }, (_, byte) => Uint8Array.of(byte)), null], {
    endTokens: [128],
  }),
  contextSize: 8192,
  controlTokens: new Map(),
  startTokens: [],
  tokenize: (text) => [...new TextEncoder().encode(text)],
  async predict(tokens, { count, allowed }) {
    const hash = tokens.reduce((sum, token) => Math.imul(sum ^ token, 0x01000193), 1);
    const logitOf = (token) => (Math.imul((hash >>> 3) ^ (token * 2654435761), 0x9e3779b1) >>> 12) / 2 ** 18;
    return rankLogits(
      Float32Array.from({ length: 129 }, (_, token) => logitOf(token)),
      count,
      allowed,
    );
  },
};

/** A pass takes the same time for any batch. */
async function load(options?: Parameters<typeof fakeLlama>[1]) {
  const loaded = await fakeLlama(hashing, options);
  vi.spyOn(performance, "now").mockImplementation(() => loaded.device.passes);
  return { ...loaded, generator: new Generator([BOOK], loaded.model) };
}

const call = async (generator, request, options = {}) =>
  (await generator.generate(request, options)).argumentsJson;
const expected = (requests, options = {}) =>
  Promise.all(requests.map((request) => call(new Generator([BOOK], hashing), request, options)));

afterEach(() => vi.restoreAllMocks());

describe("concurrent calls", () => {
  it("32 take at most twice the passes of the longest one alone", async () => {
    let longest = 0;
    for (const request of REQUESTS) {
      const { generator, device } = await load({ parallel: 1 });
      await call(generator, request);
      longest = Math.max(longest, device.passes);
    }
    const { generator, device } = await load();
    const results = await Promise.all(REQUESTS.map((request) => call(generator, request)));
    expect(results).toEqual(await expected(REQUESTS));
    expect(new Set(results).size).toBeGreaterThan(16);
    expect(device.passes).toBeLessThanOrEqual(2 * longest);
  });

  it.each([true, false])("a seed gives the same result alone and in company (GPU: %s)", async (gpu) => {
    const { generator } = await load({ parallel: 5, gpu });
    const options = { temperature: 1, seed: 7 };
    const results = await Promise.all(REQUESTS.map((request) => call(generator, request, options)));
    expect(results).toEqual(await expected(REQUESTS, options));
  });

  it("read the functions once", async () => {
    const alone = await load({ parallel: 1, gpu: false });
    for (const request of REQUESTS) await call(alone.generator, request);
    const { generator, model } = await load({ gpu: false });
    await Promise.all(REQUESTS.map((request) => call(generator, request)));
    expect(model.evaluatedTokens).toBeLessThan(1.1 * alone.model.evaluatedTokens);
  });

  it("a long prompt does not hold up a short one", async () => {
    const { generator, model } = await load({ parallel: 2, gpu: false });
    await call(generator, "warm");
    const before = model.evaluatedTokens;
    const request = "word ".repeat(1440);
    const long = call(generator, request);
    await call(generator, "short");
    expect(model.evaluatedTokens - before).toBeLessThan(request.length / 2);
    await long;
  });

  it("an abort frees its sequence, and a failure touches no other call", async () => {
    const { generator, model } = await load({ parallel: 2 });
    const reading = new AbortController();
    const waiting = new AbortController();
    const fail = () => {
      reading.abort(new Error("left"));
      throw new Error("broken");
    };
    const results = Promise.allSettled([
      call(generator, "broken", { onToken: fail }),
      call(generator, "word ".repeat(1200), { signal: reading.signal }),
      call(generator, "waits", { signal: waiting.signal }),
      ...REQUESTS.slice(0, 3).map((request) => call(generator, request)),
    ]);
    setImmediate(() => waiting.abort(new Error("gave up")));
    expect((await results).map((each) => each.value ?? each.reason.message)).toEqual([
      "broken",
      "left",
      "gave up",
      ...(await expected(REQUESTS.slice(0, 3))),
    ]);
    expect(model.evaluatedTokens).toBeLessThan(3000);
  });
});

describe("a sequence", () => {
  const options = { count: 3 };
  const PROMPTS = [[1, 2, 3], [4, 5], [6]];
  const lone = () => Promise.all(PROMPTS.map((tokens) => hashing.predict(tokens, options)));
  const tokensOf = (predictions) => predictions.map(({ tokens }) => [...tokens]);

  it.each(["waits", "runs", "is idle"])("frees its slot when closed while it %s", async (state) => {
    const { model } = await load({ parallel: 1 });
    const sequence = model.openSequence();
    if (state !== "waits") await model.predict([9], { ...options, sequence });
    if (state === "is idle") sequence.close();
    const first = model.predict(PROMPTS[0], { ...options, sequence });
    sequence.close();
    const others = PROMPTS.slice(1).map((tokens) => model.predict(tokens, options));
    expect(tokensOf(await Promise.all([first, ...others]))).toEqual(tokensOf(await lone()));
  });

  it("runs predictions that overlap in turn", async () => {
    const { model } = await load({ parallel: 1 });
    const sequence = model.openSequence();
    const predictions = PROMPTS.map((tokens) => model.predict(tokens, { ...options, sequence }));
    expect(tokensOf(await Promise.all(predictions))).toEqual(tokensOf(await lone()));
  });

  it("that is left open does not hold up disposal", async () => {
    const { model, device } = await load({ parallel: 1 });
    await model.predict([9], { ...options, sequence: model.openSequence() });
    const waiting = PROMPTS.map((tokens) =>
      model.predict(tokens, { ...options, sequence: model.openSequence() }),
    );
    await model.dispose();
    expect(tokensOf(await Promise.all(waiting))).toEqual(tokensOf(await lone()));
    expect(device.contexts.size).toBe(0);
  });
});

it("a model that runs no sequences is refused, since its batch would wait for ever", () => {
  expect(() => new Generator([BOOK], { ...hashing, parallel: 0 })).toThrow(/parallel of 1 or more/);
});

describe("the default number of sequences", () => {
  const sizes = ({ contexts }) => Array.from(contexts, ({ totalSequences }) => totalSequences);

  it("takes memory only once calls overlap, and gives back what it has outgrown", async () => {
    const { generator, model, device } = await load();
    for (const request of REQUESTS.slice(0, 3)) await call(generator, request);
    expect([model.parallel, sizes(device)]).toEqual([32, [1]]);
    const others = [];
    const join = () => others.length < 2 && others.push(call(generator, REQUESTS[others.length + 1]));
    const first = await call(generator, REQUESTS[0], { onToken: join });
    expect([first, ...(await Promise.all(others))]).toEqual(await expected(REQUESTS.slice(0, 3)));
    await vi.waitFor(() => expect(sizes(device)).toEqual([4]));
    await model.dispose();
    expect(sizes(device)).toEqual([]);
  });

  it("keeps the functions when it grows, and when it shrinks after a minute's rest", async () => {
    const { generator, model, device } = await load();
    await call(generator, REQUESTS[0]);
    const reading = model.evaluatedTokens;
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    await Promise.all(REQUESTS.slice(1, 3).map((request) => call(generator, request)));
    expect(sizes(device)).toContain(4);
    await vi.advanceTimersByTimeAsync(61_000);
    await vi.waitFor(() => expect(sizes(device)).toEqual([1]));
    expect([await call(generator, REQUESTS[3])]).toEqual(await expected([REQUESTS[3]]));
    expect(model.evaluatedTokens - reading).toBeLessThan(reading / 2);
  });

  describe("where sharing passes gains nothing", () => {
    beforeEach(() => void vi.spyOn(PassTimer.prototype, "sharingPays", "get").mockReturnValue(false));

    it("stays at one for calls", async () => {
      const { generator, device } = await load({ gpu: false });
      const requests = REQUESTS.slice(0, 8);
      expect(await Promise.all(requests.map((each) => call(generator, each)))).toEqual(
        await expected(requests),
      );
      expect(sizes(device)).toEqual([1]);
    });

    it.each([
      ["prompt", (generator) => call(generator, "word ".repeat(1440))],
      [
        "reply",
        (generator) =>
          generator.respond("Talk", { toolChoice: "none", maxTokens: 400, logitBias: { 128: -100 } }),
      ],
    ])("grows for a call that waits behind a long %s", async (_, start) => {
      const { generator, device } = await load({ gpu: false });
      await Promise.all([start(generator), call(generator, "short")]);
      expect(sizes(device)).toContain(4);
    });
  });

  it("disposal waits for an outgrown group that is still being saved", async () => {
    const disposed = [];
    const scheduler = new Scheduler(
      async (size) => ({
        slots: [],
        async dispose() {
          if (size === 1) await new Promise(setImmediate);
          disposed.push(size);
        },
      }),
      expect.unreachable,
    );
    for (const size of [1, 4]) await scheduler.open(size);
    await scheduler.dispose();
    expect(disposed).toEqual([1, 4]);
  });

  it("gives back a context that it cannot use", async () => {
    const { model, device } = await load();
    vi.spyOn(LlamaSlot.prototype, "predict").mockRejectedValueOnce(new Error("The warm-up failed."));
    await Promise.all([[1], [2]].map((tokens) => model.predict(tokens, { count: 1 })));
    expect(sizes(device)).toEqual([2]);
  });

  it.each([1, 2])("is %i with a warning where more do not fit, and grows later", async (maxSequences) => {
    const { generator, device } = await load({ maxSequences });
    const requests = REQUESTS.slice(0, 4);
    const burst = async () => {
      expect(await Promise.all(requests.map((each) => call(generator, each)))).toEqual(
        await expected(requests),
      );
      return sizes(device);
    };
    expect(await burst()).toEqual([maxSequences]);
    device.maxSequences = 4;
    expect(await burst()).toEqual([maxSequences]);
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
    expect(await burst()).toEqual([4]);
    expect(device.warnings).toEqual([
      `For now the model runs ${maxSequences} at a time, since 4 did not fit: Out of memory`,
    ]);
  });
});

describe("passes are shared, with no change by the user, in", () => {
  const requests = REQUESTS.slice(0, 16);
  const jobs = {
    async "a batch"(model) {
      const results = [];
      const rows = requests.map((prompt) => ({ prompt }));
      for await (const result of batch(rows, new Generator([BOOK], model)))
        results.push(result.argumentsJson);
      return results;
    },
    async "an evaluation"(model) {
      const cases = requests.map((content, id) => ({
        id: `${id}`,
        functions: [BOOK],
        messages: [{ role: "user", content }],
        answers: [],
      }));
      const { results } = await evaluate(cases, model, { toolChoice: "book" });
      return results.map(({ id, calls }) => id + calls[0].argumentsJson);
    },
    "a program's forks": (model) =>
      program(
        "forks",
        (p) => Promise.all(requests.map((text) => p.fork().user(text).gen({ output: BOOK.parameters }))),
        { model },
      )(),
  };

  it.each(Object.keys(jobs))("%s", async (name) => {
    const inTurn = await load({ parallel: 1 });
    const results = await jobs[name](inTurn.model);
    const together = await load();
    expect(await jobs[name](together.model)).toEqual(results);
    expect(new Set(results.map((each) => JSON.stringify(each))).size).toBeGreaterThan(8);
    expect(together.device.passes).toBeLessThan(inTurn.device.passes / 3);
  });
});

describe("planning a pass", () => {
  const plan = (lengths: number[], tokenCost: number, canPad = true) =>
    planPass(
      lengths.map((pending) => ({ pending, canPad })),
      tokenCost,
    ).map(({ tokens, padding }) => (padding > 0 ? `${tokens}+${padding}` : tokens));

  it("cuts to equal lengths on a CPU, and pads to them on a GPU", () => {
    const lengths = [1, 3, 1, 0, 2, 1, 4, 1];
    expect(plan(lengths, 1 / 4)).toEqual([1, 1, 1, "0+1", 1, 1, 1, 1]);
    expect(plan(lengths, 1 / 64)).toEqual(["1+2", 3, "1+2", "0+3", "2+1", "1+2", 3, "1+2"]);
    expect(plan(lengths, 1 / 64, false)).toEqual([1, 1, 1, 0, 1, 1, 1, 1]);
  });

  it("advances every waiting sequence, within the runtime's limits", () => {
    const row = fc.record({ pending: fc.oneof(fc.nat(8), fc.nat(280)), canPad: fc.boolean() });
    const rows = fc.array(row, { minLength: 1, maxLength: 256, size: "max" });
    const holds = fc.property(rows, fc.constantFrom(1 / 4, 1 / 16, 1 / 64), (rows, tokenCost) => {
      const shares = planPass(rows, tokenCost);
      const faults = shares.filter(({ tokens, padding }, index) => {
        const { pending, canPad } = rows[index];
        const mayPad = canPad && tokens === pending ? MAX_PADDING : 0;
        return tokens > pending || tokens < Math.min(pending, 1) || padding > mayPad;
      });
      expect(faults).toEqual([]);
      expect(shares.reduce((sum, each) => sum + each.tokens + each.padding, 0)).toBeLessThanOrEqual(
        MAX_PASS_TOKENS,
      );
    });
    fc.assert(holds, { seed: 1, numRuns: 100 });
  });

  it("the fake runtime splits unequal lengths and gaps, as llama.cpp does", () => {
    const rows = (...lengths) => lengths.map((length, id) => ({ id, length })).filter(({ length }) => length);
    expect([rows(2, 2, 2), rows(2, 0, 2), rows(1, 2, 3), rows(2, 1, 2)].map(microBatches)).toEqual([
      1, 2, 3, 3,
    ]);
  });
});

it("learns a token's cost from the fastest passes, and drafts less in company", () => {
  const timer = new PassTimer("gpu");
  for (const [tokens, milliseconds] of [
    [1, 10],
    [1, 90],
    [100, 300],
  ])
    timer.record(tokens, milliseconds);
  expect(timer.tokenCost).toBe(1 / 3);
  timer.record(200, 20);
  expect(timer.tokenCost).toBe(1 / 64);
  expect(timer.costsAmong(32).token).toBeGreaterThan(20 * timer.costsAmong(1).token);
});

it.each([
  ["cpu", 7, false],
  ["cpu", 1, true],
  ["gpu", 7, true],
] as const)("on a %s, passes of %i tokens are worth sharing: %s", (device, tokens, pays) => {
  const timer = new PassTimer(device);
  for (let pass = 0; pass < 100; pass++) timer.record(tokens, 10);
  expect(timer.sharingPays).toBe(pays);
});

it.each([
  ["gpu", 0.1, 400, false],
  ["cpu", 10, 400, true],
  ["cpu", 10, 32, false],
] as const)(
  "on a %s at %d ms a token, %i tokens are worth a copy of 500 MB: %s",
  (device, each, saved, isWorth) => {
    const timer = new PassTimer(device);
    timer.record(500, 500 * each);
    const context = { memoryUsage: { ram: 0, vram: 2 ** 30 }, contextSize: 8192, totalSequences: 1 };
    expect(
      LlamaSlot.prototype.isWorthCopying.call(
        Object.create(LlamaSlot.prototype, { setup: { value: { context, timer } } }),
        4000,
        saved,
      ),
    ).toBe(isWorth);
  },
);
