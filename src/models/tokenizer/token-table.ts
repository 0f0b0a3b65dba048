import { Vocabulary } from "../../constrainer/vocabulary.ts";
import type { ChatTemplate } from "../../prompters/prompter.ts";
import type { Spacing } from "../model.ts";
import { endTokensOf } from "./end-tokens.ts";

/** One entry of a vocabulary, as tokenizer.json and GGUF both store it. */
export interface Piece {
  readonly text: string;
  /** `"added"` pieces hold plain text; `"learned"` ones are written in the tokenizer's alphabet. */
  readonly kind: "learned" | "added" | "control";
}

export type Alphabet = "byte-level" | "sentencepiece";

export interface TokenTable {
  readonly vocabulary: Vocabulary;
  readonly controlTokens: ReadonlyMap<string, number>;
}

/** The half of a `Model` that needs no weights. */
export interface ModelTokenizer extends TokenTable {
  readonly startTokens: readonly number[];
  readonly chatTemplate: ChatTemplate | undefined;
  readonly spacing: Spacing;
  tokenize(text: string): number[];
}

/**
 * What looks like markup: a tag or a bracketed word. MiniMax has `]~b]`, and GigaChat's tags end in newlines.
 */
const MARKER = /^(<\S+>\n*|[[\]]\S+[[\]]|〈\S+〉)$/;

/** Gemma adds these to its vocabulary as ordinary text. */
const HTML_TAG = new RegExp(
  "^</?(a|b|bbox|blockquote|body|caption|code|div|em|footer|h[1-6]|html|i|iframe|img|li|s|span|strong|" +
    "sub|sup|table|tbody|td|tfoot|th|thead|tr|u|ul)>$",
);

const encoder = new TextEncoder();

/** Works out the exact bytes of every token, and which tokens are not text at all. */
export function buildTokenTable(
  pieces: readonly (Piece | undefined)[],
  alphabet: Alphabet,
  declaredEndTokens: readonly number[],
): TokenTable {
  const decode = alphabet === "byte-level" ? decodeByteLevel : decodeSentencePiece;
  const declared = new Set(declaredEndTokens.filter((token) => pieces[token] !== undefined));
  const controlTokens = new Map<string, number>();
  const tokenBytes = Array.from(pieces, (piece, token) => {
    if (!piece?.text) return null;
    if (declared.has(token) || isControl(piece)) {
      controlTokens.set(piece.text, token);
      return null;
    }
    // SentencePiece writes a space as ▁ in added pieces too.
    return piece.kind === "added" && alphabet === "byte-level"
      ? encoder.encode(piece.text)
      : decode(piece.text);
  });
  const endTokens = endTokensOf(declared, controlTokens);
  return { vocabulary: new Vocabulary(tokenBytes, { endTokens }), controlTokens };
}

/**
 * Tokenizers often do not flag markers such as `<tool_call>` as special, but user text must never become one.
 */
export function isControl({ text, kind }: Piece): boolean {
  return kind === "control" || (kind === "added" && MARKER.test(text) && !HTML_TAG.test(text));
}

/** Byte-level BPE writes a visible Latin-1 byte as itself, and the 68 others as U+0100 onwards. */
const INVISIBLE_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad,
);

function decodeByteLevel(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    // A piece with a character outside the alphabet can only be plain text.
    if (code >= 256 + INVISIBLE_BYTES.length) return encoder.encode(text);
    bytes[i] = code < 256 ? code : INVISIBLE_BYTES[code - 256];
  }
  return bytes;
}

function decodeSentencePiece(text: string): Uint8Array {
  const byte = /^<0x([0-9A-F]{2})>$/.exec(text);
  return byte ? Uint8Array.of(Number.parseInt(byte[1], 16)) : encoder.encode(text.replaceAll("▁", " "));
}
