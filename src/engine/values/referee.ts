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
import { isBabble, isPlain } from "./plainness.ts";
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
import { binaryOf, bytesIn, type Container, type Literal, readScalar, type Scalar } from "./scalar.ts";

type Run = Decoding<ScriptCursor>;
type ScriptRuling = Ruling<ScriptCursor>;

export class ValueReferee implements Referee<ScriptCursor> {
  private settled = 0;
  /** The start of the latest value whose verdict is final. */
  private judged: number | undefined;

  constructor(
    private readonly model: Model,
    private readonly mentions: Mentions,
  ) {}

  readonly isJudged = ({ value }: ScriptCursor): boolean =>
    value !== undefined && value.start === this.judged && value.isOpen;

  /** The offset up to which no ruling will change the bytes. It never falls. */
  settle({ cursor: { value, offset, finished }, values }: Run): number {
    if (value && value.start !== values.at(-1)?.start) values.push(value);
    const open = finished ? undefined : value?.changeableFrom;
    this.settled = Math.max(this.settled, value && open !== undefined ? value.start + open : offset);
    return this.settled;
  }

  async review(run: Run, refusal: Refusal<ScriptCursor>): Promise<ScriptRuling> {
    const dispute = disputeOver(this.model, run, refusal);
    const { value } = dispute.at;
    if (!value) return {};
    if (this.isJudged(dispute.at)) return { isAboutValue: true };

    const ruling = value.isOpen ? await this.reviewValue(dispute, value) : {};
    return ruling.isAboutValue || ruling.revision
      ? ruling
      : { ...ruling, ...(await this.reviewList(dispute, value)) };
  }

