// A mask alone bends values: under a maximum of 500 it ends 1200 after 120. So where the mask refuses the model's
// favourite inside a value, the model first finishes that value with no mask, and the referee judges what it meant.
// The model keeps its own tokens in its context, and only the result gets another spelling.

import { parseExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import type { Model } from "../../models/model.ts";
import { stepProbabilities } from "../decode/confidence.ts";
import type { Decoding, Disagreement } from "../decode/decoding.ts";
import type { Referee, Refusal, Ruling } from "../decode/referee.ts";
import type { ScriptCursor } from "../script/script-cursor.ts";
import type { BegunValue } from "./begun-value.ts";
import type { Mentions } from "./mentions.ts";
import { numbersMeant } from "./numbers.ts";
import { type ProbeJob, probe, type Wish } from "./probe.ts";
import { closestValues, constantMeant, respellings, rivalMeanings, withZone } from "./respell.ts";
import {
  type Dispute,
  disputeOver,
  escapeInText,
  isWrittenWhole,
  openList,
  substitute,
} from "./revisions.ts";
import { binaryOf, bytesIn, type Literal, readScalar, type Scalar } from "./scalar.ts";
import { readWrapped } from "./wrapped-scalar.ts";

/** How sure a model must be of a value to have plainly meant it. The conversation vouches for a value that it holds. */
const SURE = { alone: 0.5, mentioned: 0.2, eachToken: 0.9 };

const SHORTEST_COPY = 4;

type Run = Decoding<ScriptCursor>;
type ScriptRuling = Ruling<ScriptCursor>;

export class ValueReferee implements Referee<ScriptCursor> {
  #settled = 0;
  /** The start of the latest value whose verdict is final. */
  #judged: number | undefined;

  constructor(
    private readonly model: Model,
    private readonly mentions: Mentions,
  ) {}

  readonly isJudged = ({ value }: ScriptCursor): boolean =>
    value !== undefined && value.start === this.#judged && value.isOpen;

  /** The offset up to which no ruling will change the bytes. It never falls. */
  settle({ cursor: { value, offset, finished }, values }: Run): number {
    if (value && value.start !== values.at(-1)?.start) values.push(value);
    const open = finished ? undefined : value?.changeableFrom;
    this.#settled = Math.max(this.#settled, value && open !== undefined ? value.start + open : offset);
    return this.#settled;
  }

  async review(run: Run, refusal: Refusal<ScriptCursor>): Promise<ScriptRuling> {
    const dispute = disputeOver(this.model, run, refusal);
    const { value } = dispute.at;
    if (!value) return {};
    if (this.isJudged(dispute.at)) return { isAboutValue: true };

    const ruling = value.isOpen ? await this.#reviewValue(dispute, value) : {};
    return ruling.isAboutValue || ruling.revision
      ? ruling
      : { ...ruling, ...(await this.#reviewList(dispute, value)) };
  }

  async #reviewValue(dispute: Dispute, value: BegunValue): Promise<ScriptRuling> {
    const { slot, written } = value;
    const escaped = escapeInText(dispute, value);
    if (escaped) return escaped;
    const takesContainer = slot.shapes("arrays").length + slot.shapes("objects").length > 0;
    const isWrapped = written === "" && !takesContainer && /^\s*[[{]/.test(dispute.refused);
    const wish = await this.#probe(
      dispute,
      value,
      isWrapped ? readWrapped : (more, isOver) => value.read(more, isOver),
    );
    const scalar = wish?.scalar;
    const note = (kind: Disagreement["kind"], details?: Partial<Disagreement>): ScriptRuling => {
      const found = { path: slot.path, offset: value.start, weakestStep: weakestOf(wish) };
      // A verdict before the value's first byte does not say how the model goes on after that byte.
      if (written !== "" || kind === "forbidden") this.#judged = value.start;
      return record(dispute.run, { ...found, kind, ...details });
    };
    const write = (literals: readonly Literal[], factors: readonly number[]): ScriptRuling | undefined =>
      wish?.scalar.isWhole
        ? substitute(dispute, { value, wish, literals, factors, settled: this.#settled })
        : undefined;

    // No mark opens a number or a constant, so the mask would pick one that the model had not come to yet.
    const startAgain = (): ScriptRuling =>
      takesContainer || slot.shapes("strings").length > 0 ? {} : note("babble");

    if (!wish || !scalar || (isWrapped && !scalar.isWhole)) {
      return openList(dispute, value) ?? (slot.depth === 0 ? startAgain() : note("babble"));
    }
    // A list or an object in quotes. The model writes it again without them.
    if (written === "" && takesContainer && /^[[{]/.test(scalar.text)) return {};
    // Only what follows the value is refused. A number must end here, or the next best token could extend it.
    if (isWrittenWhole(dispute, value, scalar))
      return { endsNumber: scalar.kind === "bare" && scalar.length === written.length };

    // After `1,` in a list, `080` may be the rest of 1,080.
    const before = binaryOf(dispute.run.bytes.slice(Math.max(0, value.start - 2), value.start));
    const mayBeThousands = slot.isItem && /^\d,0\d\d/.test(before + scalar.text);
    const mended = mayBeThousands
      ? undefined
      : write(respellings(value, scalar, this.mentions), wish.factors);
    if (mended) return mended;
    if (written === "") {
      const list = openList(dispute, value);
      if (list) return list;
      // Prose or a quote that has not been opened yet. The model tries again after the value's first token.
      const isNumber = /^[^\p{L}]*\d/u.test(scalar.text) && slot.shapes("numbers").length > 0;
      const isProse = scalar.kind === "bare" && !isNumber && !constantMeant(scalar.text);
      if (isProse || (slot.depth === 0 && scalar.text === "")) return startAgain();
    }

    const zoned = write(withZone(scalar), wish.factors);
    if (zoned) return { ...note("reworded", { meant: scalar.text }), ...zoned };
    if (scalar.isWhole && constantMeant(scalar.text) === "null") return note("absent");
    const meant = meantBy(value, scalar);
    if (!this.#isPlain(wish, value)) {
      const hasWording = isSure(wish.factors, SURE.mentioned) || scalar.isWhole;
      const shortened = closestValues(value, scalar).filter(
        (each) => typeof each === "string" && scalar.text.startsWith(each),
      );
      // Text that is too long is cut. In any other place the model chooses, since it knows what comes closest.
      return {
        ...note(hasWording ? "reworded" : "babble", { meant }),
        ...(value.takesFreeText && write(shortened, [0])),
      };
    }
    const meanings = rivalMeanings(value, scalar);
    return { ...note("forbidden", { meant, meanings }), ...write(closestValues(value, scalar), [0]) };
  }

  /** A list that the model wants to go on with although it is full, or to end although it is too short. */
  async #reviewList(dispute: Dispute, value: BegunValue): Promise<ScriptRuling> {
    const { at, refused } = dispute;
    const [wanted] = refused;
    const other = wanted === "," ? "]" : wanted === "]" ? "," : undefined;
    const scalar = value.read(refused, true);
    if (!other || Number(scalar?.length) > value.written.length || !at.advance(bytesIn(other))) return {};
    const marks = value.written.slice(scalar?.length);
    const depth = value.slot.depth + marks.split(/[[{]/).length - marks.split(/[\]}]/).length;
    const path = value.slot.path.slice(0, depth - 1);
    const note = (details: Omit<Disagreement, "path" | "offset">): ScriptRuling =>
      record(dispute.run, { path, offset: at.offset, ...details });
    if (wanted === "]") {
      const isList = /^\d+$/.test(value.slot.path[depth - 1] ?? "");
      return isList ? note({ kind: "absent", weakestStep: dispute.picks[0].probability }) : {};
    }

    // The first scalar of the next item tells whether the model meant one.
    const wish = await this.#probe(dispute, undefined, (more, isOver) => {
      const item = more.replace(/^,\s*(?:\[\s*|\{\s*(?:[^:]*:\s*|[^:]*$))*/, "");
      return readScalar(value, item, isOver);
    });
    if (!wish || (wish.scalar.isWhole && wish.scalar.text === "")) return {};
    const kind = this.#isPlain(wish, value) ? "forbidden" : "babble";
    return note({
      kind,
      meant: meantBy(value, wish.scalar),
      weakestStep: weakestOf(wish),
      isExtraItem: true,
    });
  }

  #probe(dispute: Dispute, value: BegunValue | undefined, read: ProbeJob["read"]): Promise<Wish | undefined> {
    const { model, mentions } = this;
    const { run, picks, predict, allowed } = dispute;
    const steps = value ? stepProbabilities(model, run, { start: value.start, end: run.cursor.offset }) : [];
    return probe({
      ...{ model, mentions, picks, predict },
      context: run.tokens,
      factors: steps,
      // Another pick than the refused one may not begin as that does, and is then another value.
      read: (more, isOver) =>
        more.startsWith(allowed) ? read(more.slice(allowed.length), isOver) : undefined,
    });
  }

  #isPlain({ scalar, tokens, factors, begun }: Wish, value: BegunValue): boolean {
    const { text, isWhole, holdsDelimiter } = scalar;
    // A small model may garble the rest of a name that it was copying where the mask stopped it.
    const copied = (text.startsWith(begun.text) ? begun.text : text).trimEnd();
    const isLongEnough = tokens.length > 0 && copied.length > Math.max(SHORTEST_COPY, text.length / 2);
    if (isLongEnough && isSure(begun.factors, SURE.alone) && this.mentions.has(copied, true)) return true;
    const isMentioned = this.mentions.has(text);
    if (!isSure(factors, isMentioned ? SURE.mentioned : SURE.alone)) return false;
    // Dates, times and codes are numbers in all but their type.
    const isCode = /\d/.test(text) && !value.takesFreeText && !value.takesQuotation;
    return holdsDelimiter === true || (isWhole && (isMentioned || isCode || numbersMeant(text).length > 0));
  }
}

/** A later verdict on a value replaces an earlier one. */
function record({ disagreements }: Run, found: Disagreement): ScriptRuling {
  if (disagreements.at(-1)?.offset === found.offset) disagreements.pop();
  disagreements.push(found);
  return { isAboutValue: true };
}

/** A long value is unlikely as a whole, however sure the model is of each token. */
function isSure(factors: readonly number[], least: number): boolean {
  return (
    factors.reduce((product, each) => product * each, 1) >= least ||
    factors.every((each) => each >= SURE.eachToken)
  );
}

function weakestOf(wish: Wish | undefined): number {
  return wish ? wish.factors.reduce((least, each) => Math.min(least, each), 1) : 0;
}

function meantBy({ slot }: BegunValue, { kind, text }: Scalar): JsonValue {
  const numbers = numbersMeant(text);
  const isNumber = numbers.length === 1 && (kind === "bare" || slot.shapes("numbers").length > 0);
  return isNumber ? parseExactJson(numbers[0]) : text;
}
