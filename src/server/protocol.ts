import type { Message, ToolCall } from "../core/messages.ts";
import type { Origin, Report } from "../foreign/report.ts";
import type { GeneratorOptions, RespondOptions } from "../generator/options.ts";
import type { Reply } from "../generator/results.ts";
import type { ForeignFunction, Warn } from "../tools/foreign-functions.ts";
import type { ApiError } from "./errors.ts";
import type { Field } from "./reading/field.ts";

export type Choice = "auto" | "none" | "required" | { readonly name: string };

/** A request in the generator's terms, whichever protocol it came in. Its schemas are not mended yet. */
export interface GenerationRequest {
  readonly tools: readonly ForeignFunction[];
  readonly toolChoice: Choice;
  readonly messages: readonly Message[];
  /** One for each message. */
  readonly origins: readonly (Origin | undefined)[];
  readonly options: Omit<RespondOptions, "toolChoice">;
  readonly templateVariables: GeneratorOptions["templateVariables"];
  readonly stream: boolean;
  /** What the client calls each of these, for errors. */
  readonly params: Readonly<Record<"messages" | "tools" | "toolChoice" | "maxTokens" | "output", string>>;
}

export interface FinishedReply extends Reply {
  /** The part of the completion tokens that went into reasoning. */
  readonly reasoningTokens: number;
  /** Why there is no structured answer, where one was asked for. The message then has no content. */
  readonly refusal: string | undefined;
  /** The extension field `surecall`. */
  readonly report: Report;
}

/** What a client may be sent. A call that gets no `call-end` was closed by the budget, and must stay open. */
export type ReplyEvent =
  | { readonly type: "text" | "reasoning" | "refusal" | "arguments"; readonly delta: string }
  | { readonly type: "call"; readonly id: string; readonly name: string }
  | { readonly type: "call-end"; readonly call: ToolCall }
  /** The call or answer that is being sent was rejected. A writer that cannot take it back throws. */
  | { readonly type: "withdraw"; readonly reply: FinishedReply }
  | { readonly type: "done"; readonly reply: FinishedReply };

/** A server-sent event. Data that is no string is sent as JSON. */
export type ServerEvent =
  { readonly name?: string; readonly data: object | string } | { readonly comment: string };

/** Writes one reply in a protocol's shapes: either `whole`, or `open` and then the others. */
export interface ReplyWriter {
  whole(reply: FinishedReply): object;
  /** The events that begin a stream. Counting the prompt takes time, so only a protocol that needs it asks. */
  open(promptTokens: () => number): Iterable<ServerEvent>;
  write(event: ReplyEvent): Iterable<ServerEvent>;
  keepAlive(): Iterable<ServerEvent>;
  fail(error: ApiError): Iterable<ServerEvent>;
}

/** A request that has been read, and the writer of its reply. */
export interface Translation {
  readonly request: GenerationRequest;
  readonly writer: ReplyWriter;
}

/** A wire format. It only translates: `Api` and `Exchange` do the admission, generating and streaming. */
export interface Protocol {
  /** Where its requests are posted. */
  readonly path: string;
  /** Where a request is posted to have its prompt counted, and the body of the answer. */
  readonly counting?: { readonly path: string; body(tokens: number): object };
  /** Throws an `ApiError` that names the parameter at fault. */
  translate(body: Field, modelId: string, warn: Warn): Translation;
  errorBody(error: ApiError): object;
}
