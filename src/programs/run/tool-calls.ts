import { parseIfJson } from "../../core/exact-json.ts";
import type { ToolCall } from "../../core/messages.ts";
import { runTool } from "../../tools/call-tool.ts";
import type { ResolvedCall } from "../../tools/resolve-call.ts";
import type { Tool } from "../../tools/tool.ts";
import { type ToolResultMessage, toolMessage } from "../../tools/tool-message.ts";
import { applyToolResult } from "../hooks/tool-result.ts";
import { debugPrinter } from "../settings.ts";
import type { Program } from "../types.ts";
import { authorize } from "./authorize.ts";
import type { NextPath, Scope, StepScope } from "./scope.ts";

/**
 * Runs the calls of one reply in order. Once one waits for an approval, the rest are authorized but not
 * run, so a person is asked about all of them together.
 * @param results Gets each result as it comes, so the caller has those from before a failure too.
 */
export async function runToolCalls(
  outer: Scope,
  tools: readonly Tool[],
  calls: readonly ToolCall[],
  nextPath: NextPath,
  results: ToolResultMessage[],
): Promise<void> {
  const { run, settings } = outer;
  const paths = calls.map((call) => nextPath(call.function));
  if (paths.some((path) => !run.find(path)?.finished)) run.throwIfStopped();

  let isWaiting = false;
  for (const [index, call] of calls.entries()) {
    const { name, arguments: json } = call.function;
    // A reply that the program built itself may hold arguments that are not JSON.
    const step = await run.start(paths[index], outer.step, { kind: "tool", name, input: parseIfJson(json) });
    if (!step.finished) {
      const at = { scope: { ...outer, step }, path: paths[index] };
      const decision = await authorize(at, tools, call);
      if ("approval" in decision) {
        run.waitingFor.add(decision.approval);
        isWaiting = true;
        continue;
      }
      // A refusal is logged even while waiting, since the process that resumes may lack the plugin that refused.
      if (isWaiting && "call" in decision) continue;

      const argumentsJson = "call" in decision ? decision.call.argumentsJson : json;
      run.emit(step, { type: "call", tool: name, argumentsJson });
      const { result, isError } =
        "call" in decision
          ? await run.logFailure(step, () => executeCall(at, decision.call))
          : { result: decision.result, isError: true };
      const output = toolMessage(call.id, result, settings.maxOutput).content;
      await run.journal.write({ type: "finished", step: step.id, output });
      run.emit(step, { type: "result", tool: name, result: output, isError });
      debugPrinter(settings)?.(`Tool ${name}:\n${output}`);
    }
    results.push({ role: "tool", tool_call_id: call.id, content: String(step.finished?.output) });
  }
  if (isWaiting) throw run.approvalError();
}

async function executeCall(
  { scope, path }: StepScope,
  call: ResolvedCall,
): Promise<{ result: string; isError: boolean }> {
  const { run, step } = scope;
  const { context, signal } = run.setup;
  signal?.throwIfAborted();
  const changes = call.tool.effects !== "reads";
  await run.journal.write({ type: "running", step: step.id, arguments: call.argumentsJson, changes });

  let wasStopped = false;
  const { content, isError } = await runTool(call, {
    context,
    signal,
    converse: (program: Program, input: unknown) =>
      run.track(scope.runNestedTurn(scope, path, program, input)).catch((error: unknown) => {
        wasStopped ||= run.isStopped;
        throw error;
      }),
  });
  // If the run stopped inside a nested turn, the tool did not finish, whatever it returned.
  if (wasStopped) run.throwIfStopped();
  return { result: await applyToolResult({ scope, path }, call, content, isError), isError };
}
