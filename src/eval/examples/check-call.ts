import { LRUCache } from "lru-cache";
import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { isWithin, pointerOf, scalarsIn } from "../../generator/problems/json-paths.ts";
import { QuoteSource } from "../../generator/quote-source.ts";
import { quotedValuesIn } from "../../generator/quoted-values/string-schema.ts";
import { fieldsOf } from "../../jobs/table/fields.ts";
import { readSchema } from "../../schema/read-schema.ts";
import { createQuoteFinder, createValidator } from "../../schema/validator.ts";
import { EvalSetError } from "../errors.ts";
import type { EvalCase } from "../eval-case.ts";
import type { ExampleCall } from "./example.ts";

/** Why arguments are refused. A quotation must stand in the source, if that is given. */
type Check = (argumentsJson: string, source: QuoteSource | undefined) => string | undefined;

const checks = new LRUCache<string, Check>({ max: 256 });

/** Throws unless the call is one that a model could make. */
export function checkCall(
  { name, argumentsJson }: ExampleCall,
  { functions, messages }: EvalCase,
  { quotes }: { readonly quotes: boolean },
): void {
  const parameters = functions.find((each) => each.name === name)?.parameters ?? {};
  const key = stringifyExactJson(parameters);
  const check = checks.get(key) ?? checkFor(parameters);
  checks.set(key, check);
  const fault = check(argumentsJson, quotes ? new QuoteSource(messages) : undefined);
  if (fault) throw new EvalSetError(`${name}: ${fault}`);
}

function checkFor(parameters: JsonSchemaObject): Check {
  const root = readSchema(parameters);
  const [validate, findQuotes, quotedValues] = [
    createValidator(root),
    createQuoteFinder(root),
    quotedValuesIn(root),
  ];
  const fields = fieldsOf([root]);

  // JSON Schema allows a member that it does not list, but a model writes one only where the schema asks for that.
  function undeclared(json: string): string | undefined {
    const paths = [...scalarsIn(parseExactJson(json))].map(([path]) => path);
    const stray = paths.find(
      (path) => !fields.some((field) => isWithin(path, field.path) || isWithin(field.path, path)),
    );
    return stray && `${pointerOf(stray)} is not in the schema`;
  }

  function madeUp(json: string, source: QuoteSource): string | undefined {
    const found = findQuotes?.(json).find(
      ({ text, mustQuote, pointers }) =>
        mustQuote && !pointers.some((pointer) => quotedValues.has(pointer)) && !source.index().holds(text),
    );
    return found && `${found.path} must be an exact excerpt of the request, since it is marked x-quote`;
  }

  return (json, source) => undeclared(json) ?? validate(json) ?? (source && madeUp(json, source));
}
