// Requests that both servers get unchanged. Each is new, so only the functions can be cached.

import type { EvalCase } from "../../src/eval/eval-case.ts";
import type { FunctionDescription } from "../../src/prompters/prompter.ts";

const MANY_FUNCTIONS = 24;

export interface Workload {
  readonly title: string;
  readonly clients: number;
  /** In each round. */
  readonly requests: number;
  /** Whether each round starts the server anew, so that the functions are not yet read. */
  readonly isCold: boolean;
  readonly contextSize: number;
  readonly body: (index: number) => object;
}

/** @param cases Of one application. @param others Any cases, whose functions make a long prompt. */
export function workloads(cases: readonly EvalCase[], others: readonly EvalCase[]): Record<string, Workload> {
  const calling = cases.filter(({ answers }) => answers.length > 0);
  const body = (index: number): object => bodyOf(calling[index % calling.length]);
  const byName = new Map(others.flatMap(({ functions }) => functions.map((each) => [each.name, each])));
  const many = [...byName.values()].filter(({ name }) => /^\w+$/.test(name)).slice(0, MANY_FUNCTIONS);
  const asking = others.filter(({ answers }) => many.some(({ name }) => name in (answers[0] ?? {})));
  const usual = { isCold: false, contextSize: 2048, body };
  return {
    lone: { ...usual, title: "A call, 1 client", clients: 1, requests: 14 },
    busy: { ...usual, title: "A call, 16 clients", clients: 16, requests: 32 },
    long: {
      title: `The first request, with ${MANY_FUNCTIONS} functions`,
      ...{ clients: 1, requests: 1, isCold: true, contextSize: 8192 },
      body: (index) => bodyOf(asking[index % asking.length], many),
    },
    crowd: { ...usual, title: "The first 16 calls at once", clients: 16, requests: 16, isCold: true },
  };
}

function bodyOf(
  { messages, functions }: EvalCase,
  offered: readonly FunctionDescription[] = functions,
): object {
  const tools = offered.map((each) => ({ type: "function", function: each }));
  return { model: "m", temperature: 0, max_tokens: 200, messages, tools };
}
