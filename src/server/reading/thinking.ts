// Every server has its own switch for thinking, and clients send whichever they know.

import { stringifyExactJson } from "../../core/exact-json.ts";
import { isObject } from "../../core/option-rules.ts";
import { EFFORTS, type Effort, thinkFor } from "../../foreign/reasoning-effort.ts";
import type { GeneratorOptions } from "../../generator/options.ts";
import { OWN_VARIABLES } from "../../prompters/template/renderer.ts";
import type { Warn } from "../../tools/foreign-functions.ts";
import { Field } from "./field.ts";
import { unquoted } from "./json-text.ts";
import { readMaxTokens } from "./sampling.ts";

const SWITCHES = ["enable_thinking", "thinking", "think", "reasoning", "reasoning_effort", "thinking_mode"];
const BUDGETS = ["thinking_budget", "thinking_token_budget", "thinking_budget_tokens", "reasoning_budget"];

export const THINKING_KEYS = [...SWITCHES, ...BUDGETS, "chat_template_kwargs", "chat_template_args"];

const ON = ["enabled", "enable", "on", "true", "1", "adaptive", "between_tools", "think", "thinking"];
const OFF = ["disabled", "disable", "off", "false", "0", "no_think", "chat"];
const UNSET = ["", "auto", "default"];

/** On or off, an effort, or a number of tokens. */
type Setting = boolean | Effort | number | undefined;

/**
 * The option `think`. Any switch that is off wins, and then the most exact of the others.
 * @param effort How much to think where a switch is on and tells no amount.
 */
export function readThinking(body: Field, maxTokens: number | undefined, effort?: Effort): boolean | number {
  const variables = variablesIn(body).optional;
  const settings = [...settingsIn(body), ...(variables ? settingsIn(withoutOwnWords(variables)) : [])];
  if (settings.includes(false)) return false;
  const tokens = settings.find((each) => typeof each === "number");
  if (tokens !== undefined) return maxTokens === undefined || tokens < maxTokens ? tokens : true;
  const isOn = settings.includes(true);
  const amount = settings.find((each) => typeof each === "string") ?? (isOn ? effort : undefined);
  return amount ? thinkFor(amount, maxTokens) : isOn;
}

/** `chat_template_kwargs`, without the variables that follow from the request. */
export function readTemplateVariables(body: Field, warn: Warn): GeneratorOptions["templateVariables"] {
  const given = variablesIn(body).optional?.object();
  if (!given) return undefined;
  for (const name of OWN_VARIABLES) {
    if (name in given && !SWITCHES.includes(name)) warn(`The template variable "${name}" is ignored.`);
  }
  return Object.fromEntries(Object.entries(given).filter(([name]) => !OWN_VARIABLES.includes(name)));
}

function variablesIn(body: Field): Field {
  return body.first("chat_template_kwargs", "chat_template_args");
}

/** A template may have words of its own for an effort. Those are for the template to read. */
function withoutOwnWords(variables: Field): Field {
  const known: readonly string[] = [...ON, ...OFF, ...EFFORTS];
  const entries = Object.entries(variables.object()).filter(
    ([key, value]) => !SWITCHES.includes(key) || isObject(value) || known.includes(wordOf(value)),
  );
  return new Field(Object.fromEntries(entries), variables.path);
}

function settingsIn(holder: Field): Setting[] {
  return [
    ...SWITCHES.flatMap((key) => readSwitch(holder.at(key))),
    ...BUDGETS.map((key) => readBudget(holder.at(key))),
  ];
}

function readSwitch(field: Field): Setting[] {
  if (!field.isObject) return [readWord(field)];
  return [
    ...["type", "enabled", "effort"].map((key) => readWord(field.at(key))),
    readBudget(field.first("budget_tokens", "max_tokens")),
  ];
}

function readWord({ value = "", path }: Field): Setting {
  const word = wordOf(value);
  if (UNSET.includes(word)) return undefined;
  if (ON.includes(word) || OFF.includes(word)) return ON.includes(word);
  return new Field(word, path).oneOf(...EFFORTS);
}

function wordOf(value: unknown): string {
  return typeof value === "string" ? value.toLowerCase() : stringifyExactJson(value);
}

/** -1 is no limit, which leaves it to the switches. */
function readBudget(given: Field): Setting {
  const field = unquoted(given);
  return field.value === 0 ? false : readMaxTokens(field);
}
