import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { END } from "../../src/constrainer/grammar.ts";
import { JsonGrammar } from "../../src/constrainer/json-grammar.ts";
import { Matcher } from "../../src/constrainer/matcher.ts";
import { forcedBytes } from "../../src/constrainer/state.ts";
import { SuffixTrie } from "../../src/constrainer/text/suffix-trie.ts";
import { UnsatisfiableSchemaError, UnsupportedSchemaError } from "../../src/core/errors.ts";
import { withFuel } from "../../src/core/work.ts";
import { readSchema } from "../../src/schema/read-schema.ts";
import { createQuoteFinder, createValidator } from "../../src/schema/validator.ts";
import { picks, schema } from "./arbitraries.ts";
import { feed, maskErrors, produces, SMALL_VOCABULARY, start, walk } from "./support.ts";

const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 50) };
const QUOTED = { type: "string", "x-quote": true };

/** Undefined where the texts hold nothing that fits. */
function quoting(source, texts) {
  try {
    const grammar = new JsonGrammar(readSchema(source), { source: SuffixTrie.of(texts) });
    return { start: (vocabulary = SMALL_VOCABULARY) => new Matcher(grammar.begin(END), vocabulary) };
  } catch (error) {
    fc.pre(!(error instanceof UnsupportedSchemaError));
    if (error instanceof UnsatisfiableSchemaError) return undefined;
    throw error;
  }
}

const characters = fc.constantFrom(...'aaabbc é😀"\\\n1');
const texts = fc.array(fc.string({ unit: characters, maxLength: 40, size: "max" }), { maxLength: 2 });

/** The rule of boundaries, for those characters alone. Only a number that begins a word may be cut from it. */
function standsWhole(excerpt, text) {
  const isCut = (at) => {
    const [word] = /[a-cé1]*$/.exec(text.slice(0, at));
    return word === "" || !(/^1+$/.test(word) ? /^1/ : /^[a-cé1]/).test(text.slice(at));
  };
  const starts = Array.from({ length: text.length }, (_, at) => at);
  return (
    excerpt !== "" &&
    starts.some((at) => text.startsWith(excerpt, at) && isCut(at) && isCut(at + excerpt.length))
  );
}

