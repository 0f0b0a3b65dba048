// The flags that say how quoted numbers and dates are read.

import { InvalidArgumentError, Option } from "commander";
import { CALL_RULES } from "../generator/options.ts";

export function nowOption(): Option {
  const description =
    'the present and its time zone, for quoted dates such as "tomorrow": 2026-03-03T09:00+01:00';
  return new Option("--now <time>", description).argParser((text) => checked("now", text));
}

export function localeOption(): Option {
  const description = "how quoted numbers and dates are written, such as de or en-GB";
  return new Option("--locale <tag>", description).argParser((text) => checked("locale", text));
}

function checked(name: "now" | "locale", text: string): string {
  const [expected, holds] = CALL_RULES[name];
  if (!holds(text)) throw new InvalidArgumentError(`It must be ${expected.replace(", or a Date", "")}.`);
  return text;
}
