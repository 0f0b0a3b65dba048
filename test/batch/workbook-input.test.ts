import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { MAX_ROW_BYTES } from "../../src/core/limits.ts";
import { sheetJob } from "./sheet-job.ts";
import { column, textAt, workbook } from "./workbooks.ts";

const jobOn = (content: Buffer | string, input = "in.xlsx") =>
  sheetJob(content, { input, prompt: "{value}" });
const number = (digits: string | number) => `<c s="1"><v>${digits}</v></c>`;

async function requestsOf(...setup: Parameters<typeof workbook>): Promise<string[]> {
  const { run, requests } = jobOn(await workbook(...setup));
  await run();
  return requests;
}

describe("a cell means what it shows", () => {
  it.each<[string | number, string | number, string]>([
    ["[h]:mm", 1.5625, "37:30:00"],
    [46, 0.25, "06:00:00"],
    ["[h]:mm;-[h]:mm", -1.5625, "-37:30:00"],
    ["[mm]:ss", 0.0625, "90:00"],
    ["h:mm AM/PM", 0.5625, "13:30:00"],
    [47, 0.0123, "00:17:42.7"],
    ["yyyymmdd", 46083, "2026-03-02"],
    ["ddmmyy", 46083.5, "2026-03-02 12:00:00"],
    ['[$-411]ggge"年"m"月"d"日"', 46083, "2026-03-02"],
    [31, 46083, "2026-03-02"],
    [14, 46082.9999999, "2026-03-02"],
    [14, 59, "1900-02-28"],
    [14, 1e9, "1000000000"],
    ["00000", 501, "00501"],
    ["00000\\-0000", 5011234, "00501-1234"],
    ['"INV-"0000', 12, "INV-0012"],
    ['0#" "##" "##" "##" "##', 612345678, "06 12 34 56 78"],
    ["[&lt;=9999999]###\\-####;\\(###\\)\\ ###\\-####", 2125551234, "(212) 555-1234"],
    ["00.0", 3.125, "3.125"],
    ['0 "days"', 3, "3"],
    ["#,##0.00\\ [$€-407]", 1234.5, "1234.5"],
    [9, 0.5, "0.5"],
    ["0 m", 3, "3"],
    [0, "1790123456789012345", "1790123456789012345"],
    [1, "1.790123456789012345E+18", "1790123456789012345"],
    ["0".repeat(20), "1790123456789012345", "01790123456789012345"],
    [0, "1E+300", "1e+300"],
  ])("in the format %s, %s is %s", async (format, digits, shown) => {
    expect(await requestsOf(column(number(digits)), { format })).toEqual([shown]);
  });

  it.each([
    ["true", "yyyy-mm-dd", 44621, "2026-03-02"],
    ["1", "yyyymmdd", 44621, "2026-03-02"],
    ["false", "yyyy-mm-dd", 46083, "2026-03-02"],
    ["1", "h:mm", 0.5, "12:00:00"],
    ["1", "h:mm", -0.125, "-03:00:00"],
    ["1", "[h]:mm", 1.5625, "37:30:00"],
  ])("with date1904=%s, in the format %s, %s is %s", async (flag, format, value, shown) => {
    const properties = `date1904="${flag}"`;
    expect(await requestsOf(column(number(value)), { format, properties })).toEqual([shown]);
  });

  it("joins the runs of a text, and reads dates that are stored as text", async () => {
    const texts = ["<r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh>"];
    const cells = [
      '<c t="s"><v>0</v></c>',
      '<c t="inlineStr"><is><t>a_x000A_b &amp; _x005F_x000A_\u0007</t></is></c>',
      '<c t="d"><v>2026-03-02T00:00:00Z</v></c>',
      '<c t="d"><v>2026-03-02T14:30:00.000</v></c>',
    ];
    const shown = ["東京", "a\nb & _x000A_\u0007", "2026-03-02", "2026-03-02 14:30:00"];
    expect(await requestsOf(column(...cells), { texts })).toEqual(shown);
  });

  it("places a cell without an address after the one before it, whatever the prefix", async () => {
    const rows = `<row><c/>${textAt("C1", "value")}<c><v>1</v></c></row><row r="5"><c r="B5"/><c><v>2</v></c></row><row><c/><c/><c><v>3</v></c></row>`;
    const edit = (parts: Record<string, string>) =>
      Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, xml.replace(/<\/?/g, "$&x:")]));
    const { run, text } = jobOn(await workbook(rows, { edit }));
    await run();
    expect(text()).toContain(",,value,1,label,confidence,error\r\n,,2,,ok,1.0000,\r\n,,3,,ok,");
  });

  it.each(["hidden", "veryHidden"])("reads a %s sheet only by its name", async (state) => {
    const sheets = [
      { name: "Old", state, rows: column(number(1)) },
      { name: "New", rows: column(number(2)) },
    ];
    for (const [sheet, shown] of [
      [undefined, "2"],
      ["1", "2"],
      ["old", "1"],
    ]) {
      const { run, requests, notes } = jobOn(await workbook(sheets));
      await run({ sheet });
      expect(requests).toEqual([shown]);
      if (!sheet) expect(notes).toEqual([expect.stringContaining('"New" of "Old" (hidden), "New"')]);
    }
  });

  it("writes no formula that a format spells", async () => {
    const { run, rows } = jobOn(await workbook(column(number(7)), { format: '"=A"00' }));
    await run();
    expect(rows()[1][0]).toBe("'=A07");
  });
});

