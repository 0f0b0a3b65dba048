import { isMultiple, negate, parseDecimal, SAFE_DIGITS, toDecimal } from "../shapes/decimal.ts";
import { hasNumber, type NumberShape, ONE, rangesWithout } from "../shapes/number-shape.ts";
import { Magnitudes } from "./number-search.ts";

/** The most digits before the exponent. The limit keeps a model from writing digits for ever. */
const MAX_DIGITS = 40;
/** Enough for any 64-bit integer. */
const MAX_MULTIPLE_DIGITS = 20;
export const MAX_EXPONENT_DIGITS = 3;

const MAX_REMEMBERED = 3;

const DIGITS = [..."0123456789"];
const PARTS = /^(-?)(\d*)(\.?)(\d*)(?:([eE])([+-]?)(\d*))?$/;

/** Decides which prefixes of a JSON number can still become a member of a shape, and completes them. */
export class NumberSpeller {
  /** The shortest member's text, or undefined where the shape has none that can be written. */
  readonly example: string | undefined;
  /** Digits allowed in a number that is only digits, and in one with a fraction or an exponent. */
  private readonly bareDigits: number;
  private decoratedDigits: number;
  /** Whether to allow a mantissa that is out of range as it stands, but that an exponent could bring in. */
  private isScientific: boolean;
  private readonly isStepTrivial: boolean;
  /** The results of `canComplete`, for the short prefixes that every mask asks about. */
  private completable: Map<string, boolean> | undefined;

  /**
   * @param isPlain Avoids exponents, and fractions on integers, unless the shape has no other member. A model
   * that wants an out-of-range 5 is then not led into `5e-1`.
   */
  constructor(
    readonly shape: NumberShape,
    private readonly isPlain: boolean,
    private readonly positive = Magnitudes.of(shape, false),
    private readonly negative = Magnitudes.of(shape, true),
  ) {
    const { step, notSteps, ranges, isBare } = shape;
    const isWhole = step !== undefined && isMultiple(step, ONE);
    // Divisibility must still hold once the text has become a double.
    const isFragile = notSteps.length > 0 || (step !== undefined && !isWhole);
    const decoratedDigits = isBare ? 0 : isFragile || isWhole ? SAFE_DIGITS : MAX_DIGITS;
    const needsNoFraction = isWhole || ranges.every(({ low, high }) => low === high && isMultiple(low, ONE));

    this.isStepTrivial = notSteps.length === 0 && (step === undefined || step.approximate === 1);
    this.bareDigits = isFragile ? SAFE_DIGITS : this.isStepTrivial ? MAX_DIGITS : MAX_MULTIPLE_DIGITS;
    this.decoratedDigits = isPlain && needsNoFraction ? 0 : decoratedDigits;
    this.isScientific = !isPlain;
    this.example = this.complete("");
    if (this.example === undefined && isPlain) {
      this.decoratedDigits = decoratedDigits;
      this.isScientific = true;
      this.example = this.complete("");
    }
  }

  /** The speller for the same numbers but one. */
  without(value: number | bigint): NumberSpeller {
    const { shape, isPlain, positive, negative } = this;
    const excluded = toDecimal(value);
    const narrower = { ...shape, ranges: rangesWithout(shape.ranges, excluded, shape.step) };
    return value < 0
      ? new NumberSpeller(narrower, isPlain, positive, negative.without(negate(excluded)))
      : new NumberSpeller(narrower, isPlain, positive.without(excluded), negative);
  }

  /** Whether the prefix can still become a member. */
  canComplete(text: string): boolean {
    let result = this.completable?.get(text);
    if (result !== undefined) return result;
    result =
      text === "-"
        ? DIGITS.some((digit) => this.canComplete(text + digit))
        : this.complete(text) !== undefined;
    if (text.length <= MAX_REMEMBERED) this.completable = (this.completable ?? new Map()).set(text, result);
    return result;
  }

  /**
   * A fast path in doubles: whether a prefix without an exponent, whose value is `magnitude`, can still
   * become a member. Undefined where `complete` has to decide.
   */
  canContinue(
    isNegative: boolean,
    magnitude: number,
    digits: number,
    hasPoint: boolean,
  ): boolean | undefined {
    if (digits >= SAFE_DIGITS) return undefined;
    if (hasPoint && this.decoratedDigits === 0) return false;
    const side = isNegative ? this.negative : this.positive;
    if (magnitude > side.largest && (magnitude >= 10 || !this.isScientific)) return false;
    const isOnStep = this.isStepTrivial && (this.shape.step === undefined || Number.isInteger(magnitude));
    return isOnStep && side.overlaps(magnitude, magnitude) ? true : undefined;
  }

