import { expect, it } from "vitest";
import { QuoteSource } from "../../src/generator/quote-source.ts";

const placeOf = (source: QuoteSource, text: string) => {
  const [quote] = source.locate([{ path: "/a", text, mustQuote: true }]);
  return quote && [quote.message, quote.start, quote.end];
};

const MESSAGES = [
  { role: "system", content: "Rome" },
  { role: "user", content: "Pay 130, then 30 in Oslo" },
  { role: "tool", tool_call_id: "1", content: "Bergen" },
  { role: "assistant", content: "Paris" },
  { role: "user", content: "And 300 in Lund" },
  { role: "tool", tool_call_id: "2", content: "Lunds 2.30 Kiel" },
] as const;

it("places a quotation only where it stands whole, although a later message holds its letters", () => {
  const source = new QuoteSource(MESSAGES);
  expect(placeOf(source, "30")).toEqual([1, 14, 16]);
  expect(placeOf(source, "Lund")).toEqual([4, 11, 15]);
  expect(placeOf(source, "Bergen")).toEqual([2, 0, 6]);
  expect(placeOf(source, "und")).toBeUndefined();
});

it("quotes a turn from its user message and the results after it, under their own indexes", () => {
  const source = new QuoteSource(MESSAGES, "turn");
  const cities = ["Rome", "Oslo", "Bergen", "Paris", "Lund", "Kiel"];
  expect(cities.filter((city) => source.index().holds(city))).toEqual(["Lund", "Kiel"]);
  expect(placeOf(source, "Kiel")).toEqual([5, 11, 15]);
  expect(placeOf(new QuoteSource("To Kiel", "turn"), "Kiel")).toEqual([0, 3, 7]);
});
