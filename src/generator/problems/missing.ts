// A model that must write a value which nobody gave makes one up. It is then seldom sure of it, and nothing in the
// conversation suggests it. Neither sign is enough alone: a model is unsure how to spell a name that it was given,
// and sure of a conversion whose result stands nowhere.

import { parseExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject, JsonValue } from "../../core/json-schema.ts";
import type { RequestTexts } from "../../engine/request-decoder.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import type { WrittenDocument } from "../stages/read-spans.ts";
import { annotationsAt } from "./annotations.ts";
import { isWithin, type Path, pointerOf, scalarsIn, valueAt, withValue } from "./json-paths.ts";
import { Support } from "./support.ts";

/** A value whose every token is at least this likely was inferred, and not made up. A choice from a list is easier. */
const SURE = { open: 0.985, listed: 0.95 };

/** The last words of names for text that a model is meant to compose. */
const COMPOSED =
  /(?:^|[^a-z])(?:answer|body|caption|cmd|(?<!(?:area|country|currency|language|postal|product|promo|zip)_)code|command|comment|content|description|diff|expression|html|input|instruction|justification|keyword|markdown|message|msg|note|output|patch|pattern|plan|prompt|q|query|queries|question|reason|reasoning|regex|reply|response|script|search|sql|statement|subject|summary|term|text|thought|title)s?$/;
/** A made-up name, place or id is shorter. */
const PROSE = /\n|(?:\S+\s+){6}/;

/** The required values of a call that nobody gave. */
export function missingValues(texts: RequestTexts, schema: CheckedSchema, written: WrittenDocument): Path[] {
  const { json, weakestSteps, disagreements, isCut } = written;
  if (disagreements.length === 0 && [...weakestSteps().values()].every((each) => each >= SURE.open))
    return [];
  const support = new Support(texts);
  const root = parseExactJson(json);
  const scalars = [...scalarsIn(root)];

  const isMadeUp = (path: Path, value: JsonValue): boolean => {
    const pointer = pointerOf(path);
    const disagreement = disagreements.find((each) => pointerOf(each.path) === pointer);
    const annotations = annotationsAt(schema.source, path);
    if (
      disagreement?.kind === "babble" ||
      disagreement?.kind === "absent" ||
      typeof value === "boolean" ||
      value === null
    )
      return false;
    const meant = disagreement?.meant ?? value;
    const isForbidden = disagreement?.kind === "forbidden";
    const sureness = isForbidden ? disagreement.weakestStep : (weakestSteps().get(pointer) ?? 1);
    if (sureness >= (isForbidden || annotations.some((each) => each.enum) ? SURE.listed : SURE.open))
      return false;
    if (isSupplied(meant, annotations) || isComposed(path, meant, annotations)) return false;
    if (annotations.some(({ description }) => support.isCodedBy(meant, String(description ?? ""))))
      return false;
    const others = scalars.flatMap(([other, each]) => (other === path ? [] : [each]));
    return !support.suggests(meant, nameOf(path), others);
  };
  const isRequired = (path: Path): boolean =>
    schema.findProblem(withValue(json, path, undefined)) !== undefined;

  // A list counts as one value, which any of its items can vouch for.
  const missingIn = (path: Path): Path[] => {
    const value = valueAt(root, path) as JsonValue;
    if (typeof value === "object" && value !== null && !Array.isArray(value)) {
      const inner = Object.keys(value).flatMap((key) => missingIn([...path, key]));
      return inner.length > 0 && (path.length === 0 || isRequired(path)) ? inner : [];
    }
    const own = scalars.filter(([each]) => isWithin(each, path));
    return own.length > 0 && own.every(([each, scalar]) => isMadeUp(each, scalar)) && isRequired(path)
      ? [path]
      : [];
  };
  // Where the model had no value, the mask made one up.
  const absent = disagreements.flatMap(({ kind, path }) => {
    const value = kind === "absent" ? valueAt(root, path) : undefined;
    return value === undefined || isSupplied(value, annotationsAt(schema.source, path)) ? [] : [path];
  });
  const isInAbsent = (path: Path): boolean => absent.some((outer) => isWithin(path, outer));
  // What the budget cut short says nothing of what the conversation gave.
  return isCut ? absent : [...absent, ...missingIn([]).filter((path) => !isInAbsent(path))];
}

function isSupplied(value: JsonValue, annotations: readonly JsonSchemaObject[]): boolean {
  return annotations.some(({ default: usual, const: only, enum: listed, description }) => {
    const saysDefault =
      typeof description === "string" &&
      /\bdefault/i.test(description) &&
      description.includes(String(value));
    return (
      saysDefault ||
      [usual, only, Array.isArray(listed) && listed.length === 1 ? listed[0] : undefined].includes(value)
    );
  });
}

function isComposed(path: Path, value: JsonValue, annotations: readonly JsonSchemaObject[]): boolean {
  if (typeof value !== "string" || annotations.some((each) => each.enum ?? each.format ?? each.pattern))
    return false;
  return PROSE.test(value) || COMPOSED.test(nameOf(path));
}

/** The key that a value or its list has, in snake case. */
function nameOf(path: Path): string {
  const key = path.findLast((each) => !/^\d+$/.test(each)) ?? "";
  return key.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();
}
