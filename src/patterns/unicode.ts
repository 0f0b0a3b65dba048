// Unicode's tables come from the JavaScript engine, so they agree with its RegExp and cost no download.
import { countWork } from "../core/work.ts";
import { type CharSet, CODE_POINT_END, invert, SURROGATES, union } from "./char-set.ts";

/** In steps of work: each code point is tested. */
const PROPERTY_COST = 400_000;

const properties = new Map<string, CharSet>();
const casedBelow = new Map<number, { set: CharSet; text: string }>();
let scalarValues: WeakRef<{ texts: string[] }> | undefined;

/** The code points of `\p{name}`, surrogates aside. The first use of a name takes tens of milliseconds. */
export function propertySet(name: string): CharSet {
  let set = properties.get(name);
  if (!set) {
    countWork(PROPERTY_COST);
    const runs = new RegExp(`(\\p{${name}}+)|\\P{${name}}+`, "gu");
    const found = everyScalarValue().flatMap((text) => [...text.matchAll(runs)].filter((run) => run[1]));
    set = union(found.map(([run]) => rangeOf(run)));
    properties.set(name, set);
  }
  return set;
}

/** What one character class matches when case is ignored, given the `set` it matches otherwise. */
export function ignoringCase(set: CharSet, classSource: string, unicode: boolean): CharSet {
  const cased = casedCharacters(unicode ? CODE_POINT_END : 0x10000);
  const caseless = invert(union([invert(set), cased.set]));
  const found = cased.text.match(new RegExp(classSource, unicode ? "giu" : "gi")) ?? [];
  return union([caseless, ...found.map(rangeOf)]);
}

function casedCharacters(end: number): { set: CharSet; text: string } {
  let cased = casedBelow.get(end);
  if (!cased) {
    const all = union([propertySet("Changes_When_Casemapped"), propertySet("Changes_When_Casefolded")]);
    const set = all.filter((flip) => flip < end);
    cased = { set, text: set.map((start, i) => (i % 2 === 0 ? spell(start, set[i + 1]) : "")).join("") };
    casedBelow.set(end, cased);
  }
  return cased;
}

/** Strings of consecutive code points. They take 4 MB in all, so they are held weakly. */
function everyScalarValue(): string[] {
  let held = scalarValues?.deref();
  if (!held) {
    held = { texts: [spell(0, SURROGATES[0]), spell(SURROGATES[1], 0x10000)] };
    for (let plane = 0x10000; plane < CODE_POINT_END; plane += 0x10000) {
      held.texts.push(spell(plane, plane + 0x10000));
    }
    scalarValues = new WeakRef(held);
  }
  return held.texts;
}

function spell(start: number, end: number): string {
  let text = "";
  for (let next = start; next < end; ) {
    const chunk: number[] = [];
    while (next < end && chunk.length < 4096) chunk.push(next++);
    text += String.fromCodePoint(...chunk);
  }
  return text;
}

/** The range of a run of consecutive code points from one plane. */
function rangeOf(run: string): CharSet {
  const first = run.codePointAt(0) as number;
  return [first, first + (first > 0xffff ? run.length / 2 : run.length)];
}
