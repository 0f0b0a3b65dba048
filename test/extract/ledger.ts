// A text of payments, and a scripted model that finds them as a trained one would.

import { scriptedModel } from "../../src/testing/index.ts";

const QUOTED = { type: "string", "x-quote": true } as const;
export const PAYMENT = {
  type: "object",
  properties: { payer: QUOTED, sum: QUOTED },
  required: ["payer"],
} as const;

export const payments = (count: number) =>
  Array.from({ length: count }, (_, index) => ({ payer: `Firm${index % 7}é`, sum: String(1000 + index) }));

export const ledger = (count: number, between = " ") =>
  payments(count)
    .map(({ payer, sum }) => `${payer} paid ${sum}.`)
    .join(between);

/** Also gives a payment that the end of its piece has cut, as far as it is there. */
export function paymentsIn(prompt: string) {
  return [...prompt.matchAll(/(Firm\dé)(?: paid (\d+))?/g)].map(([, payer, sum]) => ({
    payer,
    ...(sum && { sum }),
  }));
}

export const finder = (options?) => scriptedModel((prompt) => ({ output: paymentsIn(prompt) }), options);

/** A payment whose sum may be too high. */
export const capped = (maximum: number) =>
  ({ ...PAYMENT, properties: { payer: QUOTED, sum: { type: "integer", maximum } } }) as const;

export const numberFinder = () =>
  scriptedModel((prompt) => ({
    output: paymentsIn(prompt).map(({ payer, sum }) => ({ payer, ...(sum && { sum: Number(sum) }) })),
  }));

export const INVOICE = {
  type: "object",
  properties: { number: QUOTED, total: { type: "integer" }, lines: { type: "array", items: PAYMENT } },
  required: ["number", "total", "lines"],
} as const;

export const invoice = (lines: number) => `Invoice KX-17\n${ledger(lines, "\n")}\nTotal 999`;

/** Gives only what its piece holds of an invoice. */
export const invoiceFinder = (options?) =>
  scriptedModel((prompt) => {
    const [number, total] = [/KX-\d+/.exec(prompt)?.[0], /Total (\d+)/.exec(prompt)?.[1]];
    return {
      output: {
        ...(number && { number }),
        ...(total && { total: Number(total) }),
        lines: paymentsIn(prompt),
      },
    };
  }, options);
