import { describe, expect, it } from "vitest";
import { createFetch } from "../../src/server/create-fetch.ts";
import type { FetchOptions } from "../../src/server/options.ts";
import { formatRecord, type RequestRecord } from "../../src/server/request-meter.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { PROTOCOLS } from "./fixtures.ts";
import { posting } from "./openai/fixtures.ts";

const saying = (text: string) => scriptedModel(() => text, { contextSize: 4000 });
const twoModels = (options?: FetchOptions) =>
  createFetch({ desk: saying("First"), "team/big one": saying("Second") }, options);

describe.each(PROTOCOLS)("$url", ({ url, body }) => {
  it("answers with the model that a request names, and logs it", async () => {
    const records: RequestRecord[] = [];
    const fetch = twoModels({ onRequest: (record) => records.push(record) });
    for (const [model, text] of [
      ["desk", "First"],
      ["team/big one", "Second"],
    ]) {
      const reply = await (await fetch(url, posting({ ...body, model }))).json();
      expect(reply.model).toBe(model);
      expect(JSON.stringify(reply)).toContain(`"${text}"`);
    }
    expect(formatRecord(records[1])).toContain(' model="team/big one" status=200 ');
    expect(await (await fetch("http://local/metrics")).text()).toContain('status="200"} 2\n');
  });

  it("lists the names for an unknown one or none, and frees the request's place", async () => {
    const fetch = twoModels({ maxQueue: 1 });
    const unknown = await fetch(url, posting({ ...body, model: "gpt-4o", stream: true }));
    expect(unknown.status).toBe(404);
    expect((await unknown.json()).error).toMatchObject({
      message: 'The model "gpt-4o" does not exist. The models are "desk", "team/big one".',
      ...(url.endsWith("messages")
        ? { type: "not_found_error" }
        : { code: "model_not_found", param: "model" }),
    });
    const none = await fetch(url, posting(body));
    expect([none.status, (await none.json()).error.message]).toEqual([
      400,
      expect.stringContaining('"desk"'),
    ]);
  });

  it("takes any name where there is one model", async () => {
    const response = await createFetch({ desk: saying("Hi") })(url, posting({ ...body, model: "gpt-4o" }));
    expect((await response.json()).model).toBe("desk");
  });
});

it.each([{}, { "anthropic-version": "2023-06-01" }] as Record<string, string>[])(
  "lists and finds the models, with the headers %j",
  async (headers) => {
    const get = (path: string) => twoModels()(`http://local/v1/models${path}`, { headers });
    expect((await (await get("")).json()).data).toMatchObject([{ id: "desk" }, { id: "team/big one" }]);
    expect((await (await get("/team%2Fbig%20one")).json()).id).toBe("team/big one");
    expect((await get("/other")).status).toBe(404);
  },
);
