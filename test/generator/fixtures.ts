import type { FunctionDefinition, Reply, StreamEvent } from "../../src/index.ts";

export const WEATHER = {
  name: "get_weather",
  description: "The weather in a city",
  parameters: {
    type: "object",
    properties: { city: { type: "string", maxLength: 20 }, unit: { enum: ["celsius", "fahrenheit"] } },
    required: ["city"],
  },
} as const;

export const NOTE = {
  name: "note",
  parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
} as const;

export const PING = { name: "ping" } as const;

export const FUNCTIONS: FunctionDefinition[] = [WEATHER, NOTE, PING];

/** Where each family's template hands over to the assistant. */
export const CUES = {
  qwen3: "<|im_start|>assistant\n<think>\n\n</think>\n\n",
  llama3: "assistant<|end_header_id|>\n\n",
  gemma3: "<start_of_turn>model\n",
};

export const hermesCall = (name: string, json: string) =>
  `<tool_call>\n{"name": "${name}", "arguments": ${json}}\n</tool_call>`;

/** Reads a stream to its end, and adds up its deltas. */
export async function collect<R extends Reply<unknown>>(stream: AsyncIterable<StreamEvent<R>>) {
  const events: StreamEvent<R>[] = [];
  const sums = {
    text: "",
    reasoning: "",
    rejected: [] as string[],
    calls: [] as { id: string; name: string; argumentsJson: string }[],
  };
  for await (const event of stream) {
    events.push(event);
    if (event.type === "call")
      sums.calls[event.index] = { id: event.id, name: event.name, argumentsJson: "" };
    else if (event.type === "arguments") sums.calls[event.index].argumentsJson += event.delta;
    else if (event.type === "rejected") sums.rejected.push(event.id);
    else if (event.type !== "done") sums[event.type] += event.delta;
  }
  const last = events.at(-1);
  if (last?.type !== "done") throw new Error("The stream did not end with its reply");
  return { events, sums, reply: last.reply };
}
