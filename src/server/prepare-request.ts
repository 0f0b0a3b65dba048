import type { JsonSchemaObject } from "../core/json-schema.ts";
import { MAX_MENDING_STEPS } from "../core/limits.ts";
import type { Burn } from "../core/work.ts";
import { Compiler } from "../generator/compiler.ts";
import { type RespondOptions, splitGeneratorOptions } from "../generator/options.ts";
import { PreparedRequest } from "../generator/prepared-request.ts";
import type { Model } from "../models/model.ts";
import { mendForeignSchema, type Warn } from "../tools/foreign-functions.ts";
import { compileOffer, mendTools, rankTools } from "./offer.ts";
import type { FetchOptions } from "./options.ts";
import type { GenerationRequest } from "./protocol.ts";
import { withinWorkLimit } from "./work-limit.ts";

/** Mends and compiles a request's schemas, and fits its options to the model and the server's defaults. */
export async function prepareRequest(
  request: GenerationRequest,
  model: Model,
  settings: FetchOptions,
  warn: Warn,
  { signal, onToken }: Pick<RespondOptions, "signal" | "onToken">,
): Promise<PreparedRequest> {
  const { toolChoice, options } = request;
  const [own] = splitGeneratorOptions(settings);
  const templateVariables = { ...own.templateVariables, ...request.templateVariables };
  const compiler = new Compiler(model, { ...own, templateVariables });
  const mend = (burn: Burn): ReturnType<typeof mendTools> => mendTools(request, warn, burn);
  // A long list is ranked before any of it is compiled, since compiling thousands of tools is too much work.
  const isLong = request.tools.length > (own.shortlist ?? Number.POSITIVE_INFINITY);
  const ranked = isLong
    ? await rankTools(await withinWorkLimit(mend, signal), request, own, signal)
    : undefined;

  return withinWorkLimit(async (burn) => {
    const given = options.output as JsonSchemaObject | undefined;
    // The client will parse the answer by this schema and has no other, so a keyword is never left out.
    const warnOfAnswer: Warn = (change) => warn(`The answer's schema: ${change}.`);
    const output =
      given && (await burn(() => mendForeignSchema(given, false, warnOfAnswer), MAX_MENDING_STEPS));
    const mayAnswer = toolChoice === "auto" || toolChoice === "none";
    const answer = output && mayAnswer ? await burn(() => compiler.compileAnswer(output)) : undefined;
    const offered = await compileOffer(ranked ?? { tools: await mend(burn) }, request, compiler, warn, burn);
    const fitted = {
      ...options,
      toolChoice,
      output,
      signal,
      onToken,
      coerce: options.coerce ?? settings.coerce,
      now: options.now ?? settings.now,
      locale: options.locale ?? settings.locale,
      maxTokens: options.maxTokens ?? defaultBudget(settings.maxTokens, options.think),
      logitBias: withinVocabulary(options.logitBias, model, warn),
    };
    return new PreparedRequest(offered, request.messages, fitted, { output: answer });
  }, signal);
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
