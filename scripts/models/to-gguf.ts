import type { Checkpoint, Weight } from "./checkpoint.ts";
import { ggufFile, ggufValue, TOKEN_TYPE } from "./gguf-file.ts";

const MOSTLY_Q8_0 = 7;

/** The parts of a GGUF file that holds the model with its matrices quantized to Q8_0. */
export function toGguf(checkpoint: Checkpoint, overrides: Record<string, Buffer> = {}): Buffer[] {
  return ggufFile({ ...metadataOf(checkpoint), ...overrides }, tensorsOf(checkpoint), "q8_0");
}

function metadataOf({ name, config, tokenizer, chatTemplate }: Checkpoint): Record<string, Buffer> {
  const { text, count, real, flag, texts, integers } = ggufValue;
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const tokenTypes = tokens.map(() => TOKEN_TYPE.normal);
  for (const { id, special } of tokenizer.added_tokens)
    tokenTypes[id] = special ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined;

  const isGranite = config.model_type === "granitemoehybrid";
  const architecture = isGranite ? "granite" : "llama";
  const parameters = {
    block_count: count(config.num_hidden_layers),
    context_length: count(config.max_position_embeddings),
    embedding_length: count(config.hidden_size),
    feed_forward_length: count(config.intermediate_size),
    "attention.head_count": count(config.num_attention_heads),
    "attention.head_count_kv": count(config.num_key_value_heads),
    "attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
    "rope.freq_base": real(config.rope_theta),
    "rope.dimension_count": count(config.hidden_size / config.num_attention_heads),
    ...(isGranite && {
      "attention.scale": real(config.attention_multiplier),
      embedding_scale: real(config.embedding_multiplier),
      residual_scale: real(config.residual_multiplier),
      logit_scale: real(config.logits_scaling),
    }),
  };

  return {
    "general.architecture": text(architecture),
    "general.name": text(name),
    "general.file_type": count(MOSTLY_Q8_0),
    ...Object.fromEntries(
      Object.entries(parameters).map(([key, value]) => [`${architecture}.${key}`, value]),
    ),
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text(isGranite ? "dbrx" : "smollm"),
    "tokenizer.ggml.tokens": texts(tokens),
    "tokenizer.ggml.token_type": integers(tokenTypes),
    "tokenizer.ggml.merges": texts(tokenizer.model.merges.map((merge) => [merge].flat().join(" "))),
    "tokenizer.ggml.bos_token_id": count(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": count(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": flag(false),
    "tokenizer.chat_template": text(chatTemplate),
  };
}

/** There is no output matrix: llama.cpp then reuses the embeddings, as these models do. */
function* tensorsOf({ config, weight }: Checkpoint): Generator<[string, Weight]> {
  const headSize = config.hidden_size / config.num_attention_heads;
  yield ["token_embd.weight", weight("model.embed_tokens.weight")];
  yield ["output_norm.weight", weight("model.norm.weight")];
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    const part = (name: string) => weight(`model.layers.${layer}.${name}.weight`);
    const [gate, up, down] =
      config.model_type === "granitemoehybrid"
        ? [...splitRows(part("shared_mlp.input_linear")), part("shared_mlp.output_linear")]
        : ["gate", "up", "down"].map((name) => part(`mlp.${name}_proj`));
    const parts = {
      attn_norm: part("input_layernorm"),
      attn_q: interleaveHalves(part("self_attn.q_proj"), headSize),
      attn_k: interleaveHalves(part("self_attn.k_proj"), headSize),
      attn_v: part("self_attn.v_proj"),
      attn_output: part("self_attn.o_proj"),
      ffn_norm: part("post_attention_layernorm"),
      ffn_gate: gate,
      ffn_up: up,
      ffn_down: down,
    };
    for (const [name, tensor] of Object.entries(parts)) yield [`blk.${layer}.${name}.weight`, tensor];
  }
}

/** The upper and the lower half of a matrix. */
function splitRows({ shape: [rows, columns], values }: Weight): Weight[] {
  const middle = values.length / 2;
  const halves = [values.subarray(0, middle), values.subarray(middle)];
  return halves.map((half) => ({ shape: [rows / 2, columns], values: half }));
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
