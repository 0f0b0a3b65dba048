/** Exactly `units` times ten to the `exponent`. `approximate` is the nearest double. */
export interface Decimal {
  readonly units: bigint;
  readonly exponent: number;
  readonly approximate: number;
}

/** A decimal with this many significant digits survives the trip through a double. */
export const SAFE_DIGITS = 15;

export function decimal(units: bigint, exponent = 0): Decimal {
  return { units, exponent, approximate: exponent === 0 ? Number(units) : Number(`${units}e${exponent}`) };
}

export function parseDecimal(text: string): Decimal {
  const [mantissa, power = "0"] = text.split(/e/i);
  const [whole, fraction = ""] = mantissa.split(".");
  return {
    units: BigInt(whole + fraction),
    exponent: Number(power) - fraction.length,
    approximate: Number(text),
  };
}

/** The number that the author of a schema most likely wrote. */
export function toDecimal(value: number | bigint): Decimal {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return decimal(BigInt(value));
  const isRoundedInteger = Number.isInteger(value) && Number(value.toPrecision(SAFE_DIGITS)) !== value;
  return isRoundedInteger ? decimal(BigInt(value)) : parseDecimal(String(value));
}

const bits = new DataView(new ArrayBuffer(8));

/** The next double above or below. Anything closer would turn into `value` in `JSON.parse`. */
export function neighbour(value: Decimal, direction: 1 | -1): Decimal | undefined {
  if (value.approximate === 0) return toDecimal(direction * Number.MIN_VALUE);
  bits.setFloat64(0, value.approximate);
  bits.setBigUint64(0, bits.getBigUint64(0) + BigInt(direction * Math.sign(value.approximate)));
  return Number.isFinite(bits.getFloat64(0)) ? toDecimal(bits.getFloat64(0)) : undefined;
}

export function negate({ units, exponent, approximate }: Decimal): Decimal {
  return { units: -units, exponent, approximate: -approximate };
}

const powers: bigint[] = [];

export function powerOfTen(exponent: number): bigint {
  powers[exponent] ??= 10n ** BigInt(exponent);
  return powers[exponent];
}

/** The value in units of ten to the `exponent`, rounded down. */
export function floorAt(value: Decimal, exponent: number): bigint {
  if (value.exponent >= exponent) return value.units * powerOfTen(value.exponent - exponent);
  const divisor = powerOfTen(exponent - value.exponent);
  return value.units / divisor - (value.units % divisor < 0n ? 1n : 0n);
}

export function ceilingAt(value: Decimal, exponent: number): bigint {
  return -floorAt(negate(value), exponent);
}

export function compare(left: Decimal, right: Decimal): number {
  if (left.approximate !== right.approximate) return left.approximate < right.approximate ? -1 : 1;
  const exponent = Math.min(left.exponent, right.exponent);
  return Math.sign(Number(floorAt(left, exponent) - floorAt(right, exponent)));
}

function greatestCommonDivisor(left: bigint, right: bigint): bigint {
  while (right !== 0n) [left, right] = [right, left % right];
  return left;
}

export function leastCommonMultiple(left: Decimal, right: Decimal): Decimal {
  const exponent = Math.min(left.exponent, right.exponent);
  const [first, second] = [floorAt(left, exponent), floorAt(right, exponent)];
  return decimal((first / greatestCommonDivisor(first, second)) * second, exponent);
}

/** Among the whole numbers of units of ten to the `exponent`, every how many is a multiple of `step`. */
export function strideAt(step: Decimal, exponent: number): bigint {
  if (step.exponent >= exponent) return floorAt(step, exponent);
  return step.units / greatestCommonDivisor(step.units, powerOfTen(exponent - step.exponent));
}

export function isMultiple(value: Decimal, step: Decimal): boolean {
  return value.units % strideAt(step, value.exponent) === 0n;
}
