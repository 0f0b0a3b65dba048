import { escapeXml, XML_START } from "./write-xml.ts";

export interface Style {
  readonly format?: string | undefined;
  readonly isHeading?: boolean;
  readonly isMarked?: boolean;
  /** Keeps a text from turning into a formula or a number when someone edits its cell. */
  readonly staysText?: boolean;
}

/** Lower ids are the built-in formats. */
const FIRST_FORMAT_ID = 164;
const FONT = '<sz val="11"/><name val="Calibri"/>';
/** Every workbook has the first two. The third is the pale yellow of a row to review. */
const FILLS = [
  '<patternFill patternType="none"/>',
  '<patternFill patternType="gray125"/>',
  '<patternFill patternType="solid"><fgColor rgb="FFFFEB9C"/></patternFill>',
];

/** The styles that a sheet's cells ask for while it is written. */
export class SheetStyles {
  private readonly formats = new Map<string, number>();
  private readonly styles = new Map<string, number>();

  constructor() {
    // A cell that names no style has the first.
    this.indexOf({});
  }

  indexOf({ format, isHeading, isMarked, staysText }: Style): number {
    const formatId = format === undefined ? 0 : FIRST_FORMAT_ID + placeOf(format, this.formats);
    const look = `numFmtId="${formatId}" fontId="${isHeading ? 1 : 0}" fillId="${isMarked ? 2 : 0}" borderId="0" xfId="0"`;
    const applied = 'applyNumberFormat="1" applyFont="1" applyFill="1"';
    return placeOf(`<xf ${look} ${applied}${staysText ? ' quotePrefix="1"' : ""}/>`, this.styles);
  }

  toXml(namespace: string): string {
    const formats = [...this.formats].map(
      ([code, at]) => `<numFmt numFmtId="${FIRST_FORMAT_ID + at}" formatCode="${escapeXml(code)}"/>`,
    );
    return [
      `${XML_START}<styleSheet xmlns="${namespace}">`,
      list("numFmts", formats),
      list("fonts", [`<font>${FONT}</font>`, `<font><b/>${FONT}</font>`]),
      list(
        "fills",
        FILLS.map((fill) => `<fill>${fill}</fill>`),
      ),
      list("borders", ["<border><left/><right/><top/><bottom/><diagonal/></border>"]),
      list("cellStyleXfs", ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
      list("cellXfs", [...this.styles.keys()]),
      list("cellStyles", ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
      "</styleSheet>",
    ].join("");
  }
}

function placeOf(key: string, places: Map<string, number>): number {
  const place = places.get(key) ?? places.size;
  places.set(key, place);
  return place;
}

function list(name: string, items: readonly string[]): string {
  return items.length === 0 ? "" : `<${name} count="${items.length}">${items.join("")}</${name}>`;
}
