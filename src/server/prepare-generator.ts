import type { JsonSchemaObject } from "../core/json-schema.ts";
import { resumable } from "../core/work.ts";
import { UnknownFunctionError } from "../generator/errors.ts";
import { FunctionSet } from "../generator/function-set.ts";
import type { BareFunction, FunctionDefinition } from "../generator/functions.ts";
import { Generator } from "../generator/generator.ts";
import { type RespondOptions, splitGeneratorOptions } from "../generator/options.ts";
import type { Model } from "../models/model.ts";
import { mendSchema } from "../schema/mend/mend-schema.ts";
import { mendFunctions, type Warn, withUsableFunctions } from "../tools/foreign-functions.ts";
import { invalid } from "./errors.ts";
import type { FetchOptions } from "./options.ts";
import type { GenerationRequest } from "./protocol.ts";
import { shortlistOf } from "./shortlist.ts";
import { withinWorkLimit } from "./work-limit.ts";

export interface Prepared {
  readonly generator: Generator;
  readonly options: RespondOptions;
}

/** Mends and compiles a request's schemas, and fits its options to the model and the server's defaults. */
export async function prepareGenerator(
  request: GenerationRequest,
  model: Model,
  settings: FetchOptions,
  warn: Warn,
  signal?: AbortSignal,
): Promise<Prepared> {
  const [own] = splitGeneratorOptions(settings);
  const options = {
    ...own,
    shortlist: undefined,
    templateVariables: { ...own.templateVariables, ...request.templateVariables },
  };
  const mend = (): BareFunction[] => resumable("tools", () => mendFunctions(request.tools, warn));
  const isLong = request.tools.length > (own.shortlist ?? Number.POSITIVE_INFINITY);
  const listed = isLong ? await withinWorkLimit(mend, signal) : undefined;
  const shortlist = listed && (await shortlistOf(listed, request, own, warn, signal));
  const compile = (): { generator: Generator; output: JsonSchemaObject | undefined } => {
    const given = request.options.output as JsonSchemaObject | undefined;
    const output = resumable("output", () => mendOutput(given, warn));
    const mayAnswer = request.toolChoice === "auto" || request.toolChoice === "none";
    if (output && mayAnswer) new FunctionSet([], model, options).prepareAnswer(output);
    const mended = listed ?? mend();
    const needed = neededFunctions(request, mended);
    const offered = shortlist ? resumable("shortlist", shortlist) : mended;
    const generator = withUsableFunctions(offered, warn, (usable) => {
      // Where the choice needs a function that was left out, that function's refusal is the error.
      const isChoiceLost = needed.size > 0 && !usable.some((each) => needed.has(each));
      return new Generator<readonly FunctionDefinition[]>(
        isChoiceLost ? [...needed] : usable,
        model,
        options,
      );
    });
    return { generator, output };
  };
  const { generator, output } = await withinWorkLimit(compile, signal);
  return {
    generator,
    options: {
      ...request.options,
      toolChoice: request.toolChoice,
      output,
      coerce: request.options.coerce ?? settings.coerce,
      maxTokens: request.options.maxTokens ?? defaultBudget(settings.maxTokens, request.options.think),
      logitBias: withinVocabulary(request.options.logitBias, model, warn),
    },
  };
}

/** The client will parse the answer by this schema and has no other, so a keyword is never left out. */
function mendOutput(schema: JsonSchemaObject | undefined, warn: Warn): JsonSchemaObject | undefined {
  const onChange = (pointer: string, change: string): void =>
    warn(`The answer's schema: #${pointer} ${change}.`);
  return schema && mendSchema(schema, { loosen: false, onChange });
}

/** The functions of which the reply must call one. Empty where it need not call any. */
function neededFunctions(
  { toolChoice, params }: GenerationRequest,
  functions: readonly BareFunction[],
): Set<BareFunction> {
  if (toolChoice === "required") {
    if (functions.length > 0) return new Set(functions);
    throw invalid(params.toolChoice, "a call is required, but no function is on offer.");
  }
  if (typeof toolChoice !== "object") return new Set();
  const chosen = functions.find(({ name }) => name === toolChoice.name);
  if (chosen) return new Set([chosen]);
  const names = functions.map(({ name }) => name);
  throw invalid(params.toolChoice, new UnknownFunctionError(toolChoice.name, names).message);
}

function defaultBudget(maxTokens: number | undefined, think: RespondOptions["think"]): number | undefined {
  return maxTokens && Math.min(maxTokens + (typeof think === "number" ? think : 0), Number.MAX_SAFE_INTEGER);
}

/** A client that was written for another model may know ids that this one lacks. */
function withinVocabulary(
  bias: RespondOptions["logitBias"],
  model: Model,
  warn: Warn,
): RespondOptions["logitBias"] {
  const given = Object.entries(bias ?? {});
  const kept = given.filter(([token]) => Number(token) < model.vocabulary.size);
  if (kept.length < given.length) warn("The tokens in logit_bias that the model lacks are ignored.");
  return Object.fromEntries(kept);
}
