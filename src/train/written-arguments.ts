// An example gives values. The model is taught to write them in one consistent way.

import { jsonEquals, parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import type { JsonValue } from "../core/json-schema.ts";
import type { ReadSchema } from "../generator/checked-schema.ts";
import { nodesAt } from "../generator/problems/annotations.ts";
import { type Path, pointerOf } from "../generator/problems/json-paths.ts";
import { phrasesIn, readWords } from "../generator/quoted-values/phrases.ts";
import type { ReadingOptions, ValueKind } from "../generator/quoted-values/reading.ts";
import { TrainingError } from "./errors.ts";

export interface Spelling extends ReadingOptions {
  readonly keyOrder: "any" | "schema";
}

/**
 * Compact JSON, with the request's words for each quoted number or date. Keys come in the schema's order, but where
 * the order is free, optional strings come as the request has them. The model then reads it once, and skips none.
 */
export async function writtenArguments(
  json: string,
  schema: ReadSchema,
  request: string,
  spelling: Spelling,
): Promise<string> {
  const write = async (value: JsonValue, path: Path): Promise<string> => {
    const nodes = nodesAt(schema.root, path);
    if (Array.isArray(value)) {
      const items = await Promise.all(value.map((item, index) => write(item, [...path, String(index)])));
      return `[${items.join()}]`;
    }
    if (typeof value !== "object" || value === null) {
      const [kind] = nodes.flatMap(({ pointer }) => schema.quoted?.values.get(pointer)?.kind ?? []);
      const isQuoted = kind !== undefined && value !== null;
      return stringifyExactJson(isQuoted ? await wordsFor(value, kind, path, request, spelling) : value);
    }
    const keys = nodes.flatMap(({ properties }) => [...(properties?.keys() ?? [])]);
    const required = new Set(nodes.flatMap((node) => [...(node.required ?? [])]));
    const placeOf = ([key, member]: [string, JsonValue]): number => {
      const isFree = spelling.keyOrder === "any" && !required.has(key) && typeof member === "string";
      const mention = isFree ? request.indexOf(member) : -1;
      return mention >= 0 ? keys.length + 1 + mention : keys.includes(key) ? keys.indexOf(key) : keys.length;
    };
    const members = Object.entries(value)
      .sort((a, b) => placeOf(a) - placeOf(b))
      .map(async ([key, member]) => `${JSON.stringify(key)}:${await write(member, [...path, key])}`);
    return `{${(await Promise.all(members)).join()}}`;
  };
  return write(parseExactJson(json), []);
}

async function wordsFor(
  value: JsonValue,
  kind: ValueKind,
  path: Path,
  request: string,
  options: ReadingOptions,
): Promise<string> {
  for (const { text } of await phrasesIn(request, kind, options)) {
    const { json, doubt } = await readWords(text, kind, options);
    if (json === undefined || doubt !== undefined) continue;
    const read = parseExactJson(json);
    const isSameMoment = kind === "date-time" && Date.parse(String(read)) === Date.parse(String(value));
    if (isSameMoment || jsonEquals(read, value)) return text;
  }
  throw new TrainingError(
    `${pointerOf(path)} is marked x-quote, but no words of the request read as ${stringifyExactJson(value)}. ` +
      "Check --now and --locale.",
  );
}
