import type { StandardTypedV1 } from "@standard-schema/spec";
import type { FromSchema, JSONSchema } from "json-schema-to-ts";

/** The type of a result: a Standard Schema's output, or what a JSON Schema literal describes. */
export type Infer<S> = S extends StandardTypedV1 ? StandardTypedV1.InferOutput<S> : FromLiteral<S>;

/** The type of what a schema takes in, before a Standard Schema's defaults and transforms. */
export type InferInput<S> = S extends StandardTypedV1 ? StandardTypedV1.InferInput<S> : FromLiteral<S>;

/** `unknown` unless the compiler can see the keywords. */
type FromLiteral<S> = string extends keyof S
  ? unknown
  : S extends JSONSchema
    ? // JSON Schema fills in no defaults, so a property that has one may still be absent.
      FromSchema<S, { keepDefaultedPropertiesOptional: true }>
    : unknown;
