import protobuf from "protobufjs";
import { bytesOf } from "./checkpoint.ts";

/** The fields of onnx.proto that are written here. */
const MODEL_PROTO = protobuf
  .parse(`syntax = "proto2";
    message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
    message Opset { optional string domain = 1; optional int64 version = 2; }
    message Graph { repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
                    repeated Port inputs = 11; repeated Port outputs = 12; }
    message Node { repeated string inputs = 1; repeated string outputs = 2; optional string op = 4;
                   repeated Attribute attributes = 5; optional string domain = 7; }
    message Attribute { optional string name = 1; optional float f = 2; optional int64 i = 3; optional int32 type = 20; }
    message Tensor { repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9; }
    message Port { optional string name = 1; optional Type type = 2; }
    message Type { optional TensorType tensor = 1; }
    message TensorType { optional int32 element = 1; optional Shape shape = 2; }
    message Shape { repeated Dimension dims = 1; }
    message Dimension { optional int64 size = 1; optional string name = 2; }`)
  .root.lookupType("Model");

export const ELEMENT = { float32: 1, int32: 6, int64: 7 };
export const RUNTIME_DOMAIN = "com.microsoft";
const ATTRIBUTE = { float: 1, int: 2 };

type Shape = readonly (number | string)[];

interface NodeOptions {
  readonly ints?: Record<string, number>;
  readonly floats?: Record<string, number>;
  readonly outputs?: readonly string[];
  readonly domain?: string;
}

/** Builds an ONNX graph. Values are passed around by name. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];
  readonly #inputs: object[] = [];
  readonly #outputs: object[] = [];

  input(name: string, element: number, shape: Shape): string {
    this.#inputs.push(port(name, element, shape));
    return name;
  }

  output(name: string, element: number, shape: Shape): string {
    this.#outputs.push(port(name, element, shape));
    return name;
  }

  constant(values: Float32Array | BigInt64Array, dims: readonly number[]): string {
    const name = `constant.${this.#constants.length}`;
    const type = values instanceof Float32Array ? ELEMENT.float32 : ELEMENT.int64;
    this.#constants.push({ name, type, dims, data: bytesOf(values) });
    return name;
  }

  /** Adds an operation and returns its first output. */
  node(op: string, inputs: readonly string[], options: NodeOptions = {}): string {
    const { ints = {}, floats = {}, outputs = [`${op}.${this.#nodes.length}`], domain } = options;
    const attributes = [
      ...Object.entries(ints).map(([name, i]) => ({ name, i, type: ATTRIBUTE.int })),
      ...Object.entries(floats).map(([name, f]) => ({ name, f, type: ATTRIBUTE.float })),
    ];
    this.#nodes.push({ op, inputs, outputs, attributes, domain });
    return outputs[0];
  }

  encode(name: string): Uint8Array {
    return MODEL_PROTO.encode({
      irVersion: 8,
      opsets: [
        { domain: "", version: 17 },
        { domain: RUNTIME_DOMAIN, version: 1 },
      ],
      graph: {
        name,
        nodes: this.#nodes,
        constants: this.#constants,
        inputs: this.#inputs,
        outputs: this.#outputs,
      },
    }).finish();
  }
}

function port(name: string, element: number, shape: Shape): object {
  const dims = shape.map((size) => (typeof size === "number" ? { size } : { name: size }));
  return { name, type: { tensor: { element, shape: { dims } } } };
}
