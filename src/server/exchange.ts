import { stringifyExactJson } from "../core/exact-json.ts";
import { rejectedReply, reportOf } from "../foreign/report.ts";
import { ValueRejectedError } from "../generator/errors.ts";
import type { PreparedRequest } from "../generator/prepared-request.ts";
import { countOrEstimate } from "../generator/prompt-size.ts";
import type { Delta, Reply } from "../generator/results.ts";
import { ContextOverflowError } from "../models/errors.ts";
import type { LazyModel } from "../models/lazy-model.ts";
import type { Warn } from "../tools/foreign-functions.ts";
import type { Permit } from "./admission.ts";
import { CallGate } from "./call-gate.ts";
import { type ApiError, clientLeft } from "./errors.ts";
import { eventStreamResponse, KEEP_ALIVE, type Send } from "./event-stream.ts";
import { mapError } from "./map-error.ts";
import type { FetchOptions } from "./options.ts";
import { prepareRequest } from "./prepare-request.ts";
import type { FinishedReply, GenerationRequest, ReplyWriter, Translation } from "./protocol.ts";
import type { RequestMeter } from "./request-meter.ts";

export interface ExchangeScope {
  readonly model: LazyModel;
  readonly settings: FetchOptions;
  readonly permit: Permit;
  readonly meter: RequestMeter;
  readonly warn: Warn;
  /** What the client is told of an error that its request did not cause. */
  readonly toApiError: (error: unknown) => ApiError;
}

/** On a busy server, compiling waits its turn. The status waits this many keep-alives for it, and no longer. */
const MAX_HELD_KEEP_ALIVES = 6;

/** One request on its way through the generator, in any protocol. It releases the permit when it ends. */
export class Exchange {
  private readonly request: GenerationRequest;
  private readonly writer: ReplyWriter;
  private prepared: PreparedRequest | undefined;
  private isOpen = false;
  private hasStatus = false;
  private isCompiling = false;
  private heldKeepAlives = 0;

  constructor(
    { request, writer }: Translation,
    private readonly scope: ExchangeScope,
  ) {
    this.request = request;
    this.writer = writer;
  }

  respond(): Promise<Response> {
    return this.request.stream ? this.stream() : this.guarded(() => this.whole());
  }

  /** The tokens of the prompt. Of one that is far past the context, it gives an estimate. */
  count(): Promise<number> {
    return this.guarded(async () => {
      const prepared = await this.prepare();
      return countOrEstimate(() => prepared.countTokens());
    });
  }

  private async whole(): Promise<Response> {
    const prepared = await this.prepare();
    const reply = await prepared.respond().catch(asReply);
    const body = stringifyExactJson(this.writer.whole(this.finished(reply)));
    return new Response(body, { headers: { "content-type": "application/json" } });
  }

  private stream(): Promise<Response> {
    const { permit, meter } = this.scope;
    return eventStreamResponse({
      run: async (send) => {
        try {
          await this.guarded(() => this.sendReply(send));
          meter.end();
        } catch (error) {
          if (!this.hasStatus) throw error;
          meter.end(error as ApiError);
          send(this.writer.fail(error as ApiError));
        }
      },
      keepAlive: (send) => this.keepAlive(send),
      cancel: () => permit.abort(clientLeft()),
    });
  }

  /** The status goes out with the first keep-alive, so that is the last chance for an overflow to be a 400. */
  private keepAlive(send: Send): void {
    if (this.isCompiling && !this.hasStatus && this.heldKeepAlives++ < MAX_HELD_KEEP_ALIVES) return;
    try {
      if (this.prepared) countFitting(this.prepared);
      this.open(send);
      send(this.isOpen ? this.writer.keepAlive() : [KEEP_ALIVE]);
    } catch (error) {
      this.scope.permit.abort(error);
    }
  }

  private async sendReply(send: Send): Promise<void> {
    const prepared = await this.prepare();
    const { options } = prepared;
    const { streamCalls = false } = this.scope.settings;
    const answer = streamCalls || options.coerce ? "streamed" : "held";
    const gate = new CallGate({ streamCalls, answer: options.output ? answer : undefined });
    let isPrefixDue = Boolean(options.prefix);
    const onDelta = (delta: Delta): void => {
      // The first text is the client's own prefix.
      if (isPrefixDue && delta.type === "text") {
        isPrefixDue = false;
        return;
      }
      this.open(send);
      for (const each of gate.pass(delta)) send(this.writer.write(each));
    };
    const reply = await prepared.respond(onDelta).catch(asReply);
    this.open(send);
    for (const each of gate.finish(this.finished(reply))) send(this.writer.write(each));
  }

  /** While the model loads, only the status can go out, since a protocol's first event may count the prompt. */
  private open(send: Send): void {
    const prepared = this.prepared;
    if (prepared && !this.isOpen) {
      send(this.writer.open(() => countFitting(prepared)));
      this.isOpen = true;
    }
    this.hasStatus = true;
    this.scope.meter.beginStream();
  }

  private async prepare(): Promise<PreparedRequest> {
    const { model, settings, permit, meter, warn } = this.scope;
    const loaded = await model.load(permit.signal);
    this.isCompiling = true;
    const watch = { signal: permit.signal, onToken: meter.onToken };
    this.prepared = await prepareRequest(this.request, loaded, settings, warn, watch);
    this.isCompiling = false;
    return this.prepared;
  }

  /** The protocols return only what follows a prefix. */
  private finished(reply: Reply): FinishedReply {
    const { meter } = this.scope;
    meter.onReply(reply);
    const whole: string | null = reply.message.content;
    const { messages, origins, options } = this.request;
    const content = whole?.slice(options.prefix?.length) ?? null;
    // Where an answer is due, a client parses any text as JSON, so a rejected call is told as a refusal too.
    const isRefused = options.output !== undefined && reply.problems.length > 0;
    return {
      ...reply,
      // Clients take `length` for broken calls. A loop's are whole, and the report says that it was cut.
      ...(reply.cutBy === "identicalCalls" && { finishReason: "stop" }),
      // A budget of 0 tokens always counts as a cut, even where the model would have ended at once.
      ...(options.maxTokens === 0 && { finishReason: "length" }),
      message: { ...reply.message, content: isRefused ? null : content },
      refusal: isRefused ? String(content) : undefined,
      report: reportOf(reply, messages, origins),
      reasoningTokens: meter.reasoningTokens,
    };
  }

  /** Throws only `ApiError`s. */
  private async guarded<T>(task: () => Promise<T>): Promise<T> {
    try {
      return await task();
    } catch (error) {
      throw this.scope.toApiError(
        mapError(error, this.request, this.prepared?.offered.compiler.model.contextSize),
      );
    } finally {
      this.scope.permit.release();
    }
  }
}

/** A rejected answer is no failure of the request. Any other error is thrown again. */
function asReply(error: unknown): Reply {
  if (error instanceof ValueRejectedError) return rejectedReply(error);
  throw error;
}

function countFitting(prepared: PreparedRequest): number {
  const { contextSize } = prepared.offered.compiler.model;
  const count = prepared.countTokens();
  if (count > contextSize) throw new ContextOverflowError(count, contextSize);
  return count;
}
