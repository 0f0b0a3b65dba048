import type { Model } from "../models/model.ts";
import type { WrittenToken } from "./decode/decoding.ts";
import type { TracedToken } from "./options.ts";
import { textOf } from "./tokenize.ts";

/** Describes each step of one decoding to `onToken`. */
export function tracer(
  model: Model,
  onToken: (token: TracedToken) => void,
): (step: WrittenToken, stage: TracedToken["stage"]) => void {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const show = (token: number, read: (bytes: Uint8Array) => string): string => {
    const bytes = model.vocabulary.bytes(token);
    if (bytes) return read(bytes);
    return [...(model.controlTokens ?? [])].find(([, id]) => id === token)?.[0] ?? `<token ${token}>`;
  };
  return ({ token, options, overruled, isUnmasked }, stage) =>
    onToken({
      id: token,
      text: show(token, (bytes) => decoder.decode(bytes, { stream: true })),
      stage,
      origin: isUnmasked ? "unmasked" : overruled ? "overruled" : options ? "chosen" : "forced",
      probability: options?.find((option) => option.token === token)?.probability ?? 1,
      ...(overruled && {
        wanted: { text: show(overruled.token, textOf), probability: overruled.probability },
      }),
    });
}
