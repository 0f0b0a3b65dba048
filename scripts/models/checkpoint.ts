import { closeSync, openSync, readSync } from "node:fs";

/** A Llama or a dense Granite as its publisher stores it: config.json, a tokenizer and safetensors. */
export interface Checkpoint {
  readonly name: string;
  readonly config: {
    readonly hidden_size: number;
    readonly intermediate_size: number;
    readonly num_hidden_layers: number;
    readonly num_attention_heads: number;
    readonly num_key_value_heads: number;
    readonly max_position_embeddings: number;
    readonly rms_norm_eps: number;
    readonly rope_theta: number;
    readonly vocab_size: number;
    readonly bos_token_id: number;
    readonly eos_token_id: number;
  } & ({ readonly model_type?: "llama" } | GraniteConfig);
  readonly tokenizer: {
    readonly model: {
      readonly vocab: Record<string, number>;
      /** Each is two tokens, as a pair or with a space between them. */
      readonly merges: readonly (string | readonly string[])[];
    };
    readonly added_tokens: readonly { readonly id: number; readonly special: boolean }[];
  };
  readonly chatTemplate: string;
  weight(name: string): Weight;
}

/** Despite the type's name, the 350M model has no experts and no recurrent layers. It is a Llama with four scales. */
interface GraniteConfig {
  readonly model_type: "granitemoehybrid";
  readonly attention_multiplier: number;
  readonly embedding_multiplier: number;
  readonly residual_multiplier: number;
  readonly logits_scaling: number;
}

export interface Weight {
  /** Rows, then columns. */
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

/** Reads bfloat16 weights by name from a safetensors file, each when it is asked for, to spare memory. */
export function readSafetensors(path: string): (name: string) => Weight {
  const headerLength = Number(readRange(path, 0, 8).readBigUInt64LE());
  const header: Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }> =
    JSON.parse(readRange(path, 8, headerLength).toString());
  return (name) => {
    if (header[name]?.dtype !== "BF16") throw new Error(`Expected a bfloat16 weight named ${name}.`);
    const [start, end] = header[name].data_offsets;
    const halves = new Uint16Array(readRange(path, 8 + headerLength + start, end - start).buffer);
    // A bfloat16 is the upper half of a float32.
    const words = new Uint32Array(halves.length);
    for (let i = 0; i < halves.length; i++) words[i] = halves[i] << 16;
    return { shape: header[name].shape, values: new Float32Array(words.buffer) };
  };
}

function readRange(path: string, start: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  const file = openSync(path, "r");
  try {
    if (readSync(file, bytes, 0, length, start) < length) throw new Error(`${path} is cut short.`);
    return bytes;
  } finally {
    closeSync(file);
  }
}

export function bytesOf(array: ArrayBufferView): Buffer {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength);
}
