import { expect, test, vi } from "vitest";
import type { Model } from "../../src/models/model.ts";
import { createFetch } from "../../src/server/create-fetch.ts";
import { scriptedModel } from "../../src/testing/index.ts";

function post(serve: ReturnType<typeof createFetch>, path: string, fields: object): Promise<Response> {
  const body = JSON.stringify({ messages: [{ role: "user", content: "Hi" }], ...fields });
  const headers = { "content-type": "application/json" };
  return serve(`http://localhost/v1/${path}`, { method: "POST", headers, body });
}

test("a stream that begins with the prompt's size renders the prompt once", async () => {
  const prompt = vi.fn(() => "Go: ");
  const serve = createFetch(scriptedModel(["Hello"]), { prompter: { prompt } });
  const response = await post(serve, "messages", { stream: true, max_tokens: 50 });
  expect(await response.text()).toMatch(/"input_tokens":4.*message_stop/s);
  expect(prompt).toHaveBeenCalledOnce();
});

test("a schema that was mended before is reported again, also through a wrapped model", async () => {
  const scripted = scriptedModel(() => ({ name: "f", arguments: { a: 1 } }));
  const wrapped: Model = {
    ...scripted,
    predict: (tokens, options) => scripted.predict(tokens, { ...options, signal: undefined }),
  };
  const serve = createFetch(wrapped, { coerce: true, onWarning() {} });
  const tools = [
    { type: "function", function: { name: "f", parameters: { properties: { a: { type: "int" } } } } },
  ];
  for (const _ of ["new", "cached"]) {
    const response = await post(serve, "chat/completions", { tools });
    expect(response.headers.get("x-surecall-warnings")).toContain("/properties/a");
    const [call] = (await response.json()).choices[0].message.tool_calls;
    expect(JSON.parse(call.function.arguments)).toEqual({ a: 1 });
  }
});
