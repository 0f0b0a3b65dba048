export { InputFileError } from "../core/errors.ts";
export { EvalSetError } from "../eval/errors.ts";
export type { AcceptedArguments, EvalAnswer, EvalCall, EvalCase, ExpectedCall } from "../eval/eval-case.ts";
export { type EvalReport, type EvaluateOptions, evaluate } from "../eval/evaluate.ts";
export { readEvalSet } from "../eval/read-set.ts";
export type { CaseResult } from "../eval/run-cases.ts";
export { sampleCases } from "../eval/sample.ts";
export type { EvalScore } from "../eval/score.ts";
export type { Proportion } from "../eval/statistics.ts";
export type { EvalFigures, EvalSummary } from "../eval/summary.ts";
export { McpConfigError } from "../integrations/mcp/config/errors.ts";
export { type McpConfigOptions, readMcpConfig } from "../integrations/mcp/config/read-config.ts";
export type {
  HttpServerConfig,
  McpServerConfig,
  StdioServerConfig,
} from "../integrations/mcp/config/server-config.ts";
export { type RunningServer, type ServerOptions, startServer } from "../server/http-server.ts";
export { PluginLoadError, StoreError } from "./errors.ts";
export { loadPlugin } from "./load-plugin.ts";
export { type ReadDocumentOptions, readDocument } from "./read-document.ts";
export { SqliteStore } from "./sqlite-store.ts";
