export const XML_START = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';

/** What XML cannot hold, and an underscore that would be read as the start of such a character's code. */
const CODED = /(?![\t\n\r\x7f-\x9f])[\p{Cc}\p{Cs}\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)/gu;

/** A text as a workbook spells it, in an element or an attribute. */
export function escapeXml(text: string): string {
  return text
    .replace(CODED, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`)
    .replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}
