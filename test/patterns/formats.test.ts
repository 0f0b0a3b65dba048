import { isIPv6 } from "node:net";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FORMAT_PATTERNS } from "../../src/patterns/format-patterns.ts";
import { formatLanguage, matchesFormat } from "../../src/patterns/formats.ts";
import { type Language, languageIncludes } from "../../src/patterns/pattern.ts";
import { walks } from "./generators.ts";

const ajv = addFormats(new Ajv(), { mode: "full" });
const languageOf = (format: string) => formatLanguage(format) as Language;
const rejectedByAjv = (format: string, samples: string[]) => {
  const validate = ajv.compile({ type: "string", format });
  return samples.filter((text) => !validate(text));
};

test.each([...FORMAT_PATTERNS.keys()].filter((format) => format in ajv.formats))(
  "walks through %s pass ajv-formats",
  (format) => {
    const samples = walks(languageOf(format), 1000, 60);
    expect(samples).toHaveLength(1000);
    expect(rejectedByAjv(format, samples)).toEqual([]);
  },
);

test.each([
  ["iri", "uri"],
  ["iri-reference", "uri-reference"],
  ["idn-email", "email"],
])("%s differs from %s only beyond ASCII", (wide, narrow) => {
  expect(languageOf(narrow).dfa.intersect(languageOf(wide).dfa.complement()).isEmpty).toBe(true);
  const narrowed = walks(languageOf(wide), 300, 30).map((text) =>
    text.replace(/\P{ASCII}/gu, wide === "idn-email" ? "a" : "%20"),
  );
  expect(rejectedByAjv(narrow, narrowed)).toEqual([]);
});

test("walks through regex compile with the u flag", () => {
  for (const source of walks(languageOf("regex"), 2000, 30))
    expect(() => new RegExp(source, "u")).not.toThrow();
});

test("dates follow the calendar", () => {
  const pad = (value: number, width: number) => String(value).padStart(width, "0");
  const leapDays = Array.from({ length: 10_000 }, (_, year) => `${pad(year, 4)}-02-29`);
  const days = Array.from(
    { length: 10_000 },
    (_, i) => `2023-${pad(Math.floor(i / 100), 2)}-${pad(i % 100, 2)}`,
  );
  const exists = (date: string) => new Date(`${date}T00:00Z`).toJSON()?.startsWith(date) === true;
  expect([...leapDays, ...days].filter((date) => matchesFormat("date", date) !== exists(date))).toEqual([]);
});

test("ipv6 agrees with Node's parser", () => {
  const group = fc.constantFrom("0", "1", "ab", "FFFF", "c0d", "9", "e", "", "", "12345", "1.2.3.4");
  const candidates = fc.sample(fc.array(group, { maxLength: 10 }), { seed: 5, numRuns: 20_000 });
  const addresses = candidates.map((groups) => groups.join(":"));
  expect(addresses.filter(isIPv6).length).toBeGreaterThan(200);
  expect(addresses.filter((text) => matchesFormat("ipv6", text) !== isIPv6(text))).toEqual([]);
});

test.each([
  [
    "uri",
    fc.webUrl({
      withFragments: true,
      withQueryParameters: true,
      authoritySettings: { withIPv6: true, withPort: true, withUserInfo: true },
    }),
  ],
  ["email", fc.emailAddress()],
  ["hostname", fc.domain().filter((name) => name.length <= 253)],
  ["ipv4", fc.ipV4()],
  ["uuid", fc.uuid()],
  ["byte", fc.base64String()],
  [
    "date-time",
    fc
      .date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true })
      .map((date) => date.toISOString()),
  ],
])("%s takes generated values", (format, values) => {
  expect(fc.sample(values, { seed: 6, numRuns: 300 }).filter((text) => !matchesFormat(format, text))).toEqual(
    [],
  );
});

test.each([
  [
    "time",
    ["23:59:60Z", "15:59:60.123-08:00", "05:29:60+05:30", "23:59:60-00:00", "08:30:06.5z"],
    ["22:59:60Z", "23:59:60+01:00", "24:00:00Z", "12:00:00", "12:00:59.999999999999999Z"],
  ],
  ["date-time", ["1990-12-31t23:59:59+14:00"], ["1990-02-31T15:59:59Z", "1990-12-31 23:59:59Z"]],
  ["duration", ["P4DT12H30M5S", "P2W", "PT0S", "P1Y2D"], ["P", "PT", "P1YT", "P1D2H", "P1Y2W", "P2D1Y"]],
  ["email", ["te~st@a-b.example"], [".a@b.c", "a..b@c.d", "a@b", "a@-b.c"]],
  ["idn-email", ["실례@실례.테스트"], ["실례"]],
  [
    "hostname",
    ["xn--4gbwdl.example.", "a".repeat(63)],
    ["", "-a", "a_b", "a".repeat(64), `${"a.".repeat(127)}a`],
  ],
  ["idn-hostname", ["bücher.example", "xn--bcher-kva.example"], ["\u0300a", "ab--ü", "ü-"]],
  ["ipv4", ["0.0.0.0"], ["256.1.1.1", "01.1.1.1", "1.1.1"]],
  [
    "uri",
    ["urn:isbn:0451450523", "mailto:a@b.c", "file:///etc/x", "x://[v1.a]/"],
    ["//a/b", "a", "a://b c", "a:%2", "a:ü"],
  ],
  ["uri-reference", ["", "#a", "../a:b", "//a"], ["\\a", "1:a", "#a#"]],
  ["iri", ["x://ü.example/ü?\ue000#ü"], ["/ü", "x:/\ue000"]],
  [
    "url",
    ["https://example.com", "ftp://a:b@example.org:21/c?d#e", "http://8.8.8.8/"],
    ["example.com", "http://localhost", "http://10.0.0.1"],
  ],
  ["uri-template", ["/a/{b:1}/{+c,d*}"], ["/{a", "{}", "{a:0}"]],
  ["json-pointer", ["", "/", "/a~0b/~1"], ["a", "/~2", "/~"]],
  ["relative-json-pointer", ["0", "1/a", "2#"], ["", "01", "-1", "0##"]],
  ["byte", ["", "YQ==", "YWI="], ["YQ", "YQ=a", "Y==="]],
  ["regex", ["^[a-z0-9_-]{3,16}$", "^(?=.*\\d)(a|(?:b+?))*\\.$"], ["(", "[z-a]", "a{2,1}", "*", "\\a"]],
])("%s takes and refuses the right examples", (format, good, bad) => {
  expect([...good, ...bad].filter((text) => languageIncludes(languageOf(format), text))).toEqual(good);
});

test("the final check of regex uses the parser, which takes more than the automaton", () => {
  expect(languageIncludes(languageOf("regex"), "(?<a>b)\\k<a>")).toBe(false);
  expect(matchesFormat("regex", "(?<a>b)\\k<a>")).toBe(true);
  expect(matchesFormat("regex", "(")).toBe(false);
});

test.each(["color", "constructor", "__proto__"])("%s is unknown, and so only an annotation", (format) => {
  expect(formatLanguage(format)).toBeUndefined();
  expect(matchesFormat(format, "anything")).toBe(true);
});
