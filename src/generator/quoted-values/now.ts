// The option `now`: a moment, and the time zone in which words are read.

export interface Now {
  readonly instant: Date;
  /** Minutes east of UTC at an instant. Absent where `now` names no zone; its clock then counts as UTC's. */
  readonly offsetAt?: (instant: number) => number;
}

export const MINUTE = 60_000;

const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))?(Z|[-+]\d\d:\d\d)?(?:\[([\w/+-]+)\])?$/;

/** A `Date` is in the system's time zone. Undefined for what is no valid `now`. */
export function readNow(now: unknown): Now | undefined {
  if (now instanceof Date) {
    const offsetAt = (instant: number): number => -new Date(instant).getTimezoneOffset();
    return Number.isNaN(now.getTime()) ? undefined : { instant: now, offsetAt };
  }
  const [, day, time = "00:00", offset, zone] = (typeof now === "string" && ISO.exec(now)) || [];
  const clock = Date.parse(`${day}T${time}Z`);
  // `Date.parse` reads 30 February as a day of March.
  if (Number.isNaN(clock) || !new Date(clock).toISOString().startsWith(day)) return undefined;
  if (!offset && !zone) return { instant: new Date(clock) };
  const offsetAt = zone ? offsetsOf(zone) : (): number => minutesOf(offset);
  if (!offsetAt) return undefined;
  const minutes = offset ? minutesOf(offset) : offsetOnClock(offsetAt, clock);
  return { instant: new Date(clock - minutes * MINUTE), offsetAt };
}

/** The offset that holds when a zone's clocks show a time, which is given as if it were UTC. */
export function offsetOnClock(offsetAt: (instant: number) => number, clock: number): number {
  return offsetAt(clock - offsetAt(clock) * MINUTE);
}

function offsetsOf(timeZone: string): Now["offsetAt"] {
  try {
    const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
    return (instant) => minutesOf(format.format(instant));
  } catch {
    return undefined;
  }
}

function minutesOf(offset: string): number {
  const [, sign = "+", hours = 0, minutes = 0] = /([-+−])(\d\d):(\d\d)/.exec(offset) ?? [];
  return (sign === "+" ? 1 : -1) * (60 * Number(hours) + Number(minutes));
}
