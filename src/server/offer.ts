// The tools of a request on their way to the model. Each is mended and compiled as one piece of the request's work.

import type { JsonSchemaObject } from "../core/json-schema.ts";
import { MAX_MENDING_STEPS } from "../core/limits.ts";
import type { Burn } from "../core/work.ts";
import type { CompiledFunction, Compiler } from "../generator/compiler.ts";
import { UnknownFunctionError } from "../generator/errors.ts";
import { FunctionSet } from "../generator/function-set.ts";
import { type BareFunction, NO_PARAMETERS, readFunctions } from "../generator/functions.ts";
import { type GeneratorOptions, requiredBy } from "../generator/options.ts";
import { lineUp, rank } from "../generator/shortlist/shortlist.ts";
import { leaveOutRefused, mendFunction, type Warn } from "../tools/foreign-functions.ts";
import { invalid } from "./errors.ts";
import type { GenerationRequest } from "./protocol.ts";

/** By name, in the request's order. */
type Tools = ReadonlyMap<string, BareFunction>;

/** With a shortlist, `candidates` get the `places` in their order. Otherwise every tool has one. */
type Offer = { readonly tools: Tools } & Partial<ReturnType<typeof lineUp>>;

/** It refuses a tool choice that none of the tools can meet. */
export async function mendTools(request: GenerationRequest, warn: Warn, burn: Burn): Promise<Tools> {
  const { toolChoice, params } = request;
  const tools = new Map<string, BareFunction>();
  const taken = new Set<string>();
  for (const listed of request.tools) {
    const [mended] = await burn(() => mendFunction(listed, taken, warn), MAX_MENDING_STEPS);
    if (mended) tools.set(mended.name, mended);
  }
  if (toolChoice === "required" && tools.size === 0)
    throw invalid(params.toolChoice, "a call is required, but no function is on offer.");
  if (typeof toolChoice === "object" && !tools.has(toolChoice.name))
    throw invalid(params.toolChoice, new UnknownFunctionError(toolChoice.name, [...taken]).message);
  return tools;
}

export async function rankTools(
  tools: Tools,
  { messages, toolChoice }: GenerationRequest,
  { shortlist, rankFunctions }: GeneratorOptions,
  signal: AbortSignal | undefined,
): Promise<Offer> {
  const functions = Array.from(tools.values(), ({ name, description, parameters = NO_PARAMETERS }) => {
    return { name, description, parameters: parameters as JsonSchemaObject };
  });
  const request = { shortlist, rankFunctions, functions, input: messages, required: requiredBy(toolChoice) };
  return { tools, ...lineUp(request, toolChoice === "none" ? [] : await rank(request, signal)) };
}

/** A tool that is refused gives its place to the next. If the reply needs that tool, its refusal is the error. */
export async function compileOffer(
  { tools, candidates = [...tools.keys()], places = tools.size }: Offer,
  { toolChoice }: GenerationRequest,
  compiler: Compiler,
  warn: Warn,
  burn: Burn,
): Promise<FunctionSet> {
  const compiled = new Map<string, CompiledFunction>();
  let firstRefusal: unknown;
  for (const name of candidates) {
    if (compiled.size >= places) break;
    try {
      const tool = tools.get(name) as BareFunction;
      compiled.set(name, await burn(() => compiler.compileFunction(readFunctions([tool])[0])));
    } catch (error) {
      leaveOutRefused(name, error, warn);
      if (name === requiredBy(toolChoice)) throw error;
      firstRefusal ??= error;
    }
  }
  if (toolChoice === "required" && compiled.size === 0) throw firstRefusal;
  const functions = [...tools.keys()].flatMap((name) => compiled.get(name) ?? []);
  return new FunctionSet(compiler, functions);
}
