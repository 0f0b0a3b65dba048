import { parseJsonWith } from "../../core/exact-json.ts";
import type { ChatTurn } from "../history.ts";
import { NumberLiteral } from "../jinja/template.ts";

// Digits pass unchanged through `trim`, `tojson` and changes of case. The tag is random so that no
// text holds it, and has one 9, at its start, so that digits next to it cannot shift a match.
const TAG = `9${Array.from({ length: 20 }, () => Math.floor(Math.random() * 9)).join("")}`;
const INDEX_DIGITS = 7;
const STAND_IN = new RegExp(`${TAG}(\\d{${INDEX_DIGITS}})`, "g");

/**
 * Carries untrusted text through a template. Each character that could begin or end a marker travels
 * as a stand-in, so a marker in the output is the template's own, however the text was cut or joined.
 */
export class Shield {
  private readonly edges: RegExp;
  private readonly indices = new Map<string, number>();
  private readonly originals: string[] = [];

  constructor(edges: RegExp) {
    this.edges = edges;
  }

  text(text: string): string {
    return text.replace(this.edges, (character) => this.standIn(character));
  }

  /** Shields every key and string in JSON-like data. */
  data<T>(value: T): T;
  data(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value !== "object" || value === null || value instanceof NumberLiteral) return value;
    if (Array.isArray(value)) return value.map((item) => this.data(item));
    const entries = Object.entries(value).filter(([, member]) => member !== undefined);
    return Object.fromEntries(entries.map(([key, member]) => [this.text(key), this.data(member)]));
  }

  turns(turns: readonly ChatTurn[]): ChatTurn[] {
    return turns.map(({ role, ...content }) => ({ role, ...this.data(content) }));
  }

  /** Shielded arguments as the object that templates expect, with every digit kept. Anything else stays text. */
  parseArguments(shielded: string): unknown {
    const json = this.restore(shielded);
    if (!json.startsWith("{")) return shielded;
    try {
      const exact = (literal: string): number | NumberLiteral =>
        String(Number(literal)) === literal ? Number(literal) : new NumberLiteral(literal);
      return this.data(parseJsonWith(json, exact));
    } catch (error) {
      if (error instanceof SyntaxError) return shielded;
      throw error;
    }
  }

  /** Puts the originals back. */
  restore(text: string): string {
    return text.replace(STAND_IN, (_, index) => this.originals[Number(index)]);
  }

  private standIn(original: string): string {
    const index = this.indices.get(original) ?? this.originals.push(original) - 1;
    this.indices.set(original, index);
    return TAG + String(index).padStart(INDEX_DIGITS, "0");
  }
}
