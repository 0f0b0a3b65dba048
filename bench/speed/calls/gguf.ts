import {
  type GbnfJsonSchema,
  getLlama,
  type LlamaContextSequence,
  LlamaGrammarEvaluationState,
  type Token,
} from "node-llama-cpp";
import type { EvalCase } from "../../../src/cli/eval/eval-case.ts";
import { LlamaModel } from "../../../src/models/llama-model.ts";
import { commonPrefixLength } from "../../../src/models/prefill.ts";
import type { Benchmark } from "../measurement.ts";
import { timed } from "./stopwatch.ts";
import { compareMeans, describePairs, type OwnRun, type Pair, type Run, timeOwnCall } from "./whole-calls.ts";
import { CallPrompt, callSchemas, GGUF, MAX_TOKENS, readCalls } from "./workload.ts";

const CASES = 30;
const CONTEXT_SIZE = 4096;

export const measureGguf: Benchmark = async ({ data, scale, threads }) => {
  const model = await LlamaModel.load(GGUF, { threads, gpu: false, contextSize: CONTEXT_SIZE });
  const llama = await getLlama({ gpu: false, maxThreads: threads });
  const weights = await llama.loadModel({ modelPath: GGUF });
  // Flash attention is off in surecall because that is faster on a CPU, so the peer has it off too.
  const context = await weights.createContext({ threads, contextSize: CONTEXT_SIZE, flashAttention: false });
  const peer = context.getSequence();

  const cases = await readCalls(data, CASES * scale);
  const decodings: Pair[] = [];
  const calls: Pair[] = [];
  for (const evalCase of cases) {
    const prompt = new CallPrompt(model, evalCase);
    const ours = await timeOwnCall(model, evalCase, prompt);
    if (!ours) continue;
    const theirs = await timeGrammar(peer, evalCase, prompt);
    if (theirs) calls.push([ours, theirs]);
    decodings.push([
      await timeOwnDecoding(model, evalCase, prompt, ours),
      await timePlainLoop(peer, prompt, ours.json),
    ]);
  }
  await Promise.all([model.dispose(), llama.dispose()]);
  return {
    comparisons: [
      compareMeans(decodings, {
        work: "Decoding a call, GGUF",
        peer: "the same text, unconstrained",
        target: 1.5,
      }),
      compareMeans(calls, { work: "A whole call, GGUF", peer: "node-llama-cpp's JSON grammar", target: 2 }),
    ],
    readings: [],
    notes: [
      `Decoding: ${describePairs(decodings, cases.length)}.`,
      `A whole call, GGUF: ${describePairs(calls, cases.length)}.`,
    ],
  };
};

/** The tokens before the call's first, less the last one, whose pass yields that first token. */
function beforeCall(prompt: CallPrompt, json: string): number[] {
  const all = prompt.followedBy(json);
  return all.slice(0, commonPrefixLength(all, prompt.tokens) - 1);
}

async function timeOwnDecoding(
  model: LlamaModel,
  { messages }: EvalCase,
  prompt: CallPrompt,
  { generator, json, tokens }: OwnRun,
): Promise<Run> {
  await model.predict(beforeCall(prompt, json), { count: 1 });
  const { milliseconds } = await timed(() => generator.generate(messages, { maxTokens: MAX_TOKENS }));
  return { milliseconds, tokens };
}

/** The runtime's own greedy loop, with each pick replaced by the next token of `json`. */
async function timePlainLoop(sequence: LlamaContextSequence, prompt: CallPrompt, json: string): Promise<Run> {
  const cached = beforeCall(prompt, json);
  const [first, ...written] = prompt.followedBy(json).slice(cached.length) as Token[];
  await hold(sequence, cached);
  const { milliseconds } = await timed(async () => {
    const picks = sequence.evaluate([first], { yieldEogToken: true });
    await picks.next();
    for (const token of written.slice(0, -1)) await picks.next(token);
    await picks.return();
  });
  return { milliseconds, tokens: written.length };
}

/** The grammar is compiled beforehand, and decoding stops at the JSON's last brace. */
async function timeGrammar(
  sequence: LlamaContextSequence,
  evalCase: EvalCase,
  prompt: CallPrompt,
): Promise<Run | undefined> {
  const { model } = sequence;
  const grammar = await model.llama.createGrammarForJsonSchema({
    oneOf: callSchemas(evalCase) as GbnfJsonSchema[],
  });
  await hold(sequence, prompt.cached);
  const { result: tokens, milliseconds } = await timed(async () => {
    const written: Token[] = [];
    const request = prompt.tokens.slice(prompt.cached.length) as Token[];
    const grammarEvaluationState = new LlamaGrammarEvaluationState({ model, grammar });
    for await (const token of sequence.evaluate(request, { grammarEvaluationState })) {
      written.push(token);
      if (isJson(model.detokenize(written))) return written.length;
      if (written.length === MAX_TOKENS) break;
    }
    return undefined;
  });
  return tokens === undefined ? undefined : { milliseconds, tokens };
}

async function hold(sequence: LlamaContextSequence, tokens: readonly number[]): Promise<void> {
  await sequence.adaptStateToTokens(tokens as Token[], false);
  await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(sequence.nextTokenIndex) as Token[]);
}

function isJson(text: string): boolean {
  if (!text.trimEnd().endsWith("}")) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
