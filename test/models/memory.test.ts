import { expect, it } from "vitest";
import { sequencesThatFit } from "../../src/models/llama/sequences-that-fit.ts";
import { availableIn } from "../../src/models/platform/memory.ts";

it("counts the pages that macOS can reclaim, beside the free ones", () => {
  const report = `Mach Virtual Memory Statistics: (page size of 16384 bytes)
Pages free:                                4000.
Pages active:                            350000.
Pages inactive:                          300000.
Pages speculative:                        20000.
Pages throttled:                              0.
Pages wired down:                        150000.
Pages purgeable:                           9000.
`;
  expect(availableIn(report)).toBe(324_000 * 16_384);
  expect(availableIn("")).toBe(0);
});

it.each([
  { ram: 8, vram: 20, isUnified: false, fitting: 16 },
  { ram: 8, vram: 20, isUnified: true, fitting: 3 },
  { ram: 64, vram: 5, isUnified: true, fitting: 4 },
  { ram: 0, vram: 0, isUnified: true, fitting: 1 },
  { ram: 64, vram: 80, isUnified: false, fitting: 32 },
])("$fitting sequences fit in $ram and $vram GB (unified: $isUnified)", ({ fitting, ...free }) => {
  expect(sequencesThatFit("gpu", { ram: 0.1, vram: 1 }, free)).toBe(fitting);
});
