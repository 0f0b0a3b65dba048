import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type * as LlamaCpp from "node-llama-cpp";
import type { Vocabulary } from "../../constrainer/vocabulary.ts";
import { logWarning } from "../../core/terminal.ts";
import type { Prediction, PredictOptions, Sequence } from "../model.ts";
import { availableMemory } from "../platform/memory.ts";
import type { BatchingSession } from "../runtime-model.ts";
import { Batcher } from "../scheduler/batcher.ts";
import { PassTimer } from "../scheduler/pass-timer.ts";
import { MAX_PASS_TOKENS } from "../scheduler/plan-pass.ts";
import { type FallibleGroup, reopeningGroup } from "../scheduler/reopening-group.ts";
import { Scheduler } from "../scheduler/scheduler.ts";
import type { LlamaOptions } from "./llama-options.ts";
import { type DiskCache, LlamaSlot, type SlotSetup } from "./llama-slot.ts";
import { PromptReader, READER_CHUNK_SIZE } from "./prompt-reader.ts";
import { sequencesThatFit } from "./sequences-that-fit.ts";
import { StateFiles } from "./state-files.ts";

export interface SessionSetup {
  readonly runtime: typeof LlamaCpp;
  readonly model: LlamaCpp.LlamaModel;
  readonly modelPath: string;
  /** The path of a LoRA adapter, which every context applies. */
  readonly adapter: string | undefined;
  readonly vocabulary: Vocabulary;
  readonly contextSize: number;
  readonly options: LlamaOptions;
}

/** A loaded GGUF model, with the llama.cpp contexts that its scheduler asks for. */
export class LlamaSession implements BatchingSession {
  private readonly setup: SessionSetup;
  /** Names the weights in memory, which stay when their files are replaced. */
  private readonly weights: unknown;
  private readonly device: "cpu" | "gpu";
  private readonly timer: PassTimer;
  private readonly scheduler: Scheduler;
  private readonly reader = new PromptReader(
    (size) => this.openContext(size, { batchSize: READER_CHUNK_SIZE, flashAttention: true }),
    (tokens) => {
      this.counts.evaluatedTokens += tokens;
      this.passCount++;
    },
  );
  private readonly counts = { evaluatedTokens: 0 };
  private memoryUsage = { ram: 0, vram: 0 };
  private passCount = 0;
  /** The first slot of the latest context. */
  private latest: LlamaSlot | undefined;

  private constructor(setup: SessionSetup, weights: unknown) {
    this.setup = setup;
    this.weights = weights;
    this.device = setup.model.gpuLayers === 0 ? "cpu" : "gpu";
    this.timer = new PassTimer(this.device);
    this.scheduler = new Scheduler(
      (size, afterPass) => reopeningGroup(() => this.openGroup(size, afterPass)),
      setup.options.onWarning ?? logWarning,
      () => this.timer.sharingPays,
    );
  }

  static async open(setup: SessionSetup): Promise<LlamaSession> {
    const { modelPath, adapter } = setup;
    const weights = [...(await stampOf(modelPath)), ...(adapter ? await stampOf(adapter) : [])];
    const session = new LlamaSession(setup, weights);
    const { parallel } = setup.options;
    await session.scheduler.open(parallel ?? 1);
    session.scheduler.limit = parallel ?? (await session.sequencesThatFit());
    return session;
  }

  get evaluatedTokens(): number {
    return this.counts.evaluatedTokens;
  }

  get passes(): number {
    return this.passCount;
  }

  get parallel(): number {
    return this.scheduler.limit;
  }

  openSequence(): Sequence {
    return this.scheduler.openSequence();
  }

  predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    return this.scheduler.predict(tokens, options);
  }

  closeSequences(): void {
    this.scheduler.closeSequences();
  }

  async dispose(): Promise<void> {
    await this.scheduler.dispose();
    await this.setup.model.dispose();
  }

  private openContext(size: number, own: LlamaCpp.LlamaContextOptions): Promise<LlamaCpp.LlamaContext> {
    const { model, adapter, options } = this.setup;
    return model.createContext({
      lora: adapter,
      // One spare cell, because node-llama-cpp shifts the context once all but one of its cells are full.
      contextSize: size + 1,
      batching: { itemPrioritizationStrategy: "firstInFirstOut" },
      threads: options.threads ?? model.llama.cpuMathCores,
      ...own,
    });
  }

  private async openGroup(size: number, afterPass: () => void): Promise<FallibleGroup> {
    const { contextSize } = this.setup;
    const context = await this.openContext(contextSize, {
      sequences: size,
      batchSize: Math.min(MAX_PASS_TOKENS, (contextSize + 1) * size),
      // On a CPU, flash attention is slower for short batches, such as jump-forward and draft tokens.
      flashAttention: this.device === "cpu" ? false : "auto",
    });
    this.memoryUsage = context.memoryUsage;
    return this.groupOn(context, afterPass).catch(async (error) => {
      await context.dispose();
      throw error;
    });
  }

  private async groupOn(context: LlamaCpp.LlamaContext, afterPass: () => void): Promise<FallibleGroup> {
    const { runtime, vocabulary, options } = this.setup;
    const { prefixCache } = options;
    const size = context.totalSequences;
    const disk =
      prefixCache === undefined ? undefined : await openDiskCache(prefixCache, this.weights, context);
    const batcher: SlotSetup["batcher"] = new Batcher(this.timer, () => {
      this.passCount++;
      afterPass();
    });
    const setup = {
      runtime,
      context,
      vocabulary,
      disk,
      batcher,
      timer: this.timer,
      reader: this.device === "cpu" ? this.reader : undefined,
      counts: this.counts,
      hasFailed: false,
    };
    const first = new LlamaSlot(setup);
    const slots = [first, ...Array.from({ length: size - 1 }, () => new LlamaSlot(setup, first))];
    batcher.lanes.push(...slots);
    // Busy sequences never make a short pass, which the timer needs. The first is slow, so there are two.
    if (size > 1 && !this.timer.hasSeenShortPass) {
      for (const token of [0, 1]) await first.predict([token], { count: 1 });
    }
    if (this.latest) await first.inherit(this.latest);
    this.latest = first;
    return {
      slots,
      get hasFailed() {
        return setup.hasFailed;
      },
      async dispose() {
        await batcher.idle;
        // A cache that cannot be written costs only time.
        if (!setup.hasFailed) await first.saveToDisk().catch(() => undefined);
        first.clearCache();
        await context.dispose();
      },
    };
  }

  private async sequencesThatFit(): Promise<number> {
    const each = this.memoryUsage;
    const { memoryShare = 1 } = this.setup.options;
    const gpu = each.vram > 0 ? await this.setup.model.llama.getVramState() : undefined;
    return sequencesThatFit(this.device, each, {
      ram: memoryShare * (await availableMemory()),
      vram: memoryShare * (gpu?.free ?? 0),
      isUnified: gpu !== undefined && gpu.unifiedSize >= gpu.total,
    });
  }
}

async function openDiskCache(
  folder: string,
  weights: unknown,
  context: LlamaCpp.LlamaContext,
): Promise<DiskCache> {
  const { llama, gpuLayers } = context.model;
  const files = new StateFiles(resolve(folder), [
    weights,
    llama.llamaCppRelease,
    llama.gpu,
    gpuLayers,
    context.flashAttention,
    // llama.cpp refuses a state from a context with another number of sequences.
    context.totalSequences,
  ]);
  await files.deleteWholePrompts();
  return { files, found: new Set(await files.list(context.contextSize - 1)) };
}

/** Hashing gigabytes of weights would take longer than the cache saves. */
async function stampOf(path: string): Promise<unknown[]> {
  const { size, mtimeMs, ctimeMs } = await stat(path);
  return [await realpath(path), size, mtimeMs, ctimeMs];
}
