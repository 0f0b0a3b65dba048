/** A Llama-architecture model as its publisher stores it: config.json, a tokenizer and safetensors. */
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
  };
  readonly tokenizer: {
    readonly model: { readonly vocab: Record<string, number>; readonly merges: readonly string[] };
    readonly added_tokens: readonly { readonly id: number }[];
  };
  readonly chatTemplate: string;
  weight(name: string): Weight;
}

export interface Weight {
  /** Rows, then columns. */
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

/** Reads bfloat16 weights, by name, from the bytes of a safetensors file. */
export function readSafetensors(file: Buffer): (name: string) => Weight {
  const dataStart = 8 + Number(file.readBigUInt64LE(0));
  const header: Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }> =
    JSON.parse(file.toString("utf8", 8, dataStart));
  return (name) => {
    if (header[name]?.dtype !== "BF16") throw new Error(`Expected a bfloat16 weight named ${name}.`);
    const [start, end] = header[name].data_offsets;
    const halves = new Uint16Array(file.buffer, file.byteOffset + dataStart + start, (end - start) / 2);
    // A bfloat16 is the upper half of a float32.
    const words = new Uint32Array(halves.length);
    for (let i = 0; i < halves.length; i++) words[i] = halves[i] << 16;
    return { shape: header[name].shape, values: new Float32Array(words.buffer) };
  };
}

export function bytesOf(array: ArrayBufferView): Buffer {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength);
}
