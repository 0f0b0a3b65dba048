import fc from "fast-check";
import { expect, it } from "vitest";
import { lastRequest } from "../../src/generator/input.ts";
import { areLabels, labelNames, reworded } from "../../src/train/labels.ts";
import { Random } from "../../src/train/random.ts";
import { example } from "./examples.ts";

const labelled = (text: string, label: unknown) => example(text, { answer: { label } });
const wordsOf = (text: string): string[] => text.split(/\s+/);

it("takes a few repeated strings for labels, but not numbers or values that vary", () => {
  const answers = (labelOf: (index: number) => unknown) =>
    Array.from({ length: 12 }, (_, index) => labelled("Hi", labelOf(index)));
  expect(areLabels(answers((index) => "ab"[index % 2]))).toBe(true);
  expect(areLabels(answers((index) => index % 2))).toBe(false);
  expect(areLabels(answers((index) => `name ${index}`))).toBe(false);
});

it("makes one example of each label's name", () => {
  const examples = [
    labelled("It broke", "bug_report"),
    labelled("No sound", "bug_report"),
    labelled("Yes", true),
  ];
  expect(labelNames(examples).map(({ messages, calls }) => [lastRequest(messages), calls])).toEqual([
    ["bug report", examples[0].calls],
  ]);
});

it("rewords with whole words of the same label, and keeps a negation with its own text", () => {
  const [own, peer, negated] = ["my card is\ngone", "a thief took it", "I can't find the thing"];
  const seen = new Set<string>();
  const property = fc.property(fc.nat(), (seed) => {
    const vary = (text: string, other: string) =>
      wordsOf(
        lastRequest(reworded(labelled(text, "lost"), [labelled(other, "lost")], new Random(seed)).messages),
      );
    for (const word of vary(own, peer)) seen.add(word);
    expect(wordsOf(own)).toEqual(expect.arrayContaining(vary(own, negated)));
    expect(wordsOf(negated)).toEqual(expect.arrayContaining(vary(negated, peer)));
    expect(vary(negated, peer)).toContain("can't");
  });
  fc.assert(property, { seed: 1 });
  expect(seen).toEqual(new Set(wordsOf(`${own} ${peer}`)));
});
