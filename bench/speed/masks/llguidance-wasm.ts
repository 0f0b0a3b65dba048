import { type Grammar, GuidanceParser } from "transformers-llguidance";
import type { Vocabulary } from "../../../src/constrainer/vocabulary.ts";
import type { MaskEngine } from "./engine.ts";

/** One parser serves all schemas, so that preparing the vocabulary is not counted. */
export async function llguidanceWasm(vocabulary: Vocabulary): Promise<MaskEngine> {
  const vocab: Record<string, number> = {};
  const addedTokens = [];
  for (let id = 0; id < vocabulary.size; id++) {
    // This build reads non-ASCII tokens right only when byte b is given as character 256 + b.
    const text = Array.from(vocabulary.bytes(id) ?? [], (byte) => String.fromCharCode(256 + byte)).join("");
    const content = text || `<|control ${id}|>`;
    vocab[content] = id;
    const layout = { single_word: false, lstrip: false, rstrip: false, normalized: false };
    if (!text) addedTokens.push({ id, content, special: true, ...layout });
  }
  let grammar: Grammar = { type: "json_schema", schema: {} };
  const tokenizer = { vocab, added_tokens: addedTokens, eos_token_id: vocabulary.endTokens[0] };
  const parser = await GuidanceParser.create(grammar, tokenizer);
  return {
    compile(schema) {
      grammar = { type: "json_schema", schema: schema as Record<string, unknown> };
      parser.reset(grammar);
      parser.getTokenMask();
    },
    restart: () => parser.reset(grammar),
    step(token) {
      if (!parser.getTokenMask()[token]) return false;
      parser.advance(token);
      return true;
    },
  };
}
