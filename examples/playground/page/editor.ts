import type { FunctionDefinition } from "../../../src/index.ts";
import type { Checked, Problem } from "../workers/protocol.ts";
import { byId, element } from "./dom.ts";

const TOKENS =
  /(?<key>"(?:[^"\\\n]|\\.)*"(?=\s*:))|(?<string>"(?:[^"\\\n]|\\.)*")|(?<literal>[\w.+-]+)| +|\s|\S/gu;

/** A plain textarea, with a coloured copy of its text behind it. So it keeps the browser's undo and accessibility. */
export class Editor {
  readonly #input = byId<HTMLTextAreaElement>("functions");
  readonly #checker = new Worker(new URL("../workers/checker.ts", import.meta.url), { type: "module" });
  /** Settles when the text, as it is now, has been checked. */
  #verdict = Promise.withResolvers<readonly Problem[]>();
  #isChecking = false;

  constructor(text: string) {
    this.#input.value = text;
    this.#input.addEventListener("input", () => this.#check());
    this.#checker.onmessage = ({ data }: MessageEvent<Checked>) => {
      // One check at a time, so that typing cannot build a queue of slow ones.
      if (data.text === this.#input.value) this.#show(data.problems);
      else this.#checker.postMessage(this.#input.value);
    };
    this.#checker.onerror = () =>
      this.#show([{ severity: "error", message: "The checker could not be loaded.", offset: 0, length: 0 }]);
    this.#check();
  }

  /** The functions, or undefined after selecting their first error. */
  async read(): Promise<FunctionDefinition[] | undefined> {
    const error = (await this.#verdict.promise).find(({ severity }) => severity === "error");
    if (!error) return JSON.parse(this.#input.value);
    this.#select(error);
    return undefined;
  }

  #check(): void {
    this.#paint([]);
    if (this.#isChecking) return;
    this.#isChecking = true;
    this.#verdict = Promise.withResolvers();
    this.#checker.postMessage(this.#input.value);
  }

  #show(problems: readonly Problem[]): void {
    this.#isChecking = false;
    this.#verdict.resolve(problems);
    this.#paint(problems);
    this.#input.ariaInvalid = String(problems.some(({ severity }) => severity === "error"));
    const items = problems.map((problem) => {
      const line = this.#input.value.slice(0, problem.offset).split("\n").length;
      const link = Object.assign(element("button", "link", `Line ${line}`), { type: "button" });
      link.addEventListener("click", () => this.#select(problem));
      return element("li", problem.severity, link, " ", problem.message);
    });
    byId("problems").replaceChildren(...(items.length > 0 ? items : [element("li", "fine", "No problems")]));
  }

  #select({ offset, length }: Problem): void {
    this.#input.setSelectionRange(offset, offset + length);
    this.#input.focus({ preventScroll: true });
    document.querySelector(`[data-offset="${offset}"]`)?.scrollIntoView({ block: "center" });
  }

  #paint(problems: readonly Problem[]): void {
    // The added line break gives an empty last line its height, and a fault at the very end its place.
    const pieces = [...`${this.#input.value} \n`.matchAll(TOKENS)].map(({ 0: text, index, groups = {} }) => {
      const piece = element("span", Object.keys(groups).find((kind) => groups[kind]) ?? "", text);
      const problem = problems.find(
        ({ offset, length }) => offset < index + text.length && index < offset + Math.max(length, 1),
      );
      if (!problem) return piece;
      const mark = element("mark", problem.severity, piece);
      mark.dataset.offset = String(problem.offset);
      return mark;
    });
    const copy = new DocumentFragment();
    for (const piece of pieces) copy.append(piece);
    byId("highlighted").replaceChildren(copy);
  }
}
