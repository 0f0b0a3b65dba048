import type { Checkpoint, Weight } from "./checkpoint.ts";
import { ELEMENT, OnnxGraph, RUNTIME_DOMAIN } from "./onnx-graph.ts";

/** The model as a float32 graph with a key-value cache, with the inputs and outputs that transformers.js expects. */
export function toOnnx({ name, config, weight }: Checkpoint): Uint8Array {
  const graph = new OnnxGraph();
  const headSize = config.hidden_size / config.num_attention_heads;
  const constant = ({ values, shape }: Weight) => graph.constant(values, shape);
  const integers = (value: bigint) => graph.constant(BigInt64Array.of(value), [1]);
  const int32 = (x: string) => graph.node("Cast", [x], { ints: { to: ELEMENT.int32 } });
  const linear = (x: string, part: string) =>
    graph.node("MatMul", [x, constant(transpose(weight(`${part}.weight`)))]);
  const normalize = (x: string, part: string) =>
    graph.node("SimplifiedLayerNormalization", [x, constant(weight(`${part}.weight`))], {
      ints: { axis: -1 },
      floats: { epsilon: config.rms_norm_eps },
    });

  const tokens = graph.input("input_ids", ELEMENT.int64, ["batch_size", "sequence_length"]);
  const mask = graph.input("attention_mask", ELEMENT.int64, ["batch_size", "total_sequence_length"]);
  const logitsToKeep = graph.input("num_logits_to_keep", ELEMENT.int64, []);

  const one = integers(1n);
  const lengths = graph.node("ReduceSum", [mask, one], { ints: { keepdims: 0 } });
  const lastPositions = int32(graph.node("Sub", [lengths, one]));
  const totalLength = int32(graph.node("ReduceMax", [lengths], { ints: { keepdims: 0 } }));
  const rotations = [Math.cos, Math.sin].map((wave) => constant(rotaryTable(config, headSize, wave)));

  function attend(x: string, layer: number): string {
    const part = `model.layers.${layer}.self_attn`;
    const cacheShape = (length: string) => ["batch_size", config.num_key_value_heads, length, headSize];
    const past = ["key", "value"].map((kind) =>
      graph.input(`past_key_values.${layer}.${kind}`, ELEMENT.float32, cacheShape("past_sequence_length")),
    );
    const present = ["key", "value"].map((kind) =>
      graph.output(`present.${layer}.${kind}`, ELEMENT.float32, cacheShape("total_sequence_length")),
    );
    const projections = ["q", "k", "v"].map((kind) => linear(x, `${part}.${kind}_proj`));
    const inputs = [...projections, ...past, lastPositions, totalLength, ...rotations];
    const attended = graph.node("GroupQueryAttention", inputs, {
      domain: RUNTIME_DOMAIN,
      ints: { num_heads: config.num_attention_heads, kv_num_heads: config.num_key_value_heads, do_rotary: 1 },
      outputs: [`attended.${layer}`, ...present],
    });
    return linear(attended, `${part}.o_proj`);
  }

  function feedForward(x: string, layer: number): string {
    const part = `model.layers.${layer}.mlp`;
    const gate = linear(x, `${part}.gate_proj`);
    const activated = graph.node("Mul", [gate, graph.node("Sigmoid", [gate])]);
    return linear(graph.node("Mul", [activated, linear(x, `${part}.up_proj`)]), `${part}.down_proj`);
  }

  const embeddings = constant(weight("model.embed_tokens.weight"));
  let x = graph.node("Gather", [embeddings, tokens]);
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    const part = `model.layers.${layer}`;
    x = graph.node("Add", [x, attend(normalize(x, `${part}.input_layernorm`), layer)]);
    x = graph.node("Add", [x, feedForward(normalize(x, `${part}.post_attention_layernorm`), layer)]);
  }

  // x[:, -n:], where n = 0 keeps every position.
  const firstKept = graph.node("Mul", [logitsToKeep, integers(-1n)]);
  const kept = graph.node("Slice", [x, firstKept, integers(2n ** 31n - 1n), one]);
  const logits = graph.output("logits", ELEMENT.float32, ["batch_size", "kept_length", config.vocab_size]);
  graph.node("MatMul", [normalize(kept, "model.norm"), graph.node("Transpose", [embeddings])], {
    outputs: [logits],
  });
  return graph.encode(name);
}

function transpose({ shape: [rows, columns], values }: Weight): Weight {
  const transposed = new Float32Array(values.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      transposed[column * rows + row] = values[row * columns + column];
    }
  }
  return { shape: [columns, rows], values: transposed };
}

function rotaryTable(
  config: Checkpoint["config"],
  headSize: number,
  wave: (angle: number) => number,
): Weight {
  const pairs = headSize / 2;
  const values = Float32Array.from({ length: config.max_position_embeddings * pairs }, (_, i) =>
    wave(Math.floor(i / pairs) / config.rope_theta ** ((i % pairs) / pairs)),
  );
  return { shape: [config.max_position_embeddings, pairs], values };
}
