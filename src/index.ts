export type { JsonSchemaOptions } from "./constrainer/json-grammar.ts";
export { JsonSchemaConstraint } from "./constrainer/json-schema-constraint.ts";
export type { Matcher } from "./constrainer/matcher.ts";
export { EnumConstraint, RegexConstraint } from "./constrainer/text-constraints.ts";
export { Vocabulary } from "./constrainer/vocabulary.ts";
export {
  InvalidArgumentError,
  InvalidSchemaError,
  SurecallError,
  UnsatisfiableSchemaError,
  UnsupportedSchemaError,
} from "./core/errors.ts";
export type { JsonSchema } from "./core/json-schema.ts";
export type { AssistantMessage, Input, Message, ToolCall, ToolMessage } from "./core/messages.ts";
export type { CallbackConstraint } from "./generator/callback-cursor.ts";
export { Constrainer, type Constraint } from "./generator/constrainer.ts";
export {
  BudgetTooSmallError,
  DeadEndError,
  DuplicateFunctionError,
  GeneratorDisposedError,
  NoFunctionsError,
  UnknownFunctionError,
  ValidationError,
} from "./generator/errors.ts";
export type { CallOf, FunctionDefinition } from "./generator/functions.ts";
export { Generator } from "./generator/generator.ts";
export type {
  DecodeOptions,
  GenerateOptions,
  GeneratorOptions,
  RespondOptions,
  ToolChoice,
} from "./generator/options.ts";
export type { Call, Reply, StreamEvent, TracedToken, Usage } from "./generator/results.ts";
export {
  ContextOverflowError,
  ModelDisposedError,
  ModelLoadError,
  ModelNotFoundError,
  RuntimeNotInstalledError,
} from "./models/errors.ts";
export { HuggingfaceModel, type HuggingfaceOptions } from "./models/huggingface-model.ts";
export { LlamaModel, type LlamaOptions } from "./models/llama-model.ts";
export type { Model, Prediction, PredictOptions } from "./models/model.ts";
export { bulleted, lines, numbered, tagged, term } from "./programs/text/sections.ts";
export { ChatTemplatePrompter } from "./prompters/chat-template-prompter.ts";
export { CompletionModelPrompter } from "./prompters/completion-model-prompter.ts";
export { ChatTemplateError } from "./prompters/errors.ts";
export { InstructModelPrompter } from "./prompters/instruct-model-prompter.ts";
export { LlamaInstructPrompter } from "./prompters/llama-instruct-prompter.ts";
export type {
  CallFormat,
  FunctionDescription,
  ModelTraits,
  Prompt,
  PromptContext,
  PromptPart,
  TextPrompter,
} from "./prompters/prompter.ts";
export type { Infer } from "./schema/infer.ts";
export type { Schema } from "./schema/standard-schema.ts";
export { type CallToolOptions, callTool } from "./tools/call-tool.ts";
export { type Tool, type ToolScope, tool } from "./tools/tool.ts";
