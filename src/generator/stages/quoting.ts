// Binds the strings marked `x-quote` to the texts of one request.

import { NothingToQuoteError } from "../../core/errors.ts";
import { tokenizePrompt } from "../../engine/prompt-tokens.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import { PLAIN_REPLY } from "../prompt-size.ts";
import type { Request } from "./request.ts";

/** Few texts have more, so one that fits the context is seldom tokenized twice. */
const CHARACTERS_PER_TOKEN = 8;

/** The schema for this request, or else why the request holds nothing that it could quote. */
export async function tryQuoting(
  schema: CheckedSchema,
  { decoder, quotable }: Request,
): Promise<CheckedSchema | NothingToQuoteError> {
  return schema.quoting(quotable, decoder.options.signal).catch((error) => {
    if (error instanceof NothingToQuoteError) return error;
    throw error;
  });
}

/** A text that is far past the context is refused before it is indexed. @throws ContextOverflowError */
export function checkQuotable({ functionSet, decoder: { model }, input, quotable }: Request): void {
  if (quotable.length <= CHARACTERS_PER_TOKEN * model.contextSize) return;
  tokenizePrompt(model, functionSet.prompt(input, undefined, PLAIN_REPLY));
}

/**
 * A function that lacks a quotation which it needs is taken off the offer.
 * @param needed The name of the function that must be called, or true if any must.
 */
export async function withQuotingFunctions(request: Request, needed: string | boolean): Promise<Request> {
  const { functionSet } = request;
  const marked = [...functionSet.schemas].filter(([, schema]) => schema.hasQuotes);
  if (marked.length === 0) return request;
  checkQuotable(request);
  const schemas = new Map(functionSet.schemas);
  for (const [name, schema] of marked) {
    const bound = await tryQuoting(schema, request);
    if (bound instanceof NothingToQuoteError) {
      schemas.delete(name);
      if (needed === name || (needed === true && schemas.size === 0)) throw bound;
    } else {
      schemas.set(name, bound);
    }
  }
  return { ...request, functionSet: functionSet.only([...schemas.keys()], schemas) };
}