  private async reviewValue(dispute: Dispute, value: BegunValue): Promise<ScriptRuling> {
    const opensContainer = value.isEmpty && /^\s*[[{(]/.test(dispute.refused);
    const mended = escapeInText(dispute, value) ?? (opensContainer ? openList(dispute, value) : undefined);
    if (mended) return mended;
    const wish = await this.probe(dispute, value, (more, isOver) =>
      opensContainer ? value.readAsContainer(more, isOver) : value.read(more, isOver),
    );
    if (!wish || (opensContainer && !wish.scalar.isWhole)) {
      return value.slot.depth === 0
        ? this.startAgain(dispute, value)
        : this.note(dispute, value, wish, "babble");
    }
    const { container } = wish.scalar;
    const isWrapper = container?.size === 1 && !value.takes("arrays", "objects");
    return container && !isWrapper
      ? this.judgeContainer(dispute, value, wish, container)
      : this.judgeScalar(dispute, value, wish);
  }

  private judgeScalar(dispute: Dispute, value: BegunValue, wish: Wish): ScriptRuling {
    const { scalar, factors } = wish;
    const { slot, written, start } = value;
    const write = (literals: readonly Literal[], confidence: readonly number[]): ScriptRuling | undefined =>
      this.write(dispute, value, wish, literals, confidence);
    const note = (kind: Disagreement["kind"], meanings?: readonly string[]): ScriptRuling =>
      this.note(dispute, value, wish, kind, {
        meant: meantBy(value, scalar),
        ...(meanings && { meanings }),
      });

    // Only what follows the value is refused. A number must end here, or the next best token could extend it.
    if (isWrittenWhole(dispute, value, scalar)) {
      return { endsNumber: scalar.kind === "bare" && scalar.length === written.length };
    }
    const isAbsent = scalar.isWhole && constantMeant(scalar.text) === "null";
    // A container in quotes, or a scalar for an object. The model writes it again after the opening bracket.
    const wantsBracket =
      /^[[{]/.test(scalar.text) || !value.takes("strings", "numbers", "constants", "arrays");
    if (written === "" && value.takes("arrays", "objects") && wantsBracket && !isAbsent) return {};

    // After `1,` in a list, `080` may be the rest of 1,080.
    const before = binaryOf(dispute.run.bytes.slice(Math.max(0, start - 2), start));
    const mayBeThousands = slot.isItem && /^\d,0\d\d/.test(before + scalar.text);
    const respelt = write(mayBeThousands ? [] : respellings(value, scalar, this.mentions), factors);
    const mended = respelt ?? openList(dispute, value);
    if (mended) return mended;
    if (written === "" && isProse(value, scalar)) return this.startAgain(dispute, value);

    const zoned = write(withZone(scalar), factors);
    if (zoned) return { ...note("reworded"), ...zoned };
    if (isAbsent) return note("absent");
    const closest = closestValues(value, scalar);
    if (isPlain(wish, value, this.mentions)) {
      return { ...note("forbidden", rivalMeanings(value, scalar)), ...write(closest, [0]) };
    }
    // Text that is too long is cut. In any other place the model chooses, since it knows what comes closest.
    const shortened = closest.filter((each) => typeof each === "string" && scalar.text.startsWith(each));
    return {
      ...note(isBabble(wish) ? "babble" : "reworded"),
      ...(value.takesFreeText && write(shortened, [0])),
    };
  }

  private judgeContainer(
    dispute: Dispute,
    value: BegunValue,
    wish: Wish,
    { json, value: meant }: Container,
  ): ScriptRuling {
    // A tuple is a list, and a list of one object is that object.
    const [only] = Array.isArray(meant) && meant.length === 1 ? [json.slice(1, -1).trim()] : [];
    const literals = [json, only].flatMap((each) => (each === undefined ? [] : { json: each }));
    const mended = this.write(dispute, value, wish, literals, wish.factors);
    if (mended) return mended;
    if (!isPlain(wish, value, this.mentions)) return this.note(dispute, value, wish, "reworded", { meant });
    const closest = this.write(dispute, value, wish, closestValues(value, wish.scalar), [0]);
    return { ...this.note(dispute, value, wish, "forbidden", { meant }), ...closest };
  }

  /** The model tries again after the mark that opens the value. A number or a constant has none, so the mask picks. */
  private startAgain(dispute: Dispute, value: BegunValue): ScriptRuling {
    return value.takes("strings", "arrays", "objects") ? {} : this.note(dispute, value, undefined, "babble");
  }

  private note(
    { run }: Dispute,
    { path, start, written }: BegunValue,
    wish: Wish | undefined,
    kind: Disagreement["kind"],
    details?: Partial<Disagreement>,
  ): ScriptRuling {
    // A verdict before the value's first byte does not say how the model goes on after that byte.
    if (written !== "" || kind === "forbidden") this.judged = start;
    return record(run, { path, offset: start, weakestStep: weakestOf(wish), kind, ...details });
  }

  private write(
    dispute: Dispute,
    value: BegunValue,
    wish: Wish,
    literals: readonly Literal[],
    factors: readonly number[],
  ): ScriptRuling | undefined {
    if (!wish.scalar.isWhole) return undefined;
    return substitute(dispute, { value, wish, literals, factors, settled: this.settled });
  }

  /** A list that the model wants to go on with although it is full, or to end although it is too short. */
  private async reviewList(dispute: Dispute, value: BegunValue): Promise<ScriptRuling> {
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
    const wish = await this.probe(dispute, undefined, (more, isOver) => {
      const item = more.replace(/^,\s*(?:\[\s*|\{\s*(?:[^:]*:\s*|[^:]*$))*/, "");
      return readScalar(value, item, isOver);
    });
    if (!wish || (wish.scalar.isWhole && wish.scalar.text === "")) return {};
    return note({
      kind: isPlain(wish, value, this.mentions) ? "forbidden" : "babble",
      weakestStep: weakestOf(wish),
      extraItem: depth === value.slot.depth ? "scalar" : "container",
      meant: meantBy(value, wish.scalar),
    });
  }

  private probe(
    dispute: Dispute,
    value: BegunValue | undefined,
    read: ProbeJob["read"],
  ): Promise<Wish | undefined> {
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
}

/** Words without quotes may begin a sentence, or a string whose quote the model has yet to open. */
function isProse(value: BegunValue, { kind, text }: Scalar): boolean {
  if (value.slot.depth === 0 && text === "") return true;
  const isNumber = value.takes("numbers")
    ? /^[^\p{L}]*\d/u.test(text)
    : value.slot.depth > 0 && numbersMeant(text).length > 0;
  return kind === "bare" && !isNumber && constantMeant(text) === undefined;
}

/** A later verdict on a value replaces an earlier one, but a model that had no value has only made one up since. */
function record({ disagreements }: Run, found: Disagreement): ScriptRuling {
  const earlier = disagreements.at(-1)?.offset === found.offset ? disagreements.pop() : undefined;
  disagreements.push(earlier?.kind === "absent" && found.kind !== "forbidden" ? earlier : found);
  return { isAboutValue: true };
}

function weakestOf(wish: Wish | undefined): number {
  return wish ? wish.factors.reduce((least, each) => Math.min(least, each), 1) : 0;
}

function meantBy(value: BegunValue, scalar: Scalar): JsonValue {
  const { kind, text } = scalar;
  const [number] = rivalMeanings(value, scalar).length > 0 ? [] : numbersMeant(text);
  return number !== undefined && (kind === "bare" || value.takes("numbers")) ? parseExactJson(number) : text;
}
