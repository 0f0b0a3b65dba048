import { LlamaModel } from "../src/index.ts";

const { MODEL = "models/granite.gguf", THREADS } = process.env;

/** The examples' model. `npm run models` makes the default, which is small but trained to call tools. */
export const model = await LlamaModel.load(MODEL, { threads: THREADS ? Number(THREADS) : undefined });
