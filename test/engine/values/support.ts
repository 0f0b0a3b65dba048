import { Generator, type JsonSchema, type RespondOptions } from "../../../src/index.ts";
import { collect } from "../../generator/fixtures.ts";
import { FAMILIES, type FamilyName } from "../../support/call-families.ts";
import { writing } from "../../support/family-models.ts";

/** A string, or the text of any other value exactly as the model writes it. */
export type Meant = string | { readonly bare: string };

/** A call of `book` whose `city` is the value, and whose `nights` are 2. */
export function callWith(name: FamilyName, value: Meant): string {
  const [call] = FAMILIES[name].calls;
  const text = typeof value === "string" ? value : value.bare;
  const isString = typeof value === "string";
  if (name === "delimited")
    return call.replace("<|q|>Oslo<|q|>", () => (isString ? `<|q|>${text}<|q|>` : text));
  if (name.startsWith("tags"))
    return call.replace('string="true">Oslo', `string="${isString}">Oslo`).replace("Oslo", () => text);
  return call.replace(/["']Oslo["']/, () => (isString ? JSON.stringify(text) : text));
}

export function bookWith(city: JsonSchema) {
  const properties = {
    city,
    nights: { type: "integer" },
    late: { type: "boolean" },
    tags: { type: "array" },
  };
  return { name: "book", parameters: { type: "object", properties, required: ["city", "nights"] } };
}

/** The streamed reply of a model that is sure of its script. */
export function replyOf(
  name: FamilyName,
  schema: JsonSchema,
  script: Parameters<typeof writing>[1],
  request = "Go.",
  options: RespondOptions = {},
) {
  const generator = new Generator([bookWith(schema)], writing(FAMILIES[name], script));
  return collect(generator.stream(request, { parallel: false, maxTokens: 1500, ...options }));
}
