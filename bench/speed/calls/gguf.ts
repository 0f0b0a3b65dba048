import {
  type GbnfJsonSchema,
  getLlama,
  type LlamaContextSequence,
  LlamaGrammarEvaluationState,
  type Token,
} from "node-llama-cpp";
import type { EvalCase } from "../../../src/eval/eval-case.ts";
import { Generator } from "../../../src/generator/generator.ts";
import { commonPrefixLength } from "../../../src/models/cache/prefill.ts";
import { LlamaModel } from "../../../src/models/llama/llama-model.ts";
import { type Benchmark, mean, percentile, type Reading } from "../measurement.ts";
import { timed } from "./stopwatch.ts";
import { watch } from "./watched-model.ts";
import {
  compareMeans,
  describePairs,
  jsonOf,
  type OwnRun,
  type Pair,
  type Run,
  timeOwnCall,
} from "./whole-calls.ts";
import { CallPrompt, callSchemas, GGUF, MAX_TOKENS, readCalls } from "./workload.ts";

const CASES = 24;
const CONTEXT_SIZE = 4096;
const BATCH_SIZES = [1, 2, 4, 8, 16];
const BATCH_ROUNDS = 7;

interface Decoding extends OwnRun {
  readonly passes: number;
  readonly outsideModel: number;
}

export const measureGguf: Benchmark = async ({ data, scale, threads }) => {
  const model = await LlamaModel.load(GGUF, { threads, gpu: false, contextSize: CONTEXT_SIZE });
  const llama = await getLlama({ gpu: false, maxThreads: threads });
  const weights = await llama.loadModel({ modelPath: GGUF });
  // Flash attention is off in surecall because that is faster on a CPU, so the peer has it off too.
  const context = await weights.createContext({ threads, contextSize: CONTEXT_SIZE, flashAttention: false });
  const peer = context.getSequence();

  const cases = await readCalls(data, CASES * scale);
  const calls: Pair[] = [];
  const decodings: Record<"drafted" | "undrafted" | "plain", Decoding>[] = [];
  for (const evalCase of cases) {
    const prompt = new CallPrompt(model, evalCase);
    const ours = await timeOwnCall(model, evalCase, prompt);
    if (!ours) continue;
    const theirs = await timeGrammar(peer, evalCase, prompt);
    if (theirs) calls.push([ours, theirs]);
    const drafted = await timeOwnDecoding(model, evalCase, prompt, ours, { drafts: true });
    const undrafted = await timeOwnDecoding(model, evalCase, prompt, ours, { drafts: false });
    decodings.push({ drafted, undrafted, plain: await timePlainLoop(peer, prompt, drafted.json) });
  }
  const batches = await timeBatches(peer);
  await Promise.all([model.dispose(), llama.dispose()]);

  const against = (other: "plain" | "undrafted"): Pair[] =>
    decodings.map((each) => [each.drafted, each[other]]);
  const passes = (kind: "drafted" | "undrafted" | "plain"): string =>
    mean(decodings.map((each) => each[kind].passes)).toFixed(1);
  const outside = mean(decodings.map(({ drafted }) => drafted.outsideModel));
  const changed = decodings.filter(({ drafted, undrafted }) => drafted.json !== undrafted.json).length;
  const work = "Decoding a call, GGUF";
  return {
    comparisons: [
      compareMeans(against("plain"), { work, peer: "the same text, unconstrained" }),
      compareMeans(against("undrafted"), { work, peer: "surecall without drafts" }),
      compareMeans(calls, { work: "A whole call, GGUF", peer: "node-llama-cpp's JSON grammar" }),
    ],
    readings: [{ work: `${work}: time outside the model`, value: outside, unit: "ms" }, ...batches],
    notes: [
      `Decoding: ${decodings.length} of ${cases.length} BFCL cases. A call takes ${passes("drafted")} passes on average, ${passes("undrafted")} without drafts, and ${passes("plain")} unconstrained. Drafts changed ${changed} of the calls.`,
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
  { functions, messages }: EvalCase,
  prompt: CallPrompt,
  { json, tokens }: OwnRun,
  options: { drafts: boolean },
): Promise<Decoding> {
  const watched = watch(model, options);
  const generator = new Generator(functions, watched);
  await model.predict(beforeCall(prompt, json), { count: 1 });
  const { result, milliseconds } = await timed(() =>
    generator.generate(messages, { maxTokens: MAX_TOKENS, coerce: true }),
  );
  const { profile } = watched;
  return {
    milliseconds,
    tokens,
    json: jsonOf(result),
    passes: profile.passes,
    outsideModel: milliseconds - profile.milliseconds,
  };
}

/** What the runtime charges for a short batch, which bounds all that forced tokens and drafts can save. */
async function timeBatches(sequence: LlamaContextSequence): Promise<Reading[]> {
  const prompt = sequence.contextTokens;
  const readings: Reading[] = [];
  for (const size of BATCH_SIZES) {
    const times: number[] = [];
    for (let round = 0; round < BATCH_ROUNDS; round++) {
      await sequence.adaptStateToTokens(prompt, false);
      const picks = sequence.evaluate(prompt.slice(-size), { yieldEogToken: true });
      times.push((await timed(() => picks.next())).milliseconds);
      await picks.return();
    }
    readings.push({
      work: `llama.cpp's own pass over a batch of ${size}`,
      value: percentile(times, 0.5),
      unit: "ms",
    });
  }
  return readings;
}

/** The runtime's own greedy loop, with each pick replaced by the next token of `json`. */
async function timePlainLoop(
  sequence: LlamaContextSequence,
  prompt: CallPrompt,
  json: string,
): Promise<Decoding> {
  const cached = beforeCall(prompt, json);
  const [first, ...written] = prompt.followedBy(json).slice(cached.length) as Token[];
  await hold(sequence, cached);
  const { milliseconds } = await timed(async () => {
    const picks = sequence.evaluate([first], { yieldEogToken: true });
    await picks.next();
    for (const token of written.slice(0, -1)) await picks.next(token);
    await picks.return();
  });
  return { milliseconds, json, tokens: written.length, passes: written.length, outsideModel: 0 };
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
