import type { Holder } from "./events.ts";

const heldHere = new Set<string>();

export function newHolder(): Holder {
  const token = randomId();
  heldHere.add(token);
  return { pid: globalThis.process?.pid, token };
}

export function retire(holder: Holder): void {
  heldHere.delete(holder.token);
}

/**
 * A guess, on which safety does not rest: a holder that is wrongly taken for dead can write no more
 * once its run is resumed, and a person is asked about any changing tool that it was running.
 */
export function isAlive({ pid, token }: Holder): boolean {
  if (pid === undefined || !globalThis.process?.kill || pid === process.pid) return heldHere.has(token);
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as { code?: string }).code === "EPERM";
  }
}

export function randomId(): string {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0");
}
