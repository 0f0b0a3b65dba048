import { InvalidArgumentError } from "commander";

/** Reads a flag's value as a number. Its range is checked by the option that it sets. */
export function parseNumber(text: string): number {
  if (text.trim() === "" || Number.isNaN(Number(text))) throw new InvalidArgumentError("It is not a number.");
  return Number(text);
}

export function parseProbability(text: string): number {
  const number = parseNumber(text);
  if (number < 0 || number > 1) throw new InvalidArgumentError("It must be from 0 to 1.");
  return number;
}
