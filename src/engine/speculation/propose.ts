import { CONTROL_LEAD, controlBytes } from "../../constrainer/control-bytes.ts";
import type { Markup } from "../../constrainer/markup.ts";
import { utf8 } from "../../constrainer/state.ts";
import type { DraftProposal, Model } from "../../models/model.ts";
import { follow, type Move, unseenMoves } from "../decode/moves.ts";
import type { ScriptCursor } from "../script/script-cursor.ts";
import { bytesOf, textOf, tokenizeBytes } from "../tokenize.ts";
import type { PromptLookup } from "./prompt-lookup.ts";
import { restOfQuotation } from "./quotation.ts";

/** About a dozen tokens and what they force. Few drafts are right for longer. */
const MAX_BYTES = 96;
const LEAST_CHANCE = 0.05;
const FORCED_CHANCE = 0.99;

/** Each proposal scans the JSON so far. Past this length that costs more than it saves. */
const MAX_JSON_LENGTH = 4096;

/** Proposed bytes, up to the cursor's offset `end`. */
interface ProposedSpan {
  readonly end: number;
  readonly chance: number;
}

interface Guess {
  readonly token: number;
  readonly chance: number;
}

/** How a reply is likely to begin. */
export interface CallForecast {
  readonly open: Markup;
  /** The likeliest first. */
  readonly names: () => readonly string[];
  readonly callChance: number;
  /** That a call has the first of the names. */
  readonly nameChance: number;
}

interface ProposedText {
  readonly bytes: Uint8Array;
  readonly spans: readonly ProposedSpan[];
}

/**
 * Draft tokens for speculative decoding: what the decode loop would write if the lookup were right, split
 * wherever it would need logits. They only decide what the model evaluates ahead, never what is written.
 */
export function* proposeDrafts(
  model: Model,
  start: ScriptCursor,
  written: readonly number[],
  lookup: PromptLookup,
  forecast?: CallForecast,
): Generator<DraftProposal> {
  const bytes = written.slice(-MAX_JSON_LENGTH);
  let cursor = start;
  let chance = 1;
  let guesses: Iterator<Guess> | undefined;
  while (cursor.offset - start.offset < MAX_BYTES) {
    // A forced token that the model must be asked about is nearly always the one that it wants.
    const [due] = cursor.forced();
    guesses =
      due === undefined ? (guesses ?? guessesFrom(model, cursor, bytes, lookup, forecast)) : undefined;
    const guess: Guess | undefined = guesses ? guesses.next().value : { token: due, chance: FORCED_CHANCE };
    let next = guess && cursor.after(guess.token);
    if (!guess || !next) return;
    const run = [guess.token];
    for (let moves = jumpFrom(next); moves.length > 0; moves = jumpFrom(next)) {
      run.push(...moves.map(({ token }) => token));
      next = moves[moves.length - 1].cursor;
    }
    chance *= guess.chance;
    if (next.finished || chance < LEAST_CHANCE) return;
    yield { tokens: run, chance };
    if (run.length > 1) guesses = undefined;
    bytes.push(...run.flatMap((token) => [...bytesOf(model, token)]));
    cursor = next;
  }
}

function jumpFrom(cursor: ScriptCursor): readonly Move<ScriptCursor>[] {
  return unseenMoves(cursor, follow(cursor, cursor.forced()));
}

/** The tokens of a proposed text. A span's chance applies at its first token. */
function* guessesFrom(
  model: Model,
  start: ScriptCursor,
  written: readonly number[],
  lookup: PromptLookup,
  forecast: CallForecast | undefined,
): Generator<Guess> {
  const { bytes, spans } =
    (forecast && proposeCall(start, written, forecast)) ??
    proposeQuotation(start) ??
    proposeText(start, written, lookup);
  let offset = start.offset;
  for (const token of tokenizeBytes(model, bytes) ?? []) {
    const end = offset + bytesOf(model, token).length;
    const begun = spans.filter((_, index) => {
      const from = spans[index - 1]?.end ?? start.offset;
      return from >= offset && from < end;
    });
    yield { token, chance: begun.reduce((product, span) => product * span.chance, 1) };
    offset = end;
  }
}

/** The opening of the first call, or else the rest of its name. */
function proposeCall(
  start: ScriptCursor,
  written: readonly number[],
  forecast: CallForecast,
): ProposedText | undefined {
  if (start.hasBegunDocument || start.inDocument) return undefined;
  const open = forecast.open.flatMap((piece) => [
    ...(typeof piece === "number" ? controlBytes(piece) : utf8(String(piece))),
  ]);
  const begins = (bytes: readonly number[]): boolean =>
    written.length < bytes.length && written.every((byte, index) => byte === bytes[index]);
  const rest = (bytes: readonly number[], chance: number): ProposedText => ({
    bytes: Uint8Array.from(bytes.slice(written.length)),
    spans: [{ end: start.offset + bytes.length - written.length, chance }],
  });
  if (begins(open)) return rest(open, written.length === 0 ? forecast.callChance : 1);
  if (!open.every((byte, index) => byte === written[index])) return undefined;
  const calls = forecast
    .names()
    .map((name) => [...open, ...utf8(name)])
    .filter(begins);
  return calls.length === 0 ? undefined : rest(calls[0], calls.length === 1 ? 1 : forecast.nameChance);
}

function proposeQuotation(start: ScriptCursor): ProposedText | undefined {
  const pieces = restOfQuotation(start, MAX_BYTES);
  let end = start.offset;
  const spans = pieces.map(([text, chance]) => {
    end += utf8(text).length;
    return { end, chance };
  });
  return spans.length === 0 ? undefined : { bytes: utf8(pieces.map(([text]) => text).join("")), spans };
}

/** Follows the first continuation that the schema allows, again and again. */
function proposeText(start: ScriptCursor, written: readonly number[], lookup: PromptLookup): ProposedText {
  // The JSON may begin only after markup that was held back, as the space in `"arguments": {`.
  const forced = start.inDocument ? new Uint8Array() : start.forcedBytes();
  let cursor = forced.includes(CONTROL_LEAD) ? undefined : start.advance(forced);
  const guessed = { text: textOf(forced), spans: [] as ProposedSpan[] };
  const span = cursor?.settled().at(-1);
  const document = span?.part.kind === "bytes" ? span.part.document : undefined;
  const habits = document?.syntax ? undefined : document?.habits;
  if (!span || !habits || start.offset - span.start > MAX_JSON_LENGTH)
    return { bytes: new Uint8Array(), spans: [] };

  let json = textOf([...written, ...forced].slice(Math.max(0, written.length - start.offset + span.start)));
  while (cursor?.inDocument && cursor.offset - start.offset < MAX_BYTES) {
    const from: ScriptCursor = cursor;
    cursor = undefined;
    for (const [text, chance] of lookup.after(json, habits)) {
      cursor = text === "" ? undefined : from.advance(utf8(text));
      if (!cursor) continue;
      guessed.text += text;
      json += text;
      guessed.spans.push({ end: cursor.offset, chance });
      break;
    }
  }
  // The token that closes a document reaches into the markup after it.
  const closing = cursor && !cursor.finished ? cursor.forcedBytes() : [];
  return { bytes: Uint8Array.from([...utf8(guessed.text), ...closing]), spans: guessed.spans };
}
