import { context, SpanStatusCode, type Tracer, trace } from "@opentelemetry/api";
import type { HookScope, Plugin } from "../../src/index.ts";

interface Mark {
  readonly step: string;
  readonly time: number;
  /** Set where a tool has ended. */
  readonly ended?: { readonly tool: string; readonly isError: boolean };
}

/**
 * An OpenTelemetry span for each finished turn, with one below it for each tool run. Times are kept as
 * entries and the spans are made at the end, since a turn that waits may finish in another process.
 */
export function spans(tracer: Tracer): Plugin {
  const mark = ({ step, keep }: HookScope, ended?: Mark["ended"]): Promise<void> =>
    keep("mark", { step, time: Date.now(), ended });
  return {
    name: "spans",
    version: "1.0.0",
    turnStart: (turn) => mark(turn),
    toolCall: (call) => mark(call),
    toolResult: (call) => mark(call, { tool: call.tool.name, isError: call.isError }),
    async turnEnd(turn) {
      const marks = await marksOf(turn);
      const startOf = (step: string): number | undefined => marks.find((each) => each.step === step)?.time;
      const { promptTokens, completionTokens } = turn.usage();
      const attributes = {
        "gen_ai.usage.input_tokens": promptTokens,
        "gen_ai.usage.output_tokens": completionTokens,
      };
      const span = tracer.startSpan(`invoke_agent ${turn.program}`, {
        startTime: startOf(turn.turn),
        attributes,
      });
      const within = trace.setSpan(context.active(), span);
      for (const { step, time, ended } of marks) {
        if (!ended) continue;
        const code = ended.isError ? SpanStatusCode.ERROR : SpanStatusCode.UNSET;
        tracer
          .startSpan(`execute_tool ${ended.tool}`, { startTime: startOf(step) }, within)
          .setStatus({ code })
          .end(time);
      }
      span.end();
    },
  };
}

/** Looks back no further than it must, so that a long conversation is not read at every turn. */
async function marksOf({ turn, entries }: HookScope): Promise<Mark[]> {
  for (let last = 8; ; last *= 2) {
    const marks = await entries<Mark>("mark", { last });
    const start = marks.findIndex(({ step }) => step === turn);
    if (start >= 0) return marks.slice(start);
    if (marks.length < last) return [];
  }
}

export const plugin = spans(trace.getTracer("surecall"));
