// The request's field `surecall`, which holds the options that no protocol has.

import { CALL_RULES, type RespondOptions } from "../../generator/options.ts";
import { ApiError } from "../errors.ts";
import type { Field } from "./field.ts";

export const EXTENSION_KEY = "surecall";

const KEYS = ["coerce", "quote_from", "quoteFrom", "now", "locale"];

export function readExtension(body: Field): RespondOptions {
  const own = body.at(EXTENSION_KEY).optional;
  if (!own) return {};
  // No other server reads this field, so an unknown key in it is a typo.
  const unknown = Object.keys(own.object()).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) {
    const { path } = own.at(unknown.slice(0, 100));
    const message = `Unknown parameter '${path}'. The known ones are 'coerce', 'quote_from', 'now' and 'locale'.`;
    throw new ApiError(400, "unknown_parameter", message, path);
  }
  return {
    coerce: own.at("coerce").optional?.boolean(),
    quoteFrom: own.first("quote_from", "quoteFrom").optional?.oneOf("conversation", "turn"),
    now: own.at("now").optional?.read(CALL_RULES.now),
    locale: own.at("locale").optional?.read(CALL_RULES.locale),
  };
}