  /** Whether every number of at most so many digits between the two magnitudes is sure to be a member. */
  hasAll(isNegative: boolean, low: number, high: number, digits: number, hasPoint: boolean): boolean {
    if (digits >= SAFE_DIGITS || !this.isStepTrivial) return false;
    if (hasPoint && (this.shape.step !== undefined || this.decoratedDigits === 0)) return false;
    return (isNegative ? this.negative : this.positive).covers(low, high);
  }

  /** Whether the text, a whole JSON number, is a member. */
  has(text: string): boolean {
    const [, , whole, point, fraction, e] = PARTS.exec(text) as RegExpExecArray;
    if (whole.length + fraction.length > (point || e ? this.decoratedDigits : this.bareDigits)) return false;
    const value = parseDecimal(text);
    return (value.approximate !== 0 || value.units === 0n) && hasNumber(this.shape, value);
  }

  /** A short suffix that turns the prefix `text` into a member, or undefined if there is none. */
  complete(text: string): string | undefined {
    const [, sign, whole, point, fraction, e, exponentSign, exponent] = PARTS.exec(text) as RegExpExecArray;
    const side = sign ? this.negative : this.positive;
    if (whole === "") return this.shortestAfter(text, sign ? DIGITS : [...DIGITS, "-"]);
    if (e && exponent) return this.completeExponent(text, side, MAX_EXPONENT_DIGITS - exponent.length);
    if (e) return this.startExponent(text, side, exponentSign);

    const digits = BigInt(whole + fraction);
    const room = this.decoratedDigits - whole.length - fraction.length;
    const fewest = point && !fraction ? 1 : 0;
    const plain = point
      ? side.extend(digits, -fraction.length, fewest, room)
      : this.completeWhole(whole, side);
    if (plain !== undefined || !this.isScientific || whole.length > 1 || whole === "0") return plain;
    for (const power of exponentsFor(1, side)) {
      const rest = side.extend(digits, power - fraction.length, fewest, room);
      if (rest !== undefined) return `${rest && !point ? "." : ""}${rest}e${power}`;
    }
    return undefined;
  }

  private shortestAfter(text: string, characters: readonly string[]): string | undefined {
    let shortest: string | undefined;
    for (const character of characters) {
      const rest = this.complete(text + character);
      if (rest === "") return character;
      if (rest !== undefined && rest.length + 1 < (shortest?.length ?? Infinity)) shortest = character + rest;
    }
    return shortest;
  }

  private completeWhole(whole: string, side: Magnitudes): string | undefined {
    const most = whole === "0" ? 0 : this.bareDigits - whole.length;
    const digits = BigInt(whole);
    for (let more = 0; more <= most && Number(`${whole}e${more}`) <= side.largest; more++) {
      const rest = side.extend(digits, more, more, Math.max(more, this.decoratedDigits - whole.length));
      if (rest !== undefined) return rest.length > more ? `${rest.slice(0, more)}.${rest.slice(more)}` : rest;
    }
    return undefined;
  }

  private startExponent(text: string, side: Magnitudes, sign: string): string | undefined {
    if (this.decoratedDigits === 0) return undefined;
    const mantissa = Math.abs(Number.parseFloat(text));
    for (const power of mantissa === 0 ? [0] : exponentsFor(mantissa, side)) {
      const rest = String(sign === "-" ? -power : power);
      if (!(sign && rest.startsWith("-")) && this.has(text + rest)) return rest;
    }
    return undefined;
  }

  private completeExponent(text: string, side: Magnitudes, room: number): string | undefined {
    const magnitude = Math.abs(Number(text));
    if ((magnitude === 0 || side.overlaps(magnitude, magnitude)) && this.has(text)) return "";
    for (const digit of room > 0 ? DIGITS : []) {
      const rest = this.completeExponent(text + digit, side, room - 1);
      if (rest !== undefined) return digit + rest;
    }
    return undefined;
  }
}

/** The exponents that may bring the mantissa among the magnitudes, those near zero first. */
function* exponentsFor(mantissa: number, { smallest, largest }: Magnitudes): Generator<number> {
  if (largest < smallest) return;
  const lowest = Math.floor(Math.log10(smallest) - Math.log10(mantissa)) - 1;
  const highest = Math.ceil(Math.log10(largest) - Math.log10(mantissa));
  for (let distance = Math.max(0, lowest, -highest); distance <= Math.max(highest, -lowest); distance++) {
    if (distance <= highest) yield distance;
    if (distance > 0 && -distance >= lowest) yield -distance;
  }
}
