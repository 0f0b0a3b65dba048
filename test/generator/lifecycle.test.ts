import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Generator, GeneratorDisposedError, type Model } from "../../src/index.ts";
import { fakeModel, scriptedModel, textOfTokens } from "../support/fake-models.ts";
import { CUES, PING } from "./fixtures.ts";

const WORDS = 40;

/** A model whose every pass lets other work run, as a real one's does. */
function slowModel() {
  const inner = scriptedModel("qwen3", CUES.qwen3, "word ".repeat(WORDS));
  const predict: Model["predict"] = (tokens, options) =>
    setImmediate().then(() => inner.predict(tokens, options));
  return { ...inner, predict, dispose: vi.fn(async () => {}) };
}

test("generators that share a model take turns", async () => {
  const model = slowModel();
  await Promise.all(["AAA", "BBB"].map((input) => new Generator([], model).respond(input, { maxTokens: 3 })));
  const askers = model.passes.map((pass) => (textOfTokens("qwen3", pass).includes("AAA") ? "a" : "b"));
  expect(askers.join("")).toMatch(/^a+b+$/);
});

test("an abort stops a running call, and the next one runs", async () => {
  const model = slowModel();
  const generator = new Generator([], model);
  const controller = new AbortController();
  const reason = new Error("enough");
  const aborted = generator.respond("Go", {
    signal: controller.signal,
    onToken: () => controller.abort(reason),
  });
  await expect(aborted).rejects.toBe(reason);
  expect(model.passes).toHaveLength(1);
  await expect(generator.respond("Go", { signal: controller.signal })).rejects.toBe(reason);
  expect((await generator.respond("Go")).finishReason).toBe("stop");
});

test("a waiting call leaves the queue at once, and lets nobody jump it", async () => {
  const model = slowModel();
  const generator = new Generator([], model);
  const controller = new AbortController();
  const first = generator.respond("AAA");
  const second = generator.respond("BBB", { signal: controller.signal });
  const third = generator.respond("CCC", { maxTokens: 1 });
  controller.abort();
  await expect(second).rejects.toMatchObject({ name: "AbortError" });
  expect(model.passes.length).toBeLessThan(WORDS);
  await Promise.all([first, third]);
  const askers = model.passes.map((pass) => /AAA|BBB|CCC/.exec(textOfTokens("qwen3", pass))?.[0][0]);
  expect(askers.join("")).toMatch(/^A+C+$/);
});

test("leaving a stream stops the model", async () => {
  const model = slowModel();
  const generator = new Generator([], model);
  for await (const _event of generator.stream("Go")) break;
  await generator.respond("Go", { maxTokens: 0 });
  expect(model.passes.length).toBeLessThan(5);
});

test("a stream's reader may use the model between events", async () => {
  const generator = new Generator([], slowModel());
  const stream = generator.stream("Go", { maxTokens: 3 });
  await stream.next();
  expect((await generator.respond("Go", { maxTokens: 1 })).message.content).toBe("word");
});

test("dispose rejects the calls in flight and later ones, and leaves a borrowed model alone", async () => {
  const model = slowModel();
  const generator = new Generator([], model);
  const outcomes = Promise.allSettled([
    generator.respond("Go"),
    generator.respond("Go"),
    generator.stream("Go").next(),
  ]);
  await Promise.all([generator.dispose(), generator.dispose()]);
  expect(await outcomes).toEqual(Array(3).fill({ status: "rejected", reason: new GeneratorDisposedError() }));
  await expect(generator.respond("Go")).rejects.toBeInstanceOf(GeneratorDisposedError);
  expect(model.dispose).not.toHaveBeenCalled();
});

test("a timer aborts a model that never leaves this thread", async () => {
  const model = fakeModel("qwen3", (tokens) => ({ logits: new Map([[(tokens.length % 26) + 64, 0]]) }));
  const generator = new Generator([], model);
  const reply = generator.respond("Go", { maxTokens: 8000, signal: AbortSignal.timeout(1) });
  await expect(reply).rejects.toMatchObject({ name: "TimeoutError" });
});

test("one object of options serves every method", async () => {
  const generator = new Generator([PING], slowModel());
  const options = { maxTokens: 20, maxLength: Number.POSITIVE_INFINITY, seed: 1, retries: 0 };
  expect(await generator.chooseFunction("Go", options)).toBe("ping");
  expect(await generator.generateArguments("Go", "ping", options)).toEqual({});
  expect((await generator.respond("Go", options)).usage.completionTokens).toBe(20);
});
