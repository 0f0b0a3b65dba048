import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { drawBlocks, mailFile, pdfFile, wordFile } from "../../../bench/extraction/write-documents.ts";
import { readDocument } from "../../../src/node/index.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

const read = (name: string, content: string | Uint8Array, options = {}) =>
  readDocument(join(temporaryFolder({ [name]: content }), name), options);
const textOf = async (name: string, content: string | Uint8Array) => (await read(name, content)).text.trim();

const ROWS = [
  ["Entry", "Debit", "Credit"],
  ["Rent", "1.200,50 €", ""],
  ["Refund", "", "30"],
];
const TABLE = "| Entry | Debit | Credit |\n| Rent | 1.200,50 € |  |\n| Refund |  | 30 |";
const HTML = `<table>${ROWS.map((row) => `<tr>${row.map((cell) => `<td><p>${cell}</p>`).join("\n")}`).join("")}</table>`;
const PIXEL =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const pdfTable = () => pdfFile((pdf) => drawBlocks(pdf, [ROWS]));
const scan = () => pdfFile((pdf) => pdf.image(PIXEL));

test.each([
  ["a.pdf", pdfTable],
  ["no-extension", pdfTable],
  ["a.pdf.gz", async () => gzipSync(await pdfTable())],
  ["a.docx", () => wordFile([ROWS])],
  ["a.HTML", () => HTML],
  ["saved-as.doc", () => `<!DOCTYPE html>${HTML}`],
  ["utf-16.html", () => Buffer.from(`\ufeff${HTML}`, "utf16le")],
  ["1252.html", () => Buffer.from(`<meta charset=iso-8859-1>${HTML.replace("€", "\x80")}`, "latin1")],
  ["a.eml", () => mailFile({}, [{ type: "text/html; charset=utf-8", content: HTML }])],
  ["cr.eml", () => mailFile({}, [{ type: "text/html; charset=utf-8", content: HTML }]).replaceAll("\n", "")],
  [
    "1252-mail",
    () =>
      mailFile({}, [
        {
          type: "text/html; charset=windows-1252",
          content: Buffer.from(HTML.replace("€", "\x80"), "latin1"),
        },
      ]),
  ],
])("a table in %s keeps its rows and its empty cells", async (name, content) => {
  expect(await textOf(name, await content())).toBe(TABLE);
});

test.each([
  ["<p>One\n  <b>tw</b>o &amp; three<br>four</p><div>five</div>", "One two & three\nfour\n\nfive"],
  ['<title>T</title><style>p{}</style><script>x()</script><p hidden>a<p style="display: none">b<p>c', "c"],
  ["<pre>a   b\n c</pre>", "a   b\n c"],
  ["<p>1&nbsp;200&nbsp;€, 12<sup>50</sup>, 3<sup>rd</sup>, Rech&shy;nung", "1 200 €, 12 50, 3rd, Rechnung"],
  [
    "<table><tr><td>Menu<td><table><tr><td>a<td>b<tr><td>c<td>d</table></table>",
    "Menu\n| a | b |\n| c | d |",
  ],
  [
    "<table><tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e<tr><td colspan=2>f<td>g",
    "| a | b | c |\n|  | d | e |\n| f |  | g |",
  ],
  ['Total <input value="12"><input type=hidden value=x>', "Total 12"],
])("%s is read as it is shown", async (markup, text) => {
  expect(await textOf("a.html", markup)).toBe(text);
});

test("a text file stays as it is written, whatever it starts with", async () => {
  for (const text of ["<html><b>a</b>", "Message-ID: 1\n\na=3D"])
    expect(await textOf("a.txt", text)).toBe(text);
  expect(await textOf("memo", "From: Ana\nTo: Bo\nPay 12")).toBe("From: Ana\nTo: Bo\nPay 12");
});

test("a Word file is read with its header and footer", async () => {
  const file = wordFile(["Body"], { header: "Sample & Co", footer: "VAT 12" });
  expect(await textOf("a.docx", file)).toBe("Sample & Co\n\nBody\n\nVAT 12");
});

test("a PDF is read in the order in which it is seen, and not that in which it is drawn", async () => {
  const file = await pdfFile((pdf) => {
    pdf.text("Number\nTotal", 50, 100).text("17\n99.50", 200, 100).text("Invoice", 50, 85);
    pdf.text("Invoice", 50.2, 85).rotate(40).text("COPY", 300, 0);
  });
  expect(await textOf("a.pdf", file)).toMatch(/^Invoice\n\| Number \| 17 \|\n\| Total \| 99.50 \|\n+COPY$/);
});

test("two columns of prose are read one after the other", async () => {
  const words = Array.from({ length: 150 }, (_, index) => `w${index}`).join(" ");
  const file = await pdfFile((pdf) => pdf.text(words, { columns: 2, height: 200 }));
  expect((await textOf("a.pdf", file)).replace(/\s+/g, " ")).toBe(words);
});

