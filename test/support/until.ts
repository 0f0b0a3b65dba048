import { vi } from "vitest";

/** Vitest's own limit of one second would make a test depend on the machine's speed. */
export function until(condition: () => unknown): Promise<unknown> {
  return vi.waitUntil(condition, { timeout: 90_000, interval: 5 });
}
