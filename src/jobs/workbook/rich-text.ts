import { MAX_ROW_BYTES } from "../../core/limits.ts";

/** Joins the runs of a text, without the phonetic guides that Japanese Excel stores among them. */
export class RichText {
  private text = "";
  private isGuide = false;

  open(name: string): void {
    if (name === "rPh") this.isGuide = true;
  }

  close(name: string, text: string): void {
    if (name === "rPh") this.isGuide = false;
    else if (name === "t" && !this.isGuide) this.text += unescaped(text);
    if (this.text.length > MAX_ROW_BYTES) throw new Error(`it has a text of over ${MAX_ROW_BYTES} bytes`);
  }

  take(): string {
    const text = this.text;
    this.text = "";
    return text;
  }
}

/** A workbook spells a character that XML cannot hold as `_x000D_`. */
export function unescaped(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}
