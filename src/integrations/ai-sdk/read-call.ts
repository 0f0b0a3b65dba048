import type {
  LanguageModelV3CallOptions,
  LanguageModelV3FunctionTool,
  SharedV3Warning,
} from "@ai-sdk/provider";
import type { JsonSchemaObject } from "../../core/json-schema.ts";
import type { Message } from "../../core/messages.ts";
import { checkOptions, type Rules } from "../../core/option-rules.ts";
import { answerSchema } from "../../foreign/answer-schema.ts";
import { EFFORTS, thinkFor } from "../../foreign/reasoning-effort.ts";
import type { BareFunction } from "../../generator/functions.ts";
import {
  GENERATOR_RULES,
  type GeneratorOptions,
  RESPOND_RULES,
  type RespondOptions,
} from "../../generator/options.ts";
import { withExamples } from "../../tools/foreign-functions.ts";
import { readPrompt } from "./read-prompt.ts";

const CALL_SETTINGS = [
  "think",
  "parallel",
  "maxIdenticalCalls",
  "retries",
  "coerce",
  "quoteFrom",
  "now",
  "locale",
  "maxLength",
  "minP",
  "repetitionPenalty",
  "logitBias",
] as const;

/** What the AI SDK has no setting for. A call can give these as `providerOptions.surecall`. */
export type ProviderCallSettings = Pick<RespondOptions, (typeof CALL_SETTINGS)[number]>;

export interface ProviderSettings extends GeneratorOptions, ProviderCallSettings {}

const CALL_SETTINGS_RULES = Object.fromEntries(
  CALL_SETTINGS.map((name) => [name, RESPOND_RULES[name]]),
) as Rules<ProviderCallSettings>;
export const PROVIDER_RULES: Rules<ProviderSettings> = { ...GENERATOR_RULES, ...CALL_SETTINGS_RULES };

/** A call of the AI SDK in the generator's terms. */
export interface ProviderCall {
  readonly functions: readonly BareFunction[];
  readonly messages: readonly Message[];
  readonly options: RespondOptions;
  readonly warnings: SharedV3Warning[];
}

/** Version 7 of the SDK passes its `reasoning` setting on to a model of the older interface too. */
type SdkCall = LanguageModelV3CallOptions & { readonly reasoning?: string | undefined };

export function readCall(call: SdkCall, defaults: ProviderCallSettings): ProviderCall {
  const { tools = [], toolChoice, responseFormat: format } = call;
  const own = withoutNulls(call.providerOptions?.surecall ?? {});
  checkOptions(own, CALL_SETTINGS_RULES);
  const reasoning = call.reasoning ?? "provider-default";
  const effort = EFFORTS.find((each) => each === reasoning);
  // The SDK's contract is to warn of a setting that a provider lacks, and go on.
  const lacking = [
    ...(effort || reasoning === "provider-default" ? [] : [`reasoning ${reasoning}`]),
    ...tools.flatMap((tool) => (tool.type === "provider" ? `provider tool ${tool.id}` : [])),
  ];
  const warnings: SharedV3Warning[] = lacking.map((feature) => ({ type: "unsupported", feature }));
  return {
    functions: tools.flatMap((tool) => (tool.type === "function" ? readTool(tool) : [])),
    messages: readPrompt(call.prompt, (message) => warnings.push({ type: "other", message })),
    warnings,
    options: withoutNulls<RespondOptions>({
      ...defaults,
      ...(effort && { think: thinkFor(effort, call.maxOutputTokens ?? undefined) }),
      ...own,
      toolChoice: toolChoice?.type === "tool" ? { name: toolChoice.toolName } : toolChoice?.type,
      output:
        format?.type === "json"
          ? answerSchema(format.schema as JsonSchemaObject | undefined, format.description)
          : undefined,
      maxTokens: call.maxOutputTokens,
      stop: call.stopSequences,
      temperature: call.temperature,
      topK: call.topK,
      topP: call.topP,
      presencePenalty: call.presencePenalty,
      frequencyPenalty: call.frequencyPenalty,
      seed: call.seed,
    }),
  };
}

/** The SDK lets null stand for a setting that is not given, and passes it on. */
function withoutNulls<T extends object>(settings: T): Partial<T> {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(given) as Partial<T>;
}

function readTool({
  name,
  description,
  inputSchema,
  inputExamples = [],
}: LanguageModelV3FunctionTool): BareFunction {
  const examples = inputExamples.map(({ input }) => input);
  return {
    name,
    description: withExamples(description, examples),
    parameters: inputSchema as JsonSchemaObject,
  };
}
