export type { RowOptions } from "./batch/answer.ts";
export { type BatchOptions, batch } from "./batch/batch.ts";
export type { BatchResult, RowCall, RowFailure } from "./batch/results.ts";
export type { BatchRow, RowId } from "./batch/rows.ts";
export type { JsonSchemaOptions, UnenforcedSchemaKeyword } from "./constrainer/json-grammar.ts";
export { JsonSchemaConstraint } from "./constrainer/json-schema-constraint.ts";
export type { Matcher } from "./constrainer/matcher.ts";
export type { Whitespace } from "./constrainer/syntax/json/spacing.ts";
export { EnumConstraint, RegexConstraint } from "./constrainer/text-constraints.ts";
export { Vocabulary, type VocabularyOptions } from "./constrainer/vocabulary.ts";
export type {
  DelimitedSyntax,
  JsonType,
  PythonSyntax,
  Syntax,
  TaggedSyntax,
} from "./core/argument-syntax.ts";
export {
  InvalidArgumentError,
  InvalidSchemaError,
  NothingToQuoteError,
  type SchemaError,
  type SchemaSite,
  SurecallError,
  UnsatisfiableSchemaError,
  UnsupportedSchemaError,
} from "./core/errors.ts";
export type { JsonSchema, JsonSchemaObject, JsonValue } from "./core/json-schema.ts";
export type {
  AssistantMessage,
  Content,
  ContentPart,
  Input,
  Message,
  SystemMessage,
  ToolCall,
  ToolMessage,
  UserMessage,
} from "./core/messages.ts";
export type { CallbackConstraint } from "./engine/decode/callback-cursor.ts";
export { BudgetTooSmallError, type CutCause, DeadEndError, TruncatedOutputError } from "./engine/errors.ts";
export type { DecodeOptions, TracedToken } from "./engine/options.ts";
export type { Usage } from "./engine/request-decoder.ts";
export type { DocumentText, PagedQuote } from "./extract/documents/document-text.ts";
export { type ExtractedItem, type ExtractOptions, extract } from "./extract/extract.ts";
export type { ExtractorOptions } from "./extract/piece-asker.ts";
export { type ExtractOneOptions, extractOne, NoRecordError } from "./extract/record/extract-one.ts";
export type { RejectedItem } from "./extract/rejected-items.ts";
export { Constrainer, type Constraint } from "./generator/constrainer.ts";
export {
  DuplicateFunctionError,
  GeneratorDisposedError,
  NoFunctionsError,
  UnknownFunctionError,
  ValidationError,
  ValueRejectedError,
} from "./generator/errors.ts";
export type { BareFunction, CallNamed, CallOf, FunctionDefinition, NameOf } from "./generator/functions.ts";
export { Generator, type ReplyOf, type UnenforcedKeyword } from "./generator/generator.ts";
export type {
  CallOptions,
  FunctionRanker,
  GenerateOptions,
  GeneratorOptions,
  RespondOptions,
  ToolChoice,
} from "./generator/options.ts";
export type {
  Call,
  CallsCutCause,
  Confidence,
  Delta,
  FinishReason,
  Problem,
  Quote,
  Reply,
  StreamEvent,
} from "./generator/results.ts";
export { NotFoundError, RunTakenOverError } from "./journal/errors.ts";
export type { PluginChange, StepKind } from "./journal/events.ts";
export { MemoryStore } from "./journal/memory-store.ts";
export type { TurnStatus } from "./journal/run-record.ts";
export type { Store, StoredEvent } from "./journal/store.ts";
export type { ApprovalRequest, CallTree, Turn } from "./journal/turn.ts";
export {
  ContextOverflowError,
  ModelDisposedError,
  ModelLoadError,
  ModelNotFoundError,
  ModelOutputError,
  ModelRunError,
  RuntimeNotInstalledError,
} from "./models/errors.ts";
export { HuggingfaceModel, type HuggingfaceOptions } from "./models/huggingface/huggingface-model.ts";
export type { LoadedModel, LoadedTokenizer } from "./models/huggingface/huggingface-options.ts";
export { LlamaModel, type LlamaOptions } from "./models/llama/llama-model.ts";
export { type LoadModelOptions, loadModel, type Runtime } from "./models/load-model.ts";
export type { DownloadProgress, LoadOptions } from "./models/load-options.ts";
export type {
  DraftProposal,
  Model,
  Prediction,
  PredictOptions,
  Sequence,
  Spacing,
  Training,
} from "./models/model.ts";
export type { RuntimeModel } from "./models/runtime-model.ts";
export { approval } from "./plugins/approval.ts";
export { type CompactionOptions, compaction } from "./plugins/compaction/compaction.ts";
export { type DelegateOptions, delegate } from "./plugins/delegate.ts";
export { type AiOptions, ai } from "./programs/ai.ts";
export {
  type Conversation,
  type ConversationOptions,
  conversation,
} from "./programs/conversation/conversation.ts";
export type { EvaluateOptions, Evaluation } from "./programs/conversation/evaluate.ts";
export {
  ApprovalRequiredError,
  BlockedError,
  PluginError,
  StepLimitError,
  TurnStateError,
} from "./programs/errors.ts";
export type { Answer, GenOptions, ProgramReply, ReplyOptions } from "./programs/generation-options.ts";
export type {
  EarlierTurn,
  Hook,
  HookChanges,
  HookEvents,
  HookName,
  HookScope,
  Hooks,
  Plugin,
} from "./programs/hooks/plugin.ts";
export { type ProgramOptions, program } from "./programs/program.ts";
export type { Prompt as ProgramPrompt } from "./programs/prompt.ts";
export type { CalleeOptions, PromptMode, RunOptions, TurnOptions } from "./programs/run-options.ts";
export { configure, type Settings } from "./programs/settings.ts";
export {
  bulleted,
  lines,
  numbered,
  type Term,
  type TextPart,
  tagged,
  term,
} from "./programs/text/sections.ts";
export type { ConversationStreamEvent, StepEvent, TurnEvent } from "./programs/turn-events.ts";
export type { Program, ProgramArguments, ProgramInput, ProgramToolScope } from "./programs/types.ts";
export { ChatTemplateError } from "./prompters/errors.ts";
export type { WrittenCall } from "./prompters/formats/write-calls.ts";
export type { ChatTurn, PastCall } from "./prompters/history.ts";
export { CompletionModelPrompter } from "./prompters/layouts/completion-model-prompter.ts";
export { InstructModelPrompter } from "./prompters/layouts/instruct-model-prompter.ts";
export { LlamaInstructPrompter } from "./prompters/layouts/llama-instruct-prompter.ts";
export type {
  ArgumentSyntax,
  CallFormat,
  ChatTemplate,
  FunctionDescription,
  ModelTraits,
  Prompt,
  PromptContext,
  PromptPart,
  ReplyRequest,
  TextPrompter,
} from "./prompters/prompter.ts";
export {
  ChatTemplatePrompter,
  type ChatTemplatePrompterOptions,
} from "./prompters/template/chat-template-prompter.ts";
export { EvalForbiddenError } from "./schema/errors.ts";
export type { Infer, InferInput } from "./schema/infer.ts";
export type { Schema, StandardSchema } from "./schema/standard-schema.ts";
export { type CallToolOptions, callTool } from "./tools/call-tool.ts";
export { type Tool, type ToolArguments, type ToolScope, tool } from "./tools/tool.ts";
export type { ToolResultMessage } from "./tools/tool-message.ts";
