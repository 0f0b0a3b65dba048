import { type AST, RegExpParser, RegExpSyntaxError } from "@eslint-community/regexpp";
import { MAX_PATTERN_LENGTH, MAX_PATTERN_NESTING } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { Budget, limitError } from "./budget.ts";
import { type CharSet, EVERYTHING, invert, union } from "./char-set.ts";
import { PatternSyntaxError } from "./errors.ts";
import { chars, choice, type Expression, sequence } from "./expression.ts";
import { ignoringCase, propertySet } from "./unicode.ts";

const LINE_BREAKS: CharSet = [0x0a, 0x0b, 0x0d, 0x0e, 0x2028, 0x202a];
const WIDE_SPACES = [0xa0, 0x1680, 0x202f, 0x205f, 0x3000, 0xfeff].map((space) => [space, space + 1]);
const CLASS_ESCAPES = {
  digit: [0x30, 0x3a],
  word: [0x30, 0x3a, 0x41, 0x5b, 0x5f, 0x60, 0x61, 0x7b],
  space: union([[0x09, 0x0e, 0x20, 0x21, 0x2000, 0x200b], LINE_BREAKS, ...WIDE_SPACES]),
};

/** The long s and the Kelvin sign fold to "s" and "k". */
const FOLDED_WORD = union([CLASS_ESCAPES.word, [0x17f, 0x180, 0x212a, 0x212b]]);

// Roughly, in steps of the budget.
const CHARACTER_COST = 10;
const RANGE_COST = 8;
const CASE_FOLDING_COST = 1000;

interface Mode {
  readonly unicode: boolean;
  readonly ignoreCase: boolean;
  readonly dotAll: boolean;
  readonly multiline: boolean;
  readonly depth: number;
  /** Charged for character sets, since five characters of source can name hundreds of ranges. */
  readonly budget: Budget;
}

const parser = new RegExpParser();

/** Parses in Unicode mode, and failing that by the lenient rules of ECMAScript's Annex B. */
export function parseSyntax(source: string, tryUnicode = true): { pattern: AST.Pattern; unicode: boolean } {
  if (source.length > MAX_PATTERN_LENGTH) throw limitError(MAX_PATTERN_LENGTH, "characters");
  for (let unicode = tryUnicode; ; unicode = false) {
    countWork(100 + CHARACTER_COST * source.length);
    try {
      return { pattern: parser.parsePattern(source, 0, source.length, { unicode }), unicode };
    } catch (error) {
      // The parser is recursive, so extreme nesting overflows the stack before it can be counted.
      if (!(error instanceof RegExpSyntaxError)) throw limitError(MAX_PATTERN_NESTING, "nested groups");
      if (!unicode) throw new PatternSyntaxError(error.message, { cause: error });
    }
  }
}

export function parse(source: string, flags = ""): Expression {
  const [unknown] = flags.match(/[^dgimsuy]/) ?? [];
  if (unknown) throw new PatternSyntaxError(`The regular expression flag "${unknown}" is not supported`);
  const [ignoreCase, dotAll, multiline, sticky] = [..."ismy"].map((flag) => flags.includes(flag));
  // Only with `u` does a RegExp take "ſ" for an "s" of another case.
  const { pattern, unicode } = parseSyntax(source, !ignoreCase || flags.includes("u"));
  const budget = new Budget("read its character classes");
  const body = readAlternatives(pattern, { unicode, ignoreCase, dotAll, multiline, depth: 0, budget });
  return sticky ? sequence([{ kind: "start" }, body]) : body;
}

function readAlternatives({ alternatives }: { alternatives: AST.Alternative[] }, outer: Mode): Expression {
  if (outer.depth > MAX_PATTERN_NESTING) throw limitError(MAX_PATTERN_NESTING, "nested groups");
  const mode = { ...outer, depth: outer.depth + 1 };
  const read = (element: AST.Element): Expression => readElement(element, mode);
  return choice(alternatives.map(({ elements }) => sequence(joinSurrogates(elements, mode).map(read))));
}