describe("a small file stays small", () => {
  it("reads a sheet with a cell in its last corner", async () => {
    const corner = `<row r="1048576">${textAt("XFD1048576", "note")}</row>`;
    const { run, rows, notes } = jobOn(await workbook(column(number(1)) + corner));
    await run();
    expect(rows()).toEqual([
      ["value", "", "label", "confidence", "error"],
      ["1", "", "ok", "1.0000", ""],
      ["", "note", "", "", "row 1048576: The cells for the prompt are empty."],
    ]);
    expect(notes).toEqual(["The sheet's 16,382 empty columns are left out."]);
  });

  /** The zip file's directory gives the sheet this size. */
  async function declaring(size: number, part = "xl/sheets/0.xml"): Promise<Buffer> {
    const bytes = await workbook(column(number(1)));
    bytes.writeUInt32LE(size, bytes.lastIndexOf(part) - 22);
    return bytes;
  }
  const long = (unit: string) => unit.repeat(MAX_ROW_BYTES + 2 ** 17);
  const repeated = column('<c t="s"><v>0</v></c>'.repeat(200));

  it.each<[string, () => Promise<Buffer> | Buffer, string?]>([
    ["It unpacks to over 512 MiB", () => declaring(750e6)],
    ["sharedStrings.xml unpacks to over 128 MiB", () => declaring(200e6, "xl/sharedStrings.xml")],
    ["too many bytes", () => declaring(10)],
    ["a text of over", () => workbook(column(textAt("A2", long("x"))))],
    ["Row 2 has over 4194304 bytes", () => workbook(repeated, { texts: [`<t>${"x".repeat(30_000)}</t>`] })],
    ["over 16384 columns", () => workbook(column(textAt("ZZZZ2", "x")))],
    ["over 100 levels", () => workbook("<a>".repeat(200))],
    ["unexpected close tag", () => workbook(`${column(number(1))}<row>`)],
    ["Row 2 has over 4194304 bytes", () => gzipSync(`sep=,\nvalue,b\n${long(",")}\n`), "in.csv.gz"],
    ["Row 2 has over 131072 cells", () => gzipSync(`sep=,\nvalue,b\n${",".repeat(2 ** 17)}\n`), "in.csv.gz"],
  ])("refuses with: %s", async (message, content, input) => {
    const { run, out } = jobOn(await content(), input);
    await expect(run()).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  });
});
