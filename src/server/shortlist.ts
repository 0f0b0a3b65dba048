import type { JsonSchemaObject } from "../core/json-schema.ts";
import { type BareFunction, NO_PARAMETERS } from "../generator/functions.ts";
import { type GeneratorOptions, requiredBy } from "../generator/options.ts";
import { pick, rank } from "../generator/shortlist/shortlist.ts";
import { usableFunctions, type Warn } from "../tools/foreign-functions.ts";
import type { GenerationRequest } from "./protocol.ts";

/**
 * Ranks a request's mended functions before any is compiled, since compiling thousands is too much work.
 * @returns What gives the shortlist. It compiles the best, so it belongs under the request's limit of work.
 */
export async function shortlistOf(
  mended: readonly BareFunction[],
  { messages, toolChoice }: GenerationRequest,
  { shortlist, rankFunctions }: GeneratorOptions,
  warn: Warn,
  signal: AbortSignal | undefined,
): Promise<() => BareFunction[]> {
  const byName = new Map(mended.map((each) => [each.name, each]));
  const named = (name: string): BareFunction => byName.get(name) as BareFunction;
  const functions = mended.map(({ name, description, parameters = NO_PARAMETERS }) => {
    return { name, description, parameters: parameters as JsonSchemaObject };
  });
  const request = { shortlist, rankFunctions, functions, input: messages, required: requiredBy(toolChoice) };
  const ranked = toolChoice === "none" ? [] : await rank(request, signal);
  return () => pick(request, ranked, (name) => usableFunctions([named(name)], warn).length > 0).map(named);
}
