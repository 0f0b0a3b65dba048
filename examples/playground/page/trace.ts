import type { Call, TracedToken } from "../../../src/index.ts";
import { byId, element } from "./dom.ts";

function percent(probability: number): string {
  return probability < 0.01 ? "<1%" : `${Math.round(probability * 100)}%`;
}

/** A token by itself, with its spaces and line breaks made visible. */
function chip(text: string): HTMLElement {
  return element("code", "chip", text.replaceAll(" ", "␣").replaceAll("\n", "↵"));
}

export function clearTrace(): void {
  for (const id of ["tokens", "overrulings", "steps"]) byId(id).replaceChildren();
  for (const id of ["result", "details"]) byId(id).hidden = true;
  for (const origin of ["forced", "chosen", "overruled"]) byId(`${origin}-count`).textContent = "0";
}

export function showToken({ text, origin, probability, wanted }: TracedToken): void {
  const chance = origin === "forced" ? "" : percent(probability);
  const token = element("span", `token ${origin}`, text);
  token.title = `${origin} ${chance}${wanted ? `, in place of ${JSON.stringify(wanted.text)}` : ""}`.trim();
  byId("tokens").append(token);
  byId(`${origin}-count`).textContent = String(byId("tokens").querySelectorAll(`.${origin}`).length);

  const favourite = (): (Node | string)[] =>
    wanted ? [chip(wanted.text), ` (${percent(wanted.probability)})`] : [];
  const cells = [[chip(text)], [origin], [chance], favourite()];
  byId("steps").append(element("tr", "", ...cells.map((cell) => element("td", "", ...cell))));
  byId("details").hidden = false;
  if (wanted) {
    byId("overrulings").append(
      element("li", "", "The model wanted ", ...favourite(), " and got ", chip(text)),
    );
  }
}

/** The last token may run past the end of the arguments, as `"},` does. That part is not in the call. */
function strikeSurplus({ argumentsJson }: Call): void {
  const { textContent: written, lastElementChild: last } = byId("tokens");
  const surplus = written.slice(written.lastIndexOf(argumentsJson) + argumentsJson.length);
  if (!surplus || !last?.textContent.endsWith(surplus)) return;
  last.replaceChildren(last.textContent.slice(0, -surplus.length), element("del", "", surplus));
  byId("overrulings").append(element("li", "", "The ", chip(surplus), " after the end was dropped"));
}

export function showCall(call: Call): void {
  strikeSurplus(call);
  const isCut = call.finishReason === "length";
  byId("verdict").className = isCut ? "warning" : "fine";
  byId("verdict").textContent = isCut ? "Valid, but cut short by the token limit" : "Valid";
  byId("caution").hidden = !byId("tokens").querySelector(".overruled");
  byId("call-name").textContent = call.name;
  byId("call-arguments").textContent = call.argumentsJson;
  const confidences = [
    ["function", call.confidence.name] as const,
    ...Object.entries(call.confidence.arguments),
  ];
  byId("confidence").replaceChildren(
    "Confidence: ",
    confidences.map(([name, value]) => `${name}\u00a0${percent(value)}`).join(" · "),
  );
  byId("result").hidden = false;
}
