import { bytesOf, type Checkpoint, type Weight } from "./checkpoint.ts";

const GGUF_VERSION = 3;
const ALIGNMENT = 32;
const VALUE_TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPE = { f32: 0, q8_0: 8 };
const TOKEN_TYPE = { normal: 1, control: 3 };
const MOSTLY_Q8_0 = 7;
const BLOCK_SIZE = 32;

const uint32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const uint64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (text: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const typed = (type: number, bytes: Buffer): Buffer => Buffer.concat([uint32(type), bytes]);
const padding = (length: number): Buffer => Buffer.alloc(-length & (ALIGNMENT - 1));
const float32 = (value: number): Buffer => bytesOf(Float32Array.of(value));
const list = (type: number, items: readonly Buffer[]): Buffer =>
  typed(VALUE_TYPE.array, Buffer.concat([uint32(type), uint64(items.length), ...items]));

/** Encoders for the values of metadata. */
export const ggufValue = {
  text: (value: string): Buffer => typed(VALUE_TYPE.string, string(value)),
  count: (value: number): Buffer => typed(VALUE_TYPE.uint32, uint32(value)),
  real: (value: number): Buffer => typed(VALUE_TYPE.float32, float32(value)),
  flag: (value: boolean): Buffer => typed(VALUE_TYPE.bool, Buffer.of(Number(value))),
  texts: (values: readonly string[]): Buffer => list(VALUE_TYPE.string, values.map(string)),
  integers: (values: readonly number[]): Buffer => list(VALUE_TYPE.int32, values.map(uint32)),
  reals: (values: readonly number[]): Buffer => list(VALUE_TYPE.float32, values.map(float32)),
};

/** The parts of a GGUF file that holds the model with its matrices quantized to Q8_0. */
export function toGguf(checkpoint: Checkpoint, overrides: Record<string, Buffer> = {}): Buffer[] {
  const metadata = Object.entries({ ...metadataOf(checkpoint), ...overrides });
  const descriptions: Buffer[] = [];
  const data: Buffer[] = [];
  let offset = 0;
  for (const [name, { shape, values }] of tensorsOf(checkpoint)) {
    const isMatrix = shape.length === 2;
    const bytes = isMatrix ? quantize(values) : bytesOf(values);
    const dimensions = shape.toReversed().map(uint64);
    const type = uint32(isMatrix ? TENSOR_TYPE.q8_0 : TENSOR_TYPE.f32);
    descriptions.push(
      Buffer.concat([string(name), uint32(shape.length), ...dimensions, type, uint64(offset)]),
    );
    data.push(bytes, padding(bytes.length));
    offset += bytes.length + padding(bytes.length).length;
  }
  const header = Buffer.concat([
    Buffer.from("GGUF"),
    uint32(GGUF_VERSION),
    uint64(descriptions.length),
    uint64(metadata.length),
    ...metadata.flatMap(([key, value]) => [string(key), value]),
    ...descriptions,
  ]);
  return [header, padding(header.length), ...data];
}

function metadataOf({ name, config, tokenizer, chatTemplate }: Checkpoint): Record<string, Buffer> {
  const { text, count, real, flag, texts, integers } = ggufValue;
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const tokenTypes = tokens.map(() => TOKEN_TYPE.normal);
  for (const { id } of tokenizer.added_tokens) tokenTypes[id] = TOKEN_TYPE.control;

  return {
    "general.architecture": text("llama"),
    "general.name": text(name),
    "general.file_type": count(MOSTLY_Q8_0),
    "llama.block_count": count(config.num_hidden_layers),
    "llama.context_length": count(config.max_position_embeddings),
    "llama.embedding_length": count(config.hidden_size),
    "llama.feed_forward_length": count(config.intermediate_size),
    "llama.attention.head_count": count(config.num_attention_heads),
    "llama.attention.head_count_kv": count(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
    "llama.rope.freq_base": real(config.rope_theta),
    "llama.rope.dimension_count": count(config.hidden_size / config.num_attention_heads),
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text("smollm"),
    "tokenizer.ggml.tokens": texts(tokens),
    "tokenizer.ggml.token_type": integers(tokenTypes),
    "tokenizer.ggml.merges": texts(tokenizer.model.merges),
    "tokenizer.ggml.bos_token_id": count(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": count(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": flag(false),
    "tokenizer.chat_template": text(chatTemplate),
  };
}

/** There is no output matrix: llama.cpp then reuses the embeddings, as this model does. */
function* tensorsOf({ config, weight }: Checkpoint): Generator<[string, Weight]> {
  const headSize = config.hidden_size / config.num_attention_heads;
  yield ["token_embd.weight", weight("model.embed_tokens.weight")];
  yield ["output_norm.weight", weight("model.norm.weight")];
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    const part = (name: string) => weight(`model.layers.${layer}.${name}.weight`);
    const parts = {
      attn_norm: part("input_layernorm"),
      attn_q: interleaveHalves(part("self_attn.q_proj"), headSize),
      attn_k: interleaveHalves(part("self_attn.k_proj"), headSize),
      attn_v: part("self_attn.v_proj"),
      attn_output: part("self_attn.o_proj"),
      ffn_norm: part("post_attention_layernorm"),
      ffn_gate: part("mlp.gate_proj"),
      ffn_up: part("mlp.up_proj"),
      ffn_down: part("mlp.down_proj"),
    };
    for (const [name, tensor] of Object.entries(parts)) yield [`blk.${layer}.${name}.weight`, tensor];
  }
}

/** Rotary embeddings pair row i of a head with row i + half in the checkpoint, but neighbours in llama.cpp. */
function interleaveHalves({ shape, values }: Weight, headSize: number): Weight {
  const [rows, columns] = shape;
  const reordered = new Float32Array(values.length);
  for (let row = 0; row < rows; row++) {
    const inHead = row % headSize;
    const source = row - inHead + (inHead >> 1) + (inHead & 1) * (headSize / 2);
    reordered.set(values.subarray(source * columns, (source + 1) * columns), row * columns);
  }
  return { shape, values: reordered };
}

/** Q8_0 stores each 32 values as a float16 scale and 32 signed bytes. */
function quantize(values: Float32Array): Buffer {
  const blocks = Buffer.alloc((values.length / BLOCK_SIZE) * (2 + BLOCK_SIZE));
  for (let start = 0, offset = 0; start < values.length; start += BLOCK_SIZE) {
    let largest = 0;
    for (let i = start; i < start + BLOCK_SIZE; i++) largest = Math.max(largest, Math.abs(values[i]));
    offset = blocks.writeUInt16LE(float16Bits(largest / 127), offset);
    const factor = largest === 0 ? 0 : 127 / largest;
    for (let i = start; i < start + BLOCK_SIZE; i++) blocks[offset++] = Math.round(values[i] * factor);
  }
  return blocks;
}

/** For a value that is not negative. The mantissa's leading one carries into the exponent field. */
function float16Bits(value: number): number {
  const exponent = Math.max(Math.floor(Math.log2(value)), -14);
  return ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent));
}
