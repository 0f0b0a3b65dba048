import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { InvalidArgumentError } from "../../src/core/errors.ts";
import { parseExactJson } from "../../src/core/exact-json.ts";
import type { JsonSchema } from "../../src/core/json-schema.ts";

/** A schema with labelled instances, each as JSON text. */
export interface Case {
  readonly id: string;
  readonly schema: JsonSchema;
  readonly tests: readonly { readonly valid: boolean; readonly text: string }[];
}

/** The share of each set's schemas that must pass. */
export const TARGETS = { maskbench: 0.95, "schema-suite": 0.85, "reported-faults": 1 };

export type SetName = keyof typeof TARGETS;

export const SET_NAMES = Object.keys(TARGETS) as SetName[];

export function findSet(directory: string, name: SetName): string | undefined {
  return [`${name}.jsonl.gz`, `${name}.jsonl`].map((file) => join(directory, file)).find(existsSync);
}

/** With `sample`, that many cases spread evenly over the file, which is sorted by source. */
export function readCases(path: string, sample = Number.POSITIVE_INFINITY): Case[] {
  const bytes = readFileSync(path);
  const lines = new TextDecoder()
    .decode(path.endsWith(".gz") ? gunzipSync(bytes) : bytes)
    .split("\n")
    .map((text, index) => ({ text, site: `${path}:${index + 1}` }))
    .filter(({ text }) => text.trim() !== "");
  const count = Math.min(sample, lines.length);
  return Array.from({ length: count }, (_, index) =>
    parseCase(lines[Math.floor((index * lines.length) / count)]),
  );
}

function parseCase({ text, site }: { text: string; site: string }): Case {
  let parsed: Partial<Case> | null;
  try {
    parsed = parseExactJson(text) as Partial<Case> | null;
  } catch (cause) {
    throw new InvalidArgumentError(`${site}: ${cause}`, { cause });
  }
  if (typeof parsed?.id !== "string" || parsed.schema === undefined || !Array.isArray(parsed.tests)) {
    throw new InvalidArgumentError(`${site}: expected { id, schema, tests }`);
  }
  return { id: parsed.id, schema: parsed.schema, tests: parsed.tests };
}
