import fc from "fast-check";
import { expect, it } from "vitest";
import { rankLogits } from "../../src/models/ranking.ts";

it("ranks as a full sort of the allowed tokens does", () => {
  const logit = fc.oneof(fc.integer({ min: -9, max: 9 }), fc.constant(Number.NEGATIVE_INFINITY));
  const logits = fc.array(logit, { maxLength: 96, size: "max" });
  const mask = fc.option(fc.uint32Array({ minLength: 3, maxLength: 3 }), { nil: undefined });
  fc.assert(
    fc.property(logits, mask, fc.integer({ min: 1, max: 50 }), (values, allowed, count) => {
      const tokens = [...values.keys()]
        .filter((token) => !allowed || allowed[token >> 5] & (1 << (token % 32)))
        .sort((a, b) => values[b] - values[a] || a - b)
        .slice(0, count);
      expect(rankLogits(Float32Array.from(values), count, allowed)).toEqual({
        tokens,
        logits: tokens.map((token) => values[token]),
      });
    }),
    { seed: 1, numRuns: 500 },
  );
});
