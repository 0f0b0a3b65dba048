import { describe, expect, test } from "vitest";
import { createFetch } from "../../src/server/create-fetch.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { PROTOCOLS } from "./fixtures.ts";
import { WEATHER } from "./openai/fixtures.ts";

const CUT = /"(finish_reason":"length|stop_reason":"max_tokens|status":"incomplete)"/;
const MODES = [{ stream: false }, { stream: true }, { stream: true, streamCalls: true }];

describe.each(PROTOCOLS)("$url", ({ url, body }) => {
  async function answer(cities: string[], { stream, streamCalls }: (typeof MODES)[number]) {
    const calls = cities.map((city) => ({ name: WEATHER.name, arguments: { city } }));
    const serve = createFetch(scriptedModel([{ calls }]), { streamCalls, coerce: true });
    const headers = { "content-type": "application/json" };
    const response = await serve(url, { method: "POST", headers, body: JSON.stringify({ ...body, stream }) });
    const text = await response.text();
    const ids = text.match(/(?<="(?:id|call_id)":")(?:call_|toolu_)?[A-Za-z0-9]{9}(?=")/g);
    return { calls: new Set(ids).size, isCut: CUT.test(text), cutBy: /"cutBy":"(\w+)"/.exec(text)?.[1] };
  }

  test.each(MODES)("sends a loop's calls once, and says what cut a reply: %j", async (mode) => {
    const loop = ["Oslo", "Rome", "Oslo", "Rome", "Oslo", "Rome"];
    expect(await answer(loop, mode)).toEqual({ calls: 2, isCut: false, cutBy: "identicalCalls" });
    expect(await answer(["Oslo", "Oslo"], mode)).toEqual({ calls: 2, isCut: false });
    const many = [..."ABCDEFGHIJKLMNOPQ"];
    expect(await answer(many, mode)).toEqual({ calls: 16, isCut: true, cutBy: "callLimit" });
  });
});
