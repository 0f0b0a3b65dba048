import type { GgufMetadataTokenizer, LlamaModel, Token } from "node-llama-cpp";
import type { ChatTemplate } from "../../prompters/prompter.ts";
import { ModelLoadError } from "../errors.ts";
import { literalTokenizer } from "../tokenizer/literal-tokenizer.ts";
import { spacingOf } from "../tokenizer/spacing.ts";
import { type Alphabet, buildTokenTable, type ModelTokenizer, type Piece } from "../tokenizer/token-table.ts";

/** By GGUF's name for the kind of tokenizer. */
const ALPHABETS: Readonly<Record<string, Alphabet | undefined>> = {
  gpt2: "byte-level",
  llama: "sentencepiece",
  gemma4: "sentencepiece",
};

/** llama.cpp counts fill-in-the-middle markers as end tokens, but they never end a chat reply. */
const INFILL_MARKER = /fim|repo|file_sep/i;

/** Bytes come from the file's own pieces, because `detokenize` loses partial characters and leading spaces. */
export function readGgufTokenizer(model: LlamaModel): ModelTokenizer {
  const metadata = model.fileInfo.metadata.tokenizer;
  const alphabet = alphabetOf(metadata);
  const pieces = metadata.ggml.tokens.map((text, token) => ({ text, kind: kindOf(model, token as Token) }));
  const { bos, eos, shouldPrependBosToken } = model.tokens;
  const endTokens = [...pieces.keys()].filter(
    (token) => model.isEogToken(token as Token) && !INFILL_MARKER.test(pieces[token].text),
  );
  const table = buildTokenTable(pieces, alphabet, eos === null ? endTokens : [eos, ...endTokens]);
  // Only a tokenizer that adds a space makes two tokens of a line break.
  const { length } = model.tokenize("\n");
  return {
    ...table,
    spacing: spacingOf(table.vocabulary, {
      prefix: length <= 1 ? "never" : metadata.ggml.model === "llama" ? "always" : "first",
      doublesSpace: metadata.ggml.model === "llama",
      strips: (token) => model.getTokenAttributes(token as Token),
    }),
    startTokens: shouldPrependBosToken && bos !== null ? [bos] : [],
    chatTemplate: chatTemplateOf(metadata, bos ?? undefined, eos ?? undefined),
    tokenize: literalTokenizer(table.vocabulary, withoutLeadingSpace(model, length)),
  };
}

/** @throws ModelLoadError for a kind of tokenizer that is not supported. */
export function alphabetOf(metadata: GgufMetadataTokenizer): Alphabet {
  const alphabet = ALPHABETS[metadata.ggml.model];
  if (!alphabet) {
    throw new ModelLoadError(
      `The tokenizer is of kind "${metadata.ggml.model}"; only byte-level BPE and SentencePiece are supported.`,
    );
  }
  return alphabet;
}

/** A template for tools, where a file has one, goes before the usual one. */
export function chatTemplateOf(
  metadata: GgufMetadataTokenizer & { readonly "chat_template.tool_use"?: string },
  bos: number | undefined,
  eos: number | undefined,
): ChatTemplate | undefined {
  const source = metadata["chat_template.tool_use"] ?? metadata.chat_template;
  if (typeof source !== "string") return undefined;
  const [bosToken, eosToken] = [bos, eos].map((token) =>
    token === undefined ? token : metadata.ggml.tokens[token],
  );
  return { source, bosToken, eosToken };
}

/**
 * Some tokenizers add a space before the text. So tokenize after a line break, and drop its `length` tokens.
 */
function withoutLeadingSpace(model: LlamaModel, length: number): (text: string) => number[] {
  return length > 1 ? (text) => model.tokenize(`\n${text}`).slice(length) : (text) => model.tokenize(text);
}

function kindOf(model: LlamaModel, token: Token): Piece["kind"] {
  const attributes = model.getTokenAttributes(token);
  if (attributes.control || attributes.unknown || attributes.unused) return "control";
  return attributes.userDefined ? "added" : "learned";
}
