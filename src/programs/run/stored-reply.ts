import { InvalidArgumentError } from "../../core/errors.ts";
import type { Reply } from "../../generator/results.ts";
import type { StoredReply } from "../../journal/events.ts";
import { parseWith, type Schema } from "../../schema/standard-schema.ts";
import type { ReplyOptions } from "../generation-options.ts";

/** Drops the parsed values, since a schema's transforms may have made them more than JSON can hold. */
export function toStoredReply(reply: Reply): StoredReply {
  const calls = reply.calls.map(({ arguments: _, ...call }) => call);
  return { ...reply, calls, output: undefined };
}

/** Parses the values again from their JSON text, with today's schemas. */
export async function fromStoredReply(
  stored: StoredReply,
  { tools = [], output }: ReplyOptions,
): Promise<Reply> {
  const reply = structuredClone(stored);
  const calls = reply.calls.map(async (call) => {
    const schema = tools.find(({ name }) => name === call.name)?.parameters ?? true;
    const parsed = (await parse(schema, call.argumentsJson)) as Record<string, unknown>;
    // Version 0.1 stored no quotations.
    return { ...call, arguments: parsed, quotes: call.quotes ?? [] };
  });
  // Earlier releases stored no problems.
  const problems = reply.problems ?? [];
  const hasAnswer = output !== undefined && calls.length === 0 && problems.length === 0;
  return {
    ...reply,
    problems,
    calls: await Promise.all(calls),
    output: hasAnswer ? await parse(output, reply.message.content ?? "") : undefined,
  };
}

async function parse(schema: Schema, json: string): Promise<unknown> {
  const verdict = await parseWith(schema, JSON.parse(json));
  if ("value" in verdict) return verdict.value;
  throw new InvalidArgumentError(`The recorded result ${json} no longer fits its schema: ${verdict.problem}`);
}
