import { type Context, Hono, type HonoRequest } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import { SurecallError } from "../core/errors.ts";
import { checkOptions } from "../core/option-rules.ts";
import { logError, logWarning } from "../core/terminal.ts";
import type { Warn } from "../tools/foreign-functions.ts";
import { Admission } from "./admission.ts";
import { ApiError, clientLeft } from "./errors.ts";
import { Exchange } from "./exchange.ts";
import { Metrics } from "./metrics.ts";
import { DEFAULT_MAX_BODY_BYTES, DEFAULT_MAX_QUEUE, FETCH_RULES, type FetchOptions } from "./options.ts";
import type { Protocol } from "./protocol.ts";
import { readBody } from "./reading/read-body.ts";
import { RequestMeter, type RequestRecord } from "./request-meter.ts";
import { createProtocols, errorResponse, modelRoutes } from "./routes.ts";
import { type ModelsToServe, ServedModels } from "./served-models.ts";
import { WARNINGS_HEADER, Warnings, withoutRepeats } from "./warnings.ts";

type Env = { Bindings: { client: AbortSignal; meter: RequestMeter; warnings: Warnings } };

const HEALTH_PATHS = ["/health", "/v1/health"];
/** Monitors ask every few seconds, which would drown the requests that matter. */
const UNRECORDED_PATHS = [...HEALTH_PATHS, "/metrics"];

/** Serves every protocol from its models, on web requests and responses. It opens no socket. */
export class Api {
  private readonly app = new Hono<Env>({ strict: false });
  private readonly models: ServedModels;
  private readonly admission: Admission;
  private readonly metrics: Metrics;
  private readonly logWarning: Warn;

  constructor(
    models: ModelsToServe,
    private readonly options: FetchOptions,
  ) {
    checkOptions(options, FETCH_RULES);
    this.models = new ServedModels(models);
    this.admission = new Admission(options.maxQueue ?? DEFAULT_MAX_QUEUE);
    this.logWarning = withoutRepeats(options.onWarning ?? logWarning);
    const protocols = createProtocols();
    const posts = protocols.flatMap(({ path, counting }) => (counting ? [path, counting.path] : path));
    this.metrics = new Metrics([...posts, "/v1/models"]);

    // Errors are answered in `fetch`, since Hono sees only instances of Error and an abort's reason can be anything.
    this.app.onError((error) => Promise.reject(error));
    // A load balancer has no key.
    this.app.on("GET", HEALTH_PATHS, () => {
      this.admission.throwIfStopped();
      return Response.json({ status: "ok" });
    });
    this.app.use(async ({ req }, next) => {
      await this.checkKey(req);
      await next();
    });
    for (const protocol of protocols) this.serve(protocol);
    this.app.route("/", modelRoutes(this.models));
    this.app.get("/metrics", () => this.metrics.response(this.admission.size));
    this.app.all("*", ({ req }) => {
      const routes = `The routes are POST ${posts.join(", ")} and GET /v1/models, /health, /metrics.`;
      throw new ApiError(404, "unknown_url", `There is no ${req.method} ${req.path}. ${routes}`);
    });
  }

  /** `client` aborts when nobody waits for the response any more. */
  async fetch(request: Request, client: AbortSignal): Promise<Response> {
    const { pathname } = new URL(request.url);
    const meter = new RequestMeter(request.method, pathname, (record) => this.record(record));
    const warnings = new Warnings(this.logWarning);
    let response: Response;
    try {
      response = await this.app.fetch(request, { client, meter, warnings });
      if (!meter.isStreaming) meter.end();
    } catch (thrown) {
      const error = this.toApiError(thrown, client);
      response = errorResponse(error, request);
      meter.end(error);
    }
    const { header } = warnings;
    if (header) response.headers.set(WARNINGS_HEADER, header);
    return response;
  }

  /** Ends the generations in flight with a 503, and refuses new ones. */
  stop(): void {
    this.admission.stop();
  }

  private serve(protocol: Protocol): void {
    const { path, counting } = protocol;
    this.app.post(path, async (context) => (await this.admit(protocol, context)).respond());
    if (!counting) return;
    this.app.post(counting.path, async (context) => {
      const exchange = await this.admit(protocol, context);
      return Response.json(counting.body(await exchange.count()));
    });
  }

  private async admit(protocol: Protocol, context: Context<Env>): Promise<Exchange> {
    const { client, meter, warnings } = context.env;
    // The permit is taken before the body is read, so that maxQueue and maxBodyBytes together bound memory.
    const permit = this.admission.acquire(client);
    try {
      const body = await readBody(context, this.options.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES);
      const model = this.models.choose(body.at("model"));
      if (this.models.areSeveral) meter.model = model.id;
      return new Exchange(protocol.translate(body, model.id, warnings.add), {
        model,
        settings: this.options,
        permit,
        meter,
        warn: warnings.add,
        toApiError: (error) => this.toApiError(error, client),
      });
    } catch (error) {
      permit.release();
      throw error;
    }
  }

  /** OpenAI's clients send a bearer token, and Anthropic's send either that or `x-api-key`. */
  private async checkKey(request: HonoRequest): Promise<void> {
    const { apiKey } = this.options;
    if (apiKey === undefined) return;
    const [, bearer = ""] = /^Bearer +(.*)$/i.exec(request.header("authorization") ?? "") ?? [];
    for (const given of [bearer, request.header("x-api-key") ?? ""]) {
      if (await timingSafeEqual(apiKey, given)) return;
    }
    throw new ApiError(401, "invalid_api_key", "The API key is missing or wrong.");
  }

  private record(record: RequestRecord): void {
    if (record.status === 200 && UNRECORDED_PATHS.includes(record.path)) return;
    this.metrics.add(record);
    try {
      this.options.onRequest?.(record);
    } catch (error) {
      (this.options.onError ?? logError)(error);
    }
  }

  private toApiError(error: unknown, client: AbortSignal): ApiError {
    if (error instanceof ApiError) return error;
    if (client.aborted) return clientLeft();
    (this.options.onError ?? logError)(error);
    // Another library's message may hold private details, so it goes only to the log.
    const message = error instanceof SurecallError ? error.message : "The server failed. See its log.";
    return new ApiError(500, "internal_error", message);
  }
}