test("what was typed into a PDF's form is read", async () => {
  const file = await pdfFile((pdf) => {
    pdf
      .font("Helvetica")
      .initForm()
      .text("Total", 50, 100)
      .formText("total", 150, 98, 100, 16, { value: "99.50" });
  });
  expect(await textOf("a.pdf", file)).toBe("| Total | 99.50 |");
});

test("pages are counted past a blank one, and a scanned one is named", async () => {
  const file = await pdfFile((pdf) =>
    pdf.text("One").addPage().addPage().image(PIXEL).addPage().text("Four"),
  );
  const warnings = [];
  const document = await read("a.pdf", file, { onWarning: (text) => warnings.push(text) });
  expect(document).toEqual({ text: "One\n\nFour\n\n", pageStarts: [0, 5, 5, 5] });
  expect(warnings).toEqual([expect.stringContaining("Page 3 has no text")]);
});

test("a mail is read with its headers and attachments, and one that cannot be read is named", async () => {
  const mail = mailFile(
    { From: "=?utf-8?Q?J=C3=BCrgen?= <j@example.com>", Subject: "Bill", "X-Spam": "no" },
    [
      { type: "text/plain", content: "See inside." },
      { type: "image/png", content: "logo" },
      { type: "application/pdf", name: "scan.pdf", content: await scan() },
      { type: "application/octet-stream", name: "bill.pdf", content: await pdfTable() },
    ],
  );
  const warnings = [];
  const { text } = await read("a.eml", mail, { onWarning: (warning) => warnings.push(warning) });
  expect(text).toMatch(/^From: Jürgen <j@example.com>\nSubject: Bill\n\nSee inside\./);
  expect(text).toContain(`Attachment: bill.pdf\n\n${TABLE}`);
  expect(warnings).toEqual([expect.stringMatching(/attachment scan.pdf: .*such as a scan/)]);
});

test.each([
  ["scan.pdf", scan, "no text, such as a scan"],
  ["locked.pdf", () => pdfFile((pdf) => pdf.text("a"), { userPassword: "secret" }), "with a password"],
  ["cut.pdf", async () => (await pdfTable()).subarray(0, 200), "PDF is damaged"],
  ["empty.pdf", () => "", "is empty"],
  ["cut.docx", () => wordFile(["a"]).subarray(0, 200), "Word file is damaged"],
  ["blank.docx", () => wordFile([]), "Word file with no text"],
  [
    "huge.docx",
    () => zipSync({ "word/document.xml": new Uint8Array(17 * 2 ** 20) }, { level: 1 }),
    "unpacks to more",
  ],
  ["sheet.xlsx", () => zipSync({ "xl/workbook.xml": new Uint8Array(1) }), "no Word document"],
  ["old.doc", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), "old format"],
  ["a.rtf", () => "{\\rtf1 a}", "RTF"],
  ["photo.jpg", () => Buffer.from("ffd8ffe000", "hex"), "OCR"],
  ["latin.html", () => Buffer.from("<p>caf\xe9 a", "latin1"), "--encoding"],
])("%s is refused with the cause", async (name, content, cause) => {
  await expect(read(name, await content())).rejects.toThrow(new RegExp(`${name}: .*${cause}`));
});

test("text in a font whose character map the PDF lacks is not dropped in silence", async () => {
  const file = await pdfFile((pdf) => {
    const CIDSystemInfo = { Registry: new String("Adobe"), Ordering: new String("Japan1"), Supplement: 2 };
    const font = { Type: "Font", BaseFont: "HeiseiMin-W3" };
    const FontDescriptor = { FontName: font.BaseFont, Flags: 6 };
    const DescendantFonts = [{ ...font, Subtype: "CIDFontType0", CIDSystemInfo, FontDescriptor }];
    pdf.page.fonts.J = { ...font, Subtype: "Type0", Encoding: "UniJIS-UCS2-H", DescendantFonts };
    pdf.text("Total").addContent("BT /J 12 Tf 100 300 Td <8acb6c42> Tj ET");
  });
  const warnings = [];
  await read("a.pdf", file, { onWarning: (text) => warnings.push(text) });
  expect(warnings).toEqual([expect.stringContaining("character map")]);
});

test("a PDF that only restricts printing is read", async () => {
  expect(await textOf("a.pdf", await pdfFile((pdf) => pdf.text("Open"), { ownerPassword: "a" }))).toBe(
    "Open",
  );
});

test("nothing that a document links to is fetched", async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end()).on("connection", () => connections++);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}/`;
  const page = `<link rel=stylesheet href=${url}><script src=${url}></script><img src=${url}><iframe src=${url}></iframe>Hi`;
  const texts = await Promise.all([
    textOf("a.html", page),
    textOf("a.eml", mailFile({}, [{ type: "text/html", content: page }])),
    textOf("a.pdf", await pdfFile((pdf) => pdf.text("Hi", { link: url }))),
  ]).finally(() => server.close());
  expect([texts, connections]).toEqual([["Hi", "Hi", "Hi"], 0]);
});
