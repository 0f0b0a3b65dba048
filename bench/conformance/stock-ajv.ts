import { createContext, runInContext } from "node:vm";
import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import draft04 from "ajv-draft-04";
import formats from "ajv-formats";
import { stringifyExactJson } from "../../src/core/exact-json.ts";
import type { JsonSchema } from "../../src/core/json-schema.ts";

/** `valid` is undefined where Ajv cannot compile the schema, throws or takes too long. */
export interface Opinion {
  readonly valid: boolean | undefined;
  readonly reason: string;
}

/** Ajv's patterns backtrack, and only a script's timeout can stop one. */
const TIMEOUT_MS = 5_000;
const sandbox = createContext({});

/** Ajv as a user would set it up, for a second opinion that shares no code with ours. */
export function stockAjv(schema: JsonSchema): (text: string) => Opinion {
  let compiled: ValidateFunction | undefined;
  return (text) => {
    sandbox.judge = (): Opinion => {
      compiled ??= compile(schema);
      const valid = compiled(JSON.parse(text));
      const [error] = compiled.errors ?? [];
      return { valid, reason: error ? `${error.instancePath} ${error.message}`.trim() : "" };
    };
    try {
      return runInContext("judge()", sandbox, { timeout: TIMEOUT_MS });
    } catch (error) {
      return { valid: undefined, reason: String(error) };
    }
  };
}

function compile(schema: JsonSchema): ValidateFunction {
  const declared = typeof schema === "object" ? String(schema.$schema) : "";
  const ajv = new (classFor(declared))({ strict: false, validateSchema: false, meta: false, logger: false });
  formats.default(ajv);
  // Past draft 4, Ajv refuses any schema that has an `id`.
  if (ajv.opts.schemaId !== "id") ajv.removeKeyword("id");
  // `$async` would make the verdict a promise.
  const synchronous = typeof schema === "object" ? { ...schema, $async: undefined } : schema;
  return ajv.compile(JSON.parse(stringifyExactJson(synchronous)));
}

function classFor(declared: string): typeof Ajv {
  if (declared.includes("draft-04")) return draft04.default;
  if (/draft-0[67]/.test(declared)) return Ajv;
  return declared.includes("2019-09") ? Ajv2019 : Ajv2020;
}
