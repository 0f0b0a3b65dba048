import type { TracedToken } from "../engine/options.ts";
import type { FinishReason, Reply } from "../generator/results.ts";
import type { ApiError } from "./errors.ts";

/** What became of one request. It holds none of the request's or the reply's text. */
export interface RequestRecord {
  readonly method: string;
  readonly path: string;
  /** The model that it chose, on a server with several. */
  readonly model: string | undefined;
  /** Of a stream that failed after its 200, the status that the failure would have had. 499: the client left. */
  readonly status: number;
  /** The `code` of the error, if there was one. */
  readonly error: string | undefined;
  readonly finishReason: FinishReason | undefined;
  /** 0 unless the reply was finished. */
  readonly promptTokens: number;
  readonly completionTokens: number;
  /** From the request's arrival to the first token that the model chose: the wait, and reading the prompt. */
  readonly firstTokenMs: number | undefined;
  readonly totalMs: number;
}

const MAX_PATH_CHARACTERS = 200;

/** Times and counts one request. */
export class RequestMeter {
  reasoningTokens = 0;
  model: string | undefined;
  /** Whether the response has gone out before the request's end. */
  isStreaming = false;
  private readonly start = performance.now();
  private firstTokenMs: number | undefined;
  private tokens = 0;
  private reply: Reply | undefined;

  constructor(
    private readonly method: string,
    private readonly path: string,
    private readonly onEnd: (record: RequestRecord) => void,
  ) {}

  readonly onToken = ({ stage, origin }: TracedToken): void => {
    this.tokens++;
    if (stage === "reasoning") this.reasoningTokens++;
    if (origin !== "forced") this.firstTokenMs ??= performance.now() - this.start;
  };

  onReply(reply: Reply): void {
    this.reply = reply;
  }

  beginStream(): void {
    this.isStreaming = true;
  }

  end(error?: ApiError): void {
    this.onEnd({
      method: this.method,
      path: this.path.slice(0, MAX_PATH_CHARACTERS),
      model: this.model,
      status: error?.status ?? 200,
      error: error?.code,
      finishReason: this.reply?.finishReason,
      promptTokens: this.reply?.usage.promptTokens ?? 0,
      completionTokens: this.reply?.usage.completionTokens ?? this.tokens,
      firstTokenMs: this.firstTokenMs,
      totalMs: performance.now() - this.start,
    });
  }
}

/** A record as one line in logfmt. */
export function formatRecord(record: RequestRecord): string {
  const fields = {
    time: new Date().toISOString(),
    method: record.method,
    path: record.path,
    model: record.model && JSON.stringify(record.model),
    status: record.status,
    error: record.error,
    finish: record.finishReason,
    prompt_tokens: record.promptTokens,
    completion_tokens: record.completionTokens,
    first_token_ms: record.firstTokenMs?.toFixed(0),
    total_ms: record.totalMs.toFixed(0),
  };
  return Object.entries(fields)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
    .join(" ");
}
