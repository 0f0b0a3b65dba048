// A store's replies that somebody vouched for: by a good rating, or by approving each of their calls.

import type { Message } from "../../core/messages.ts";
import { readFunctions } from "../../generator/functions.ts";
import { RUN_LOG, type StoredReply } from "../../journal/events.ts";
import { RunReader } from "../../journal/run-reader.ts";
import { RunRecord } from "../../journal/run-record.ts";
import { inputOf, messagesOf, type Step } from "../../journal/step.ts";
import type { Store } from "../../journal/store.ts";
import { messagesShownTo } from "../../programs/hooks/history.ts";
import { asText } from "../../programs/text/messages.ts";
import { EvalSetError } from "../errors.ts";
import { replyOf } from "./chat-examples.ts";
import type { ExampleRow, ReadingOptions } from "./draft.ts";
import { judgeRatings } from "./ratings.ts";

/** A reply, with the steps that ran its calls. */
interface Exchange {
  readonly generation: Step;
  readonly reply: StoredReply;
  readonly tools: Step[];
}

export async function* storeExamples(
  store: Store,
  { functions, schema, note }: ReadingOptions,
  goodRatings: readonly string[] | undefined,
): AsyncGenerator<ExampleRow> {
  if (!functions)
    throw new EvalSetError("A store does not hold its functions: give --functions or --schema.");
  const known = readFunctions(functions).map(({ name }) => name);
  const records: RunRecord[] = [];
  for (const log of (await store.list(RUN_LOG)).sort())
    records.push(await RunRecord.read(store, log.slice(RUN_LOG.length)));
  const ratings = records.flatMap(({ steps }) => [...steps.values()].map(({ rating }) => rating));
  const isGood = judgeRatings(ratings, goodRatings, note);

  const reader = new RunReader(store);
  const unknown = new Set<string>();
  for (const record of records) {
    const group = record.steps.get(record.id)?.conversation ?? record.id;
    // Any other callee shares a prompt that the store does not hold.
    const owners = [...record.steps.values()].filter(
      ({ kind, prompt }) => kind === "turn" || prompt === "new",
    );
    for (const owner of owners) {
      const exchanges = exchangesOf(owner);
      for (const [index, exchange] of exchanges.entries()) {
        if (!isVouchedFor(exchange, record, isGood)) continue;
        const others = exchange.tools.filter(({ name }) => !known.includes(name));
        for (const { name } of others) unknown.add(name);
        const own = messagesBefore(owner, exchanges, index);
        if (others.length > 0 || !own) continue;
        const { calls, reply } = replyOf(exchange.reply.message, schema);
        const ran = exchange.tools.map(({ name, ranWith }) => ({ name, arguments: ranWith }));
        const draft = {
          input: [...(await messagesShownTo(owner, reader)), ...own],
          sections: [...(owner.shown?.sections ?? []), ...(owner.received?.sections ?? [])],
          calls: ran.length > 0 ? ran : calls,
          reply,
          group,
        };
        yield { place: exchange.generation.id, drafts: () => [draft] };
      }
    }
  }
  if (unknown.size > 0)
    note(`Calls of functions that are not given are left out: ${[...unknown].join(", ")}.`);
}

/** A generation under another name is a plugin's, such as a summary. */
function exchangesOf({ name, children }: Step): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const step of children) {
    const reply = step.finished?.reply;
    if (reply && step.name === name) exchanges.push({ generation: step, reply, tools: [] });
    else if (step.kind === "tool") exchanges.at(-1)?.tools.push(step);
  }
  return exchanges;
}

function isVouchedFor(
  { generation, reply, tools }: Exchange,
  { approvals }: RunRecord,
  isGood: (rating: unknown) => boolean,
): boolean {
  if (reply.finishReason !== "stop" || tools.length !== reply.calls.length) return false;
  if (tools.length === 0) return isGood(ratingOf(generation));
  return tools.every((tool, index) => {
    const answers = [...approvals.values()].flatMap(({ step, answer }) => (step === tool && answer) || []);
    const hasRun = tool.runs > 0 && tool.name === reply.calls[index].name;
    if (!hasRun || answers.some(({ approved }) => !approved)) return false;
    const own = [tool.rating, generation.rating].filter((rating) => (rating ?? null) !== null);
    if (own.length > 0) return own.every(isGood);
    const rating = ratingOf(tool);
    return rating === undefined ? answers.length > 0 : isGood(rating);
  });
}

/** Its own, or else that of the nearest step around it. */
function ratingOf({ rating, parent }: Step): unknown {
  return rating ?? (parent && ratingOf(parent));
}

/** The turn's own messages up to a reply. Undefined if the program did not keep that reply among them. */
function messagesBefore(
  owner: Step,
  exchanges: readonly Exchange[],
  index: number,
): readonly Message[] | undefined {
  const kept = messagesOf(owner) ?? [];
  const { content, tool_calls: calls } = exchanges[index].reply.message;
  if (kept.length > 0) {
    const at = kept.findLastIndex(
      (each) =>
        each.role === "assistant" &&
        each.tool_calls?.[0].id === calls?.[0].id &&
        (calls || each.content === content),
    );
    return at < 0 ? undefined : kept.slice(0, at);
  }
  // Only a conversation's turn keeps its messages. These are the ones that an AI function would have had.
  const earlier = exchanges.slice(0, index).flatMap(({ reply: { message }, tools }): Message[] => [
    message,
    ...(message.tool_calls ?? []).map(({ id }, at): Message => {
      return { role: "tool", tool_call_id: id, content: asText(tools[at]?.finished?.output) };
    }),
  ]);
  return [{ role: "user", content: asText(inputOf(owner)) }, ...earlier];
}
