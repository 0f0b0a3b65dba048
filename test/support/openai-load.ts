import assert from "node:assert/strict";
import { connect } from "node:net";
import OpenAI, { APIError, APIUserAbortError } from "openai";
import type { Model } from "../../src/models/model.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { yielding } from "./paced-models.ts";

export const LOAD_BODY_LIMIT = 20_000;

let schemas = 0;

/** No two have the same schema, so a cache without a bound shows as growing memory. */
function echoTool() {
  const note = { type: "string", pattern: `^${schemas++}[a-z]*$` };
  const parameters = { type: "object", properties: { n: { type: "integer" }, note }, required: ["n"] };
  return { type: "function" as const, function: { name: "echo", parameters, strict: true } };
}

/** Answers with the number in the request, so a reply that went to the wrong client shows. */
export function echoModel(): Model {
  const model = scriptedModel((prompt) => {
    (model.prompts as string[]).length = 0;
    const [, kind, n] = /(call|say|ramble) (\d+)/.exec(prompt) ?? [];
    if (kind === "call") return { name: "echo", arguments: { n: Number(n) } };
    return `Number ${n}.`.repeat(kind === "ramble" ? 50 : 1);
  });
  return yielding(model);
}

const ask = (content: string) => ({ model: "any", messages: [{ role: "user" as const, content }] });

async function refused(status: number, reply: Promise<unknown>): Promise<void> {
  await reply.then(
    () => assert.fail(`Expected a ${status}`),
    (error) => {
      if (error.status !== status) throw error;
    },
  );
}

/** Writes a request's head and some of its body, and hangs up. */
function hangUp({ baseURL }: OpenAI, body: string, length: number): Promise<void> {
  const { hostname, port } = new URL(baseURL);
  const head = `POST /v1/chat/completions HTTP/1.1\r\nHost: ${hostname}\r\nContent-Type: application/json`;
  return new Promise((resolve, reject) => {
    const socket = connect(Number(port), hostname).on("error", reject);
    socket.on("close", () => resolve());
    socket.write(`${head}\r\nContent-Length: ${length}\r\n\r\n${body}`, () => socket.destroy());
  });
}

const CLIENTS: Record<string, (client: OpenAI, n: number) => Promise<void>> = {
  async text(client, n) {
    const { choices } = await client.chat.completions.create(ask(`say ${n}`));
    assert.equal(choices[0].message.content, `Number ${n}.`);
  },
  async streamedText(client, n) {
    assert.equal(await client.chat.completions.stream(ask(`say ${n}`)).finalContent(), `Number ${n}.`);
  },
  async call(client, n) {
    const { choices } = await client.chat.completions.parse({
      ...ask(`call ${n}`),
      tools: [echoTool()],
    });
    assert.deepEqual(choices[0].message.tool_calls?.[0].function.parsed_arguments, { n });
  },
  async streamedCall(client, n) {
    const stream = client.chat.completions.stream({ ...ask(`call ${n}`), tools: [echoTool()] });
    assert.equal((await stream.finalFunctionToolCall())?.arguments, `{"n": ${n}}`);
  },
  notJson: (client) =>
    refused(
      400,
      client.post("/chat/completions", { body: "{", headers: { "content-type": "application/json" } }),
    ),
  badSchema: (client, n) =>
    refused(
      400,
      client.chat.completions.create({
        ...ask(`say ${n}`),
        stream: true,
        response_format: { type: "json_schema", json_schema: { name: "bad", schema: { type: "thing" } } },
      }),
    ),
  tooLarge: (client) => refused(413, client.chat.completions.create(ask("x".repeat(LOAD_BODY_LIMIT)))),
  leavesInUpload: (client) => hangUp(client, '{"messages": [', 1000),
  leavesInQueue(client, n) {
    const body = JSON.stringify({ ...ask(`ramble ${n}`), stream: n % 20 < 10 });
    return hangUp(client, body, body.length);
  },
  async leavesInStream(client, n) {
    const stream = client.chat.completions.stream(ask(`ramble ${n}`));
    stream.on("content", () => stream.abort());
    await stream.done().catch((error) => {
      if (!(error instanceof APIUserAbortError)) throw error;
    });
  },
};

/**
 * Runs clients of every kind at once against a server of `echoModel`, and counts the outcomes by kind.
 * Throws at a reply that is neither right nor a well-formed 429.
 */
export async function loadRound(baseURL: string, clients: number): Promise<Record<string, number>> {
  const client = new OpenAI({ baseURL, apiKey: "unused", maxRetries: 0 });
  const kinds = Object.entries(CLIENTS);
  const outcomes: Record<string, number> = {};
  const run = async (n: number) => {
    const [kind, act] = kinds[n % kinds.length];
    const outcome = await act(client, n).then(
      () => kind,
      (error) => {
        if (error instanceof APIError && error.code === "rate_limit_exceeded") return String(error.status);
        throw error;
      },
    );
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  };
  await Promise.all(Array.from({ length: clients }, (_, n) => run(n)));
  return outcomes;
}
