import type { CurrentStage, StageShape } from "../engine/request-decoder.ts";
import type { Span } from "../engine/script/script-cursor.ts";
import { argumentsPattern } from "./arguments-pattern.ts";
import { END, spell, spellMarkup, toUnits, unitsOf } from "./byte-tokens.ts";
import { followPattern, type Pattern } from "./pattern.ts";
import type { WholeReply } from "./scripted-reply.ts";

/** Enough for the first token of an ending. */
const ENDING_BYTES = 1024;

interface Rest {
  readonly pattern: Pattern;
  readonly start: number;
}

/** Spelling a long reply again for every token would take most of the time. */
const rests = new WeakMap<CurrentStage, Rest & { readonly place: string }>();

/**
 * The tokens that lead a stage towards the scripted reply, best first. It follows the model's own tokens, since the
 * result may spell a value in another way.
 */
export function followStage(reply: WholeReply, stage: CurrentStage, tokens: readonly number[]): string {
  const { shape, progress } = stage;
  const begun = (progress?.cursor.settled() ?? []).filter(isArguments);
  const isText = stage.name === "reply" && !shape.mustCall && !reply.calls?.length;
  if (isText && reply.text && begun.length > 0) {
    return followSpeltCall(spell(reply.text), toUnits(tokens.slice(stage.prompt.length)));
  }
  const place = `${begun.length} ${begun.at(-1)?.isComplete}`;
  if (rests.get(stage)?.place !== place) {
    const { pattern, start } = restOf(reply, stage, begun);
    const firstToken =
      progress && start > 0
        ? progress.tokens.length - unitsOf(progress.bytes.slice(start)).length
        : stage.prompt.length;
    rests.set(stage, { pattern, start: firstToken, place });
  }
  const { pattern, start } = rests.get(stage) as Rest;
  const wanted = followPattern(pattern, toUnits(tokens.slice(start)));
  if (wanted !== "" || !shape.format.arguments || !progress?.cursor.inDocument) return wanted;
  // A raw string takes any text, so after an overruled token only its own ending gets out of it.
  const [ending] = progress.cursor.endings(ENDING_BYTES);
  return unitsOf(ending?.pieces.find((piece) => piece.length > 0) ?? []).slice(0, 1);
}

/**
 * What is to be written from the offset `start` on. It lies at the latest arguments that the engine has
 * recognized, so a token that the mask overruled spoils no later part.
 */
function restOf(reply: WholeReply, { name, shape }: CurrentStage, begun: readonly Span[]): Rest {
  const { format } = shape;
  const { reasoning = "", calls = [] } = reply;
  const afterArguments = (index: number, called: string | undefined): Pattern => [
    spellMarkup(format.close(index, called), index),
    name === "reply" && index + 1 < calls.length ? laterCall(index + 1) : [spellMarkup(format.end), END],
  ];
  const laterCall = (index: number): Pattern => {
    const called = calls[index].name;
    const heading = [...format.separator(index), called, ...format.beforeArguments(index, called)];
    return [spellMarkup(heading, index), fromArguments(index, called)];
  };
  const fromArguments = (index: number, called: string | undefined): Pattern => [
    argumentsPattern(calls[index]?.arguments ?? {}, format.arguments),
    afterArguments(index, called),
  ];

  if (name === "reasoning")
    return { pattern: [spell(reasoning), spellMarkup(format.thinkClose), END], start: 0 };
  if (name === "name") return { pattern: [spell(calls[0]?.name ?? ""), END], start: 0 };

  const last = begun.at(-1);
  if (last) {
    const [index, called] = [begun.length - 1, last.part.kind === "bytes" ? last.part.name : undefined];
    return last.isComplete
      ? { pattern: afterArguments(index, called), start: last.end }
      : { pattern: fromArguments(index, called), start: last.start };
  }
  const first = fromArguments(0, calls[0]?.name);
  return { pattern: name === "arguments" ? first : [opening(reply, shape), first], start: 0 };
}

/** Text that the engine has taken for a call. Inside arguments, the mask decides the whitespace. */
function followSpeltCall(text: string, written: string): string {
  const solidFrom = (start: number): number => start + text.slice(start).search(/[^ \t\r\n]|$/);
  let at = 0;
  for (const unit of written) {
    if (text[at] === unit) at++;
    else if (text[solidFrom(at)] === unit) at = solidFrom(at) + 1;
    else if (unit !== " ") return "";
  }
  return text.charAt(at) + text.charAt(solidFrom(at));
}

/** Once the engine has taken the start of a text for reasoning, the text is in two parts. */
export function splitReasoning(reply: WholeReply, { format }: StageShape): WholeReply {
  const [open, close] = [format.thinkOpen, format.thinkClose].map((markup) => spellMarkup(markup).trim());
  const text = reply.text?.trimStart() ?? "";
  const end = text.indexOf(close);
  if (open === "" || !text.startsWith(open) || end < 0) return reply;
  const reasoning = text.slice(open.length, end).trim();
  return { ...reply, reasoning, text: text.slice(end + close.length).trimStart() };
}

function isArguments({ part }: Span): boolean {
  return part.kind === "bytes" && part.role === "arguments";
}

/** A reply up to its first call's arguments, or all of a reply without calls. */
function opening({ text = "", calls = [], output }: WholeReply, shape: StageShape): Pattern {
  const { format, prefix = "", mustCall, isAnswerOpen } = shape;
  // The script may repeat the prefix or continue it.
  const words = mustCall ? "" : spell(text.startsWith(prefix) ? text.slice(prefix.length) : text);
  if (calls.length === 0 || shape.functions?.size === 0) {
    const answer = output === undefined ? words : { json: output };
    return [isAnswerOpen ? "" : spellMarkup(format.answerOpen), answer, spellMarkup(format.answerClose), END];
  }
  const [{ name }] = calls;
  const preamble = format.preambleOpen.length > 0 ? format.preambleOpen : format.answerOpen;
  const hasText = words !== "" && shape.output === undefined;
  const { open, beforeArguments } = ((hasText || prefix !== "") && format.afterText?.[0]) || format;
  return [
    hasText ? [isAnswerOpen ? "" : spellMarkup(preamble), words] : "",
    spellMarkup([...open(0), name, ...beforeArguments(0, name)]),
  ];
}
