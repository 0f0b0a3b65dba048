import { readFile, writeFile } from "node:fs/promises";
import { LlamaModel } from "../../src/models/llama/llama-model.ts";
import { LlamaSession } from "../../src/models/llama/llama-session.ts";
import type { Model } from "../../src/models/model.ts";

/**
 * The real scheduler and slots on a stand-in for node-llama-cpp, whose logits come from `inner`. It counts the
 * micro-batches that llama.cpp would make of each batch, since each of those is a pass of the device.
 */
export async function fakeLlama(inner: Model, { parallel = undefined, gpu = true, maxSequences = 256 } = {}) {
  const device = {
    passes: 0,
    tokens: 0,
    maxSequences,
    warnings: [] as string[],
    contexts: new Set<{ totalSequences: number }>(),
  };

  function createContext({ sequences, contextSize }) {
    if (sequences > device.maxSequences) throw new Error("Out of memory");
    let batch: { id: number; length: number }[] = [];
    let pass: Promise<void> | undefined;
    const join = (id: number, length: number) => {
      batch.push({ id, length });
      pass ??= new Promise((resolve) =>
        setImmediate(() => {
          device.passes += microBatches(batch);
          [batch, pass] = [[], undefined];
          resolve();
        }),
      );
      return pass;
    };
    let ids = 0;
    const context = {
      model,
      contextSize,
      totalSequences: sequences,
      memoryUsage: { ram: 1, vram: 0 },
      getSequence: () => Object.assign(fakeSequence(join.bind(undefined, ids++)), { context }),
      dispose: async () => void device.contexts.delete(context),
    };
    device.contexts.add(context);
    return context;
  }

  function fakeSequence(join: (length: number) => Promise<void>) {
    const sequence = {
      contextTokens: [] as number[],
      needsCheckpoints: false,
      stateCellsStartIndex: 0,
      get nextTokenIndex() {
        return sequence.contextTokens.length;
      },
      async controlledEvaluate(inputs) {
        await join(inputs.length);
        device.tokens += inputs.length;
        const tokens = [...sequence.contextTokens];
        const outputs = [];
        for (const [index, input] of inputs.entries()) {
          tokens.push(Array.isArray(input) ? input[0] : input);
          if (!Array.isArray(input)) continue;
          const { tokens: ids, logits } = await inner.predict(tokens, { count: inner.vocabulary.size });
          outputs[index] = { next: { logits: new Map(Array.from(ids, (id, at) => [id, logits[at]])) } };
        }
        sequence.contextTokens = tokens;
        return outputs;
      },
      adaptStateToTokens: async (tokens) => void Object.assign(sequence, { contextTokens: tokens }),
      clearHistory: () => sequence.adaptStateToTokens([]),
      async saveStateToFile(path) {
        // As llama.cpp's: a header, the tokens, the number of sequences, and each one's cells.
        const { contextTokens: tokens, context } = sequence;
        const cells = Array(context.totalSequences).fill(0).with(0, tokens.length);
        const data = Uint32Array.from([0, 0, tokens.length, ...tokens, context.totalSequences, ...cells]);
        await writeFile(path, data);
        return { fileSize: data.byteLength };
      },
      async loadStateFromFile(path) {
        const [, , length, ...rest] = new Uint32Array(new Uint8Array(await readFile(path)).buffer);
        if (rest[length] !== sequence.context.totalSequences) throw new Error("n_stream mismatch");
        return sequence.adaptStateToTokens(rest.slice(0, length));
      },
    };
    return sequence;
  }

  const model = { gpuLayers: gpu ? 1 : 0, llama: {}, fileInsights: {}, createContext, dispose() {} };
  const { vocabulary, contextSize } = inner;
  const options = { parallel, onWarning: (message: string) => device.warnings.push(message) };
  const session = await LlamaSession.open({
    model,
    modelPath: "package.json",
    vocabulary,
    contextSize,
    options,
  });
  return { model: new LlamaModel({ contextSize, tokenizer: inner, session }), device };
}

/** llama.cpp's `split_equal`: each micro-batch takes equally many tokens from sequences with consecutive ids. */
export function microBatches(batch: readonly { id: number; length: number }[]): number {
  let count = 0;
  for (let left = batch.map((row) => ({ ...row })); left.length > 0; count++) {
    const run = [left[0]];
    for (const row of left) if (row.id === run.at(-1).id + 1) run.push(row);
    const width = Math.min(...run.map(({ length }) => length));
    for (const row of run) row.length -= width;
    left = left.filter(({ length }) => length > 0);
  }
  return count;
}
