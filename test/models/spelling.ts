import fc from "fast-check";
import type { Model } from "../../src/models/model.ts";

type Tokens = Pick<Model, "vocabulary" | "controlTokens">;

/** The bytes of `tokens`. Throws at a control token. */
export function spelling({ vocabulary }: Tokens, tokens: readonly number[]): Buffer {
  return Buffer.concat(
    tokens.map((token) => {
      const bytes = vocabulary.bytes(token);
      if (!bytes) throw new Error(`Token ${token} is a control token.`);
      return bytes;
    }),
  );
}

/** Text full of what tokenizers rewrite: markers, spaces, ▁, and characters that are not in normal form. */
export function awkwardText({ controlTokens }: Tokens, unit: "binary" | "grapheme-ascii" = "binary") {
  const markers = [...(controlTokens?.keys() ?? [])].slice(0, 30);
  const traps = [" ", "  ", "\n", "\r\n", "▁", "e\u0301", "\ufeff", "<0x41>", "😀", "東京", "constructor"];
  return fc
    .array(fc.oneof(fc.constantFrom(...markers), fc.constantFrom(...traps), fc.string({ unit })))
    .map((parts) => parts.join(""));
}
