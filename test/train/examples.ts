import type { Message } from "../../src/core/messages.ts";
import type { Example } from "../../src/eval/examples/example.ts";

let count = 0;

/** An example of one request, or of a conversation, with its calls as `{ name: arguments }`. */
export function example(
  input: string | Message[],
  calls: Record<string, object> = {},
  rest: Partial<Example> = {},
): Example {
  const id = `line ${++count}`;
  return {
    id,
    group: id,
    category: "all",
    messages: typeof input === "string" ? [{ role: "user", content: input }] : input,
    functions: [],
    answers: [],
    calls: Object.entries(calls).map(([name, values]) => ({ name, argumentsJson: JSON.stringify(values) })),
    ...rest,
  };
}