describe("a quoted string", () => {
  const limits = fc.record(
    {
      minLength: fc.nat(4),
      maxLength: fc.nat(6),
      pattern: fc.constantFrom("^a", "b$", "^[ab]*$", "1", "^(ab)+$", "c.*1", "^.{2}😀"),
      not: fc.record({ enum: fc.subarray(["a", "b", "aa", "ab", "1"], { minLength: 1 }) }),
      enum: fc.constant(["", "a", "ab", "c1", "zz"]),
    },
    { requiredKeys: [] },
  );

  it("can be exactly the whole excerpts that its other keywords allow", () => {
    const property = fc.property(limits, texts, picks, (keywords, given, choices) => {
      const validate = createValidator(readSchema(keywords));
      const fits = (text) => given.some((each) => standsWhole(text, each)) && !validate(JSON.stringify(text));
      // These run across the end of a text too.
      const all = [...given.join("")];
      const tried = all.flatMap((_, from) =>
        [0, 1, 2, 3, 5, 9, 40].map((n) => all.slice(from, from + n).join("")),
      );
      const constraint = quoting({ ...QUOTED, ...keywords }, given);
      for (const text of new Set(tried)) {
        expect(constraint !== undefined && produces(constraint, JSON.stringify(text)), text).toBe(fits(text));
      }
      if (!constraint) return;
      const matcher = constraint.start();
      const written = walk(matcher, choices.slice(0, 8), () =>
        expect(maskErrors(matcher, SMALL_VOCABULARY)).toEqual([]),
      );
      expect(fits(JSON.parse(written)), written).toBe(true);
    });
    fc.assert(property, settings);
  });

  it("holds wherever the mark stands in a generated schema", () => {
    const mark = (node, coin) => {
      if (typeof node !== "object" || node === null) return node === true && coin() ? QUOTED : node;
      const copy = { ...node };
      for (const key of ["items", "contains", "additionalProperties", "not", "if", "then", "else"])
        if (key in node) copy[key] = mark(node[key], coin);
      for (const key of ["allOf", "anyOf", "oneOf", "prefixItems"])
        if (key in node) copy[key] = node[key].map((each) => mark(each, coin));
      for (const key of ["properties", "patternProperties", "dependentSchemas"])
        if (key in node)
          copy[key] = Object.fromEntries(Object.entries(node[key]).map(([k, v]) => [k, mark(v, coin)]));
      return [node.type ?? "string"].flat().includes("string") && coin()
        ? { ...copy, "x-quote": true }
        : copy;
    };
    const property = fc.property(schema, fc.gen(), texts, picks, (plain, draw, given, choices) => {
      const marked = mark(plain, () => draw(fc.boolean));
      const constraint = quoting(marked, given);
      if (!constraint) return;
      const written = walk(constraint.start(), choices);
      const root = readSchema(marked);
      expect(createValidator(root)(written), written).toBeUndefined();
      for (const { text, mustQuote } of createQuoteFinder(root)?.(written) ?? []) {
        if (mustQuote)
          expect(
            given.some((each) => standsWhole(text, each)),
            written,
          ).toBe(true);
      }
    });
    fc.assert(property, settings);
  });

  it("runs out of distinct excerpts without a dead end", () => {
    const list = { type: "array", uniqueItems: true, items: QUOTED };
    expect(quoting({ ...list, minItems: 4 }, ["a+"])).toBeUndefined();
    const written = walk(quoting({ ...list, minItems: 3 }, ["a+"]).start(), []);
    expect(JSON.parse(written).sort()).toEqual(["+", "a", "a+"]);
  });

  it("is forced once one match of a format is left", () => {
    const matcher = quoting({ ...QUOTED, format: "date" }, ["2024-13-01, 1999-05-17, 2024-02-29"]).start();
    feed(matcher, '"2');
    expect(Buffer.from(forcedBytes(matcher.state)).toString()).toBe('024-02-29"');
  });

  it("never spans a lone surrogate", () => {
    expect(quoting({ ...QUOTED, minLength: 2 }, ["a\ud83d", "\ude00b"])).toBeUndefined();
  });

  it("is found in steps that are linear in the text, where a match lies at its far end", async () => {
    const text = `${"ab😀".repeat(5000)}7`;
    const steps = 40 * text.length;
    const constraint = await withFuel({ steps }, undefined, (burn) =>
      burn(() => quoting({ ...QUOTED, pattern: "\\d" }, [text])),
    );
    expect(walk(constraint.start(), [])).toBe('"7"');
  });

  it.each([{ pattern: "\\d" }, { pattern: "\\d", minLength: 500 }, { minLength: 9001 }])(
    "is looked for in linear steps, where nothing fits %j",
    async (keywords) => {
      const text = "a ".repeat(4500);
      const [root, source] = [readSchema({ ...QUOTED, ...keywords }), SuffixTrie.of([text])];
      const steps = 20 * text.length;
      const analysis = withFuel({ steps }, undefined, (burn) =>
        burn(() => new JsonGrammar(root, { source })),
      );
      await expect(analysis).rejects.toThrow(UnsatisfiableSchemaError);
    },
  );

  it("is looked for in short pieces ahead of the analysis, which then has little to do", async () => {
    const root = readSchema({ ...QUOTED, pattern: "^.{2000}#" });
    const source = SuffixTrie.of(["a ".repeat(4500)]);
    const grammar = new JsonGrammar(root);
    let pieces = 0;
    const analysis = withFuel({ steps: 1e8 }, undefined, async (burn) => {
      await grammar.searchAhead(source, (work) => {
        pieces++;
        return burn(work);
      });
      return burn(() => new JsonGrammar(root, { source }), 100_000);
    });
    await expect(analysis).rejects.toThrow(UnsatisfiableSchemaError);
    expect(pieces).toBeGreaterThan(10);
  });
});

