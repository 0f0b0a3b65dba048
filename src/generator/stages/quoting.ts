// Binds the strings marked `x-quote` to the texts of one request.

import { NothingToQuoteError } from "../../core/errors.ts";
import { tokenizePrompt } from "../../engine/prompt-tokens.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import type { CompiledFunction } from "../compiler.ts";
import { FunctionSet } from "../function-set.ts";
import { PLAIN_REPLY } from "../prompt-size.ts";
import type { ActiveRequest } from "./request.ts";

/** Few texts have more, so one that fits the context is seldom tokenized twice. */
const CHARACTERS_PER_TOKEN = 8;

/** The schema for this request, or else why the request holds nothing that it could quote. */
export async function tryQuoting(
  schema: CheckedSchema,
  { decoder, quotable, reading }: ActiveRequest,
): Promise<CheckedSchema | NothingToQuoteError> {
  return schema.quoting(quotable, decoder.options.signal, reading.locale).catch((error) => {
    if (error instanceof NothingToQuoteError) return error;
    throw error;
  });
}

/** A text that is far past the context is refused before it is indexed. @throws ContextOverflowError */
export function checkQuotable({ functionSet, decoder: { model }, input, quotable }: ActiveRequest): void {
  if (quotable.length <= CHARACTERS_PER_TOKEN * model.contextSize) return;
  tokenizePrompt(model, functionSet.prompt(input, undefined, PLAIN_REPLY));
}

/**
 * A function that lacks a quotation which it needs is taken off the offer.
 * @param needed The name of the function that must be called, or true if any must.
 */
export async function withQuotingFunctions(
  request: ActiveRequest,
  needed: string | boolean,
): Promise<ActiveRequest> {
  const { functionSet } = request;
  if (!functionSet.functions.some(({ schema }) => schema.hasQuotes)) return request;
  checkQuotable(request);
  const offered: CompiledFunction[] = [];
  let refusal: NothingToQuoteError | undefined;
  for (const each of functionSet.functions) {
    const schema = await tryQuoting(each.schema, request);
    if (!(schema instanceof NothingToQuoteError)) offered.push({ ...each, schema });
    else if (needed === each.name) throw schema;
    else refusal = schema;
  }
  if (needed === true && offered.length === 0) throw refusal;
  return { ...request, functionSet: new FunctionSet(functionSet.compiler, offered) };
}
