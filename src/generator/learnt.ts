// A trained model knows its own functions by heart, so its prompt leaves them out.

import { canonicalJson } from "../core/exact-json.ts";
import type { JsonValue } from "../core/json-schema.ts";
import { shorten } from "../core/shorten.ts";
import { logWarning } from "../core/terminal.ts";
import type { Training } from "../models/model.ts";
import { type ReadFunction, readFunctions } from "./functions.ts";

/** A server's clients can send any number of names. */
const MAX_WARNINGS = 16;

const known = new WeakMap<Training, LearntFunctions>();

export class LearntFunctions {
  readonly all: readonly ReadFunction[];
  private readonly texts: ReadonlyMap<string, string>;
  private readonly warned = new Set<string>();

  private constructor({ functions }: Training) {
    this.all = readFunctions(functions);
    this.texts = new Map(this.all.map((each) => [each.name, definitionText(each)]));
  }

  static of(training: Training): LearntFunctions {
    const learnt = known.get(training) ?? new LearntFunctions(training);
    known.set(training, learnt);
    return learnt;
  }

  /** Its one function, if it has no other and these are its parameters. */
  onlyWith(parameters: unknown): ReadFunction | undefined {
    const textOf = (json: unknown): string => canonicalJson(withoutAdditions(json as JsonValue));
    const [first, ...others] = this.all;
    return first && others.length === 0 && textOf(first.parameters.json) === textOf(parameters)
      ? first
      : undefined;
  }

  /** Warns once of a function that is new or changed. */
  has(offered: ReadFunction): boolean {
    const text = this.texts.get(offered.name);
    if (text !== undefined && text === definitionText(offered)) return true;
    if (!this.warned.has(offered.name) && this.warned.size < MAX_WARNINGS) {
      this.warned.add(offered.name);
      const cause =
        text === undefined ? "is new to the trained model" : "has changed since the model was trained";
      logWarning(
        `The function ${JSON.stringify(shorten(offered.name, 100))} ${cause}, so it is shown in the prompt. Train again to teach it.`,
      );
    }
    return false;
  }
}

/** Equal for two definitions that differ only in the order of their keys, or in what clients add of their own. */
export function definitionText({ name, description, parameters }: ReadFunction): string {
  return canonicalJson([name, description ?? "", withoutAdditions(parameters.json as JsonValue)]);
}

/** A call never has a key that its schema does not name, so `additionalProperties: false` tells the model nothing. */
function withoutAdditions(value: JsonValue): JsonValue {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(withoutAdditions);
  const kept = Object.entries(value).filter(
    ([key, member]) => key !== "$schema" && !(key === "additionalProperties" && member === false),
  );
  return Object.fromEntries(kept.map(([key, member]) => [key, withoutAdditions(member)]));
}
