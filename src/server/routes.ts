// What the server serves. This is the only shared file that imports from a protocol's folder.

import { Hono } from "hono";
import { anthropicMessages } from "./anthropic/messages.ts";
import { anthropicModels } from "./anthropic/models.ts";
import type { ApiError } from "./errors.ts";
import { chatCompletions } from "./openai/chat-completions.ts";
import { openaiModels } from "./openai/models.ts";
import type { Protocol } from "./protocol.ts";
import { Field } from "./reading/field.ts";
import { createResponses } from "./responses/responses.ts";
import type { ServedModels } from "./served-models.ts";

const ERROR_HEADERS: Readonly<Record<number, Record<string, string>>> = {
  401: { "www-authenticate": "Bearer" },
  429: { "retry-after": "1" },
  // The official clients repeat a 500 unless told not to, and a local model would only fail the same way.
  500: { "x-should-retry": "false" },
};

/** Each server has its own, since the Responses API remembers. */
export function createProtocols(): Protocol[] {
  return [chatCompletions, createResponses(), anthropicMessages];
}

/** `GET /v1/models`, which lists the models. A name after that path finds one, as it does in a request. */
export function modelRoutes(models: ServedModels): Hono {
  const started = new Date();
  const list = (request: Request, ids: readonly string[]): { data: object[] } =>
    (isAnthropic(request) ? anthropicModels : openaiModels)(ids, started);
  return new Hono()
    .get("/v1/models", ({ req }) => Response.json(list(req.raw, models.ids)))
    .get("/v1/models/:name{.+}", ({ req }) => {
      const { id } = models.choose(new Field(req.param("name"), "model"));
      return Response.json(list(req.raw, [id]).data[0]);
    });
}

/** The error in the shape that the request's sender reads. */
export function errorResponse(error: ApiError, request: Request): Response {
  const { status } = error;
  const body = (isAnthropic(request) ? anthropicMessages : chatCompletions).errorBody(error);
  return Response.json(body, { status, headers: ERROR_HEADERS[status] });
}

function isAnthropic({ url, headers }: Request): boolean {
  return new URL(url).pathname.startsWith(anthropicMessages.path) || headers.has("anthropic-version");
}
