import type { Call, Problem, TracedToken } from "../../../src/index.ts";
import { byId, element } from "./dom.ts";
import { isBlank, makeVisible, TokenGroups, textOf } from "./token-groups.ts";

/** A group of tokens takes the first of these that any of them has. */
const ORIGINS = ["unmasked", "overruled", "chosen", "forced"] as const;

function percent(probability: number): string {
  if (probability < 0.01) return "<1%";
  return probability > 0.99 && probability < 1 ? ">99%" : `${Math.round(probability * 100)}%`;
}

/** A token by itself. */
function chip(text: string): HTMLElement {
  return text ? element("code", "chip", makeVisible(text)) : element("span", "chip", "part of a character");
}

/** A favourite is decoded alone, so bytes that are no whole character come as U+FFFD. */
function favouriteChip(text: string): HTMLElement {
  return chip(text.includes("\uFFFD") ? "" : text);
}

/** A forced token had no rival, and an unmasked one need not be allowed. */
function hasShare({ origin }: TracedToken): boolean {
  return origin === "chosen" || origin === "overruled";
}

function describe(token: TracedToken): string {
  const { origin, probability } = token;
  return !hasShare(token) ? origin : `${origin}, ${percent(probability)} among the allowed tokens`;
}

/** Shows one run in the Call card, which it first empties. */
export class Trace {
  readonly #tokens: TracedToken[] = [];
  readonly #groups = new TokenGroups();
  #isFinished = false;

  constructor() {
    for (const id of ["tokens", "overrulings", "steps"]) byId(id).replaceChildren();
    for (const origin of ORIGINS) byId(`${origin}-count`).textContent = "0";
    byId("details").hidden = true;
    this.markOutdated(false);
  }

  get isEmpty(): boolean {
    return this.#tokens.length === 0;
  }

  add(token: TracedToken): void {
    this.#tokens.push(token);
    const count = byId(`${token.origin}-count`);
    count.textContent = String(Number(count.textContent) + 1);
    this.#write(token);
    this.#tabulate(token);
  }

  finish(call: Call): void {
    this.#strikeSurplus(call);
    const isCut = call.finishReason === "length";
    const flaws = [
      ...(isCut ? ["cut short by the token limit"] : []),
      ...(call.coerced ? [`not what the model meant in ${call.coerced.join(", ")}`] : []),
    ];
    byId("caution").hidden = !this.#tokens.some(({ origin }) => origin === "overruled");
    byId("call-name").textContent = call.name;
    byId("call-arguments").textContent = call.argumentsJson;
    byId("confidence").textContent = [
      ["function", call.confidence.name] as const,
      ...Object.entries(call.confidence.arguments),
    ]
      .map(([name, value]) => `${name}\u00a0${percent(value)}`)
      .join(" · ");
    if (flaws.length > 0) this.#conclude("warning", `Valid, but ${flaws.join(", and ")}`);
    else this.#conclude("fine", "Valid");
  }

  /** Shows the problems in place of the call. */
  reject(problems: readonly Problem[]): void {
    byId("caution").hidden = true;
    this.#conclude("error", "No call: the model meant a value that the schema forbids", problems);
  }

  /** Outdated tokens stay, without colour, to compare with. The verdict goes, since it may no longer hold. */
  markOutdated(isOutdated: boolean): void {
    byId("call").classList.toggle("outdated", isOutdated);
    byId("result").hidden = isOutdated || !this.#isFinished;
  }

  #conclude(className: string, verdict: string, problems: readonly Problem[] = []): void {
    Object.assign(byId("verdict"), { className, textContent: verdict });
    byId("made").hidden = problems.length > 0;
    byId("rejections").replaceChildren(
      ...problems.map(({ name = "", message }) =>
        element("p", "", element("code", "", name), `: ${message}`),
      ),
    );
    this.#isFinished = true;
    this.markOutdated(false);
  }

  #write(token: TracedToken): void {
    const completed = this.#groups.add(token);
    if (!completed) return;
    const { group, isNew } = completed;
    const text = textOf(group);
    const origin = ORIGINS.find((origin) => group.some((member) => member.origin === origin));
    const shown = element("span", `token ${origin}`, isBlank(text) ? makeVisible(text) : text);
    shown.title = group.map(describe).join("\n");
    if (!isNew) byId("tokens").lastChild?.remove();
    byId("tokens").append(shown);
  }

  #tabulate(token: TracedToken): void {
    const { text, origin, probability, wanted } = token;
    const share = percent(probability);
    const cells = [
      [chip(text)],
      [origin],
      [hasShare(token) ? share : ""],
      wanted ? [favouriteChip(wanted.text), ` ${percent(wanted.probability)}`] : [],
    ];
    byId("steps").append(element("tr", "", ...cells.map((cell) => element("td", "", ...cell))));
    byId("details").hidden = false;
    if (!wanted) return;
    const wish = [favouriteChip(wanted.text), ` (${percent(wanted.probability)} among all tokens)`];
    const outcome = [chip(text), ` (${share} among the allowed)`];
    byId("overrulings").append(element("li", "", "Wanted ", ...wish, ", got ", ...outcome));
  }

  /** The last token may run past the end of the arguments, as `"},` does. That part is not in the call. */
  #strikeSurplus({ argumentsJson }: Call): void {
    const written = textOf(this.#tokens);
    // A value that was respelled or coerced is not in the tokens.
    if (!written.includes(argumentsJson)) return;
    const surplus = written.slice(written.lastIndexOf(argumentsJson) + argumentsJson.length);
    const last = byId("tokens").lastElementChild;
    if (!surplus || !last?.textContent.endsWith(surplus)) return;
    last.replaceChildren(last.textContent.slice(0, -surplus.length), element("del", "", surplus));
    byId("overrulings").append(element("li", "", "The ", chip(surplus), " after the end was dropped"));
  }
}
