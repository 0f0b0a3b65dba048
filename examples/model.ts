import { LlamaModel } from "../src/index.ts";

const { MODEL = "models/test.gguf", THREADS } = process.env;

/** The examples' model. The default is tiny: its answers are always well formed, and often wrong. */
export const model = await LlamaModel.load(MODEL, { threads: THREADS ? Number(THREADS) : undefined });