describe("a whole quotation", () => {
  const canQuote = (text, excerpt) => {
    const isWritten = produces(quoting(QUOTED, [text]), JSON.stringify(excerpt));
    expect(SuffixTrie.of([text]).holds(excerpt), excerpt).toBe(isWritten);
    return isWritten;
  };

  it.each([
    ["lend 45 pounds", ["lend", "45", "45 pounds"], ["end", "5", "4", "pound", "d 45"]],
    ["Owed: 7,300.25.", ["7,300.25", "7,300.25."], ["7", "300", "7,300", "25", ",300.25", "7,"]],
    ["7.300,25 or 1'250 or 2\u202f500", ["7.300,25", "1'250"], ["300", "25", "250", "500"]],
    ["4,5,6 and 3.50,4.20", ["5", "3.50", "4.20"], ["50", "20"]],
    ["2026-03-02,50", ["2026-03-02", "50"], ["202"]],
    ["45kg €60 B747 2026-03-02T10:00", ["45", "kg", "60", "2026-03-02"], ["747", "B", "g"]],
    ["Olga's well-known", ["Olga", "known"], ["Olg"]],
    ["Привет, नमस्ते مرحبا", ["Привет", "नमस्ते", "مرحبا"], ["вет", "नम", "رحبا"]],
    ["co\u00adop cafe\u0301", ["co\u00adop", "cafe\u0301"], ["co", "op", "cafe"]],
    ["부산에서 Ana에게 30원", ["부산", "Ana", "30"], ["산", "에서"]],
    ["请用iPhone付300元コーヒー", ["用", "iPhone", "300", "ヒー"], ["Phone", "30"]],
    ["ไปน้ำตก", ["ไป", "น้ำ"], ["น", "น้"]],
    ["ស្រុក", ["ស្រុ"], ["ស្", "រុក"]],
  ])("of %j can be %j, and not %j", (text, whole, cut) => {
    expect([...whole, ...cut].filter((excerpt) => canQuote(text, excerpt))).toEqual(whole);
  });

  it("is exactly a run of the words, numbers and graphemes that a text was made of", () => {
    const words = ["send", "end", "Ünal", "e\u0301te\u0301", "30", "300", "1,200.50", "0,5", "B12", "мир"];
    const graphemes = ["東", "の", "น้ำ", "👩‍👩‍👧", "👍🏽", "🇳🇴", "🇴🇲", "❤️", "\r\n", " ", "(", "€"];
    const pair = fc.tuple(fc.constantFrom("", ...words), fc.constantFrom(...graphemes));
    const property = fc.property(fc.array(pair, { minLength: 1, maxLength: 4 }), picks, (pairs, choices) => {
      const runsOf = (parts) =>
        new Set(
          parts.flatMap((_, from) =>
            parts.slice(from).map((_, n) => parts.slice(from, from + n + 1).join("")),
          ),
        );
      const units = pairs.flat().filter(Boolean);
      const [text, whole] = [units.join(""), runsOf(units)];
      const [constraint, index] = [quoting(QUOTED, [text]), SuffixTrie.of([text])];
      for (const excerpt of runsOf([...text])) {
        const verdicts = [produces(constraint, JSON.stringify(excerpt)), index.holds(excerpt)];
        expect(verdicts, excerpt).toEqual([whole.has(excerpt), whole.has(excerpt)]);
      }
      expect(whole).toContain(JSON.parse(walk(constraint.start(), choices)));
    });
    fc.assert(property, settings);
  });

  it("is found in linear steps in a text of very long words", async () => {
    const text = `${"가".repeat(5000)} ${"1.".repeat(2500)}1 ${"a".repeat(5000)}`;
    const steps = 20 * text.length;
    const constraint = await withFuel({ steps }, undefined, (burn) =>
      burn(() => quoting({ ...QUOTED, pattern: "a" }, [text])),
    );
    expect(walk(constraint.start(), [])).toBe(`"${"a".repeat(5000)}"`);
  });
});

it("forces no byte while another alternative of a string could take a lower one", () => {
  const matcher = start({ anyOf: [{ type: "string", pattern: "^z$" }, { const: "m" }] });
  feed(matcher, '"');
  expect(forcedBytes(matcher.state)).toHaveLength(0);
});
