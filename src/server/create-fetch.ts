import { Api } from "./api.ts";
import type { FetchOptions } from "./options.ts";
import type { ModelsToServe } from "./served-models.ts";

/**
 * A `fetch` that answers OpenAI's and Anthropic's routes in this process, whatever the URL's host. A source is loaded
 * at the first completion, and kept for the life of the process. With `{ name: model, … }`, a request's `model` chooses.
 * @example
 * const client = new OpenAI({ apiKey: "unused", fetch: createFetch("model.gguf") });
 */
export function createFetch(
  model: ModelsToServe,
  options: FetchOptions = {},
): (input: string | URL | Request, init?: RequestInit) => Promise<Response> {
  const api = new Api(model, options);
  return async (input, init) => {
    const request = new Request(input, init);
    // The caller's own signal, since a request's copy stops following it once the request is collected.
    const signal = init?.signal ?? (input instanceof Request ? input : request).signal;
    const response = await api.fetch(request, signal);
    signal.throwIfAborted();
    // As with any fetch, an abort also fails a body that is still being read.
    return new Response(response.body?.pipeThrough(new TransformStream(), { signal }), response);
  };
}
