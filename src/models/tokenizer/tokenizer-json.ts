import { Tokenizer } from "@huggingface/tokenizers";
import { ModelLoadError } from "../errors.ts";
import { literalTokenizer } from "./literal-tokenizer.ts";
import { type SpacingRules, spacingOf } from "./spacing.ts";
import {
  type Alphabet,
  buildTokenTable,
  type ModelTokenizer,
  type Piece,
  type TokenTable,
} from "./token-table.ts";

export type { ModelTokenizer };

/** A normalizer, pre-tokenizer or decoder; one of type `Sequence` holds more of them. */
interface Component {
  readonly type: string;
  readonly content?: string;
  readonly add_prefix_space?: boolean;
  readonly prepend_scheme?: SpacingRules["prefix"];
  readonly normalizers?: readonly Component[];
  readonly pretokenizers?: readonly Component[];
  readonly decoders?: readonly Component[];
}

/** The parts of tokenizer.json that are read here. */
export interface TokenizerJson {
  readonly model: {
    /** By text for BPE; texts and scores in id order for Unigram. */
    readonly vocab: Readonly<Record<string, number>> | readonly (readonly [string, number])[];
  };
  readonly added_tokens: readonly {
    id: number;
    content: string;
    special?: boolean;
    lstrip?: boolean;
    rstrip?: boolean;
  }[];
  readonly normalizer: Component | null;
  readonly pre_tokenizer: Component | null;
  readonly decoder: Component | null;
}

type TokenText = string | { readonly content: string } | null;

/** The parts of tokenizer_config.json that are read here. */
export interface TokenizerConfig {
  readonly bos_token?: TokenText;
  readonly eos_token?: TokenText;
  readonly chat_template?: string | readonly { name: string; template: string }[] | null;
}

/** Reads a Hugging Face tokenizer. `endTokens` are those that the model's own configuration adds. */
export function readTokenizerJson(
  json: TokenizerJson,
  config: TokenizerConfig,
  endTokens: readonly number[] = [],
): ModelTokenizer {
  const pieces = piecesOf(json);
  const bosToken = textOf(config.bos_token);
  const eosToken = textOf(config.eos_token);
  const eos = pieces.findLastIndex((piece) => piece !== undefined && piece.text === eosToken);
  const table = buildTokenTable(pieces, alphabetOf(json), [eos, ...endTokens]);
  const tokenizer = new Tokenizer(withoutRewriting(json, table), {});
  const framed: string[] = tokenizer.tokenize("a", { add_special_tokens: true });
  const opening = framed.slice(0, framed.indexOf("a"));
  const source = templateOf(config);
  return {
    ...table,
    spacing: spacingOf(table.vocabulary, spacingRulesOf(json)),
    startTokens: opening.flatMap((text) => table.controlTokens.get(text) ?? []),
    chatTemplate: source === undefined ? undefined : { source, bosToken, eosToken },
    tokenize: literalTokenizer(
      table.vocabulary,
      (text) => tokenizer.encode(text, { add_special_tokens: false }).ids,
    ),
  };
}

function piecesOf({ model: { vocab }, added_tokens }: TokenizerJson): (Piece | undefined)[] {
  const entries = Array.isArray(vocab)
    ? vocab.map(([text], id): [string, number] => [text, id])
    : Object.entries(vocab as Record<string, number>);
  const pieces: (Piece | undefined)[] = new Array(entries.length);
  for (const [text, id] of entries) pieces[id] = { text, kind: "learned" };
  for (const { id, content, special } of added_tokens) {
    pieces[id] = { text: content, kind: special ? "control" : "added" };
  }
  return pieces;
}

function flatten(step: Component | null): Component[] {
  if (!step) return [];
  return (step.normalizers ?? step.pretokenizers ?? step.decoders)?.flatMap(flatten) ?? [step];
}

function alphabetOf({ decoder }: TokenizerJson): Alphabet {
  const types = flatten(decoder).map((step) => step.type);
  if (types.includes("ByteLevel")) return "byte-level";
  if (types.includes("ByteFallback") || types.includes("Metaspace")) return "sentencepiece";
  throw new ModelLoadError(
    `The tokenizer's decoder is ${types.join(" + ") || "missing"}; only byte-level BPE and SentencePiece are supported.`,
  );
}

function spacingRulesOf({ added_tokens, normalizer, pre_tokenizer }: TokenizerJson): SpacingRules {
  const added = new Map(added_tokens.map((token) => [token.id, token]));
  const strips: SpacingRules["strips"] = (token) => added.get(token);
  if (flatten(normalizer).some(({ type }) => type === "Prepend"))
    return { prefix: "always", doublesSpace: true, strips };
  const adding = flatten(pre_tokenizer).find((step) => step.add_prefix_space ?? step.type === "Metaspace");
  return { prefix: adding ? (adding.prepend_scheme ?? "always") : "never", doublesSpace: false, strips };
}

/** The same tokenizer without the steps that change text: control tokens, a leading space, normalization. */
function withoutRewriting(json: TokenizerJson, { controlTokens }: TokenTable): object {
  const noPrefix = { add_prefix_space: false, prepend_scheme: "never" };
  return {
    ...json,
    added_tokens: json.added_tokens
      .filter(({ content }) => !controlTokens.has(content))
      .map((token) => ({ ...token, lstrip: false, rstrip: false })),
    normalizer: {
      type: "Sequence",
      normalizers: flatten(json.normalizer).filter((step) => step.type === "Replace" && step.content === "▁"),
    },
    pre_tokenizer: json.pre_tokenizer && {
      type: "Sequence",
      pretokenizers: flatten(json.pre_tokenizer).map((step) => ({ ...step, ...noPrefix })),
    },
  };
}

function textOf(token: TokenText | undefined): string | undefined {
  return typeof token === "string" ? token : token?.content;
}

/** Of several named templates, the one for tools. */
function templateOf({ chat_template: templates }: TokenizerConfig): string | undefined {
  if (typeof templates === "string") return templates;
  const named = (wanted: string) => templates?.find(({ name }) => name === wanted)?.template;
  return named("tool_use") ?? named("default");
}