function readElement(node: AST.Element, mode: Mode): Expression {
  switch (node.type) {
    case "Assertion":
      return readAssertion(node, mode);
    case "Quantifier": {
      const { element, min, max, greedy, start, end } = node;
      return { kind: "repeat", body: readElement(element, mode), min, max, greedy, span: [start, end] };
    }
    case "Group": {
      const { add, remove } = node.modifiers ?? {};
      const modified = { ...mode };
      for (const flag of ["ignoreCase", "dotAll", "multiline"] as const) {
        modified[flag] = (mode[flag] || add?.[flag] === true) && !remove?.[flag];
      }
      return readAlternatives(node, modified);
    }
    case "CapturingGroup": {
      const body = readAlternatives(node, mode);
      return node.references.length > 0 ? { kind: "capture", group: node.start, body } : body;
    }
    case "Backreference": {
      const groups = [node.resolved].flat().map((group) => group.start);
      return { kind: "backreference", groups };
    }
    default: {
      const set = readSet(node, mode);
      if (!mode.ignoreCase || node.raw === ".") return chars(set);
      mode.budget.spend(CASE_FOLDING_COST);
      const source = node.type === "Character" ? escapeUnits(String.fromCodePoint(node.value)) : node.raw;
      return chars(ignoringCase(set, source, mode.unicode));
    }
  }
}

function escapeUnits(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function readAssertion(node: AST.Assertion, mode: Mode): Expression {
  const look = (body: Expression, behind: boolean, negated: boolean): Expression => {
    return { kind: "look", body, behind, negated };
  };
  switch (node.kind) {
    case "start":
    case "end":
      if (!mode.multiline) return { kind: node.kind };
      return look(chars(invert(LINE_BREAKS)), node.kind === "start", true);
    case "word": {
      const word = chars(mode.ignoreCase && mode.unicode ? FOLDED_WORD : CLASS_ESCAPES.word);
      return choice([
        sequence([look(word, true, false), look(word, false, !node.negate)]),
        sequence([look(word, true, true), look(word, false, node.negate)]),
      ]);
    }
    default:
      return look(readAlternatives(node, mode), node.kind === "lookbehind", node.negate);
  }
}

function readSet(node: AST.Node, mode: Mode): CharSet {
  switch (node.type) {
    case "Character":
      return [node.value, node.value + 1];
    case "CharacterClassRange":
      return [node.min.value, node.max.value + 1];
    case "CharacterClass": {
      const members = joinSurrogates<AST.Node>(node.elements, mode).map((member) => readSet(member, mode));
      return node.negate ? invert(union(members)) : union(members);
    }
    case "CharacterSet": {
      if (node.kind === "any") return mode.dotAll ? EVERYTHING : invert(LINE_BREAKS);
      const set = node.kind === "property" ? readProperty(node) : CLASS_ESCAPES[node.kind];
      mode.budget.spend(RANGE_COST * (set.length / 2));
      return node.negate ? invert(set) : set;
    }
    default:
      throw new PatternSyntaxError(`${node.raw} needs the "v" flag, which is not supported`);
  }
}

function readProperty({ key, value, raw }: AST.UnicodePropertyCharacterSet): CharSet {
  try {
    return propertySet(value === null ? key : `${key}=${value}`);
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw new PatternSyntaxError(`This JavaScript engine does not know the property ${raw}`, { cause });
  }
}

/** Annex B reads an astral character as two code units; this makes it one character again. */
function joinSurrogates<Node extends AST.Node>(nodes: readonly Node[], mode: Mode): readonly Node[] {
  if (mode.unicode) return nodes;
  const joined: AST.Node[] = [];
  for (const node of nodes as readonly AST.Node[]) {
    const lead = joined.at(-1);
    const trail = node.type === "Quantifier" ? node.element : node;
    if (lead?.type === "Character" && trail.type === "Character") {
      const value = String.fromCodePoint(lead.value, trail.value).codePointAt(0) as number;
      if (value !== lead.value) {
        const element = { ...trail, value };
        joined[joined.length - 1] = node.type === "Quantifier" ? { ...node, element } : element;
        continue;
      }
    }
    joined.push(node);
  }
  return joined as Node[];
}
