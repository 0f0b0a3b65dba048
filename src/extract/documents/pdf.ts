import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { type PlacedText, pageText } from "./pdf-layout.ts";
import { NoTextError, type Section } from "./section.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf["getPage"]>>;

const { OPS } = await getResolvedPDFJS();

/** PDF.js keeps the fonts and objects that it has parsed until it is told to drop them. */
const PAGES_BETWEEN_CLEANUPS = 50;
const OCR_ADVICE = "Add its text with an OCR program, such as OCRmyPDF.";
const NO_MAP =
  "It has Chinese, Japanese or Korean text in a font whose character map it does not hold. Print it to a new PDF.";

/** One page at a time. PDF.js gets only bytes, so it fetches nothing, and it runs no script of the document. */
export async function* pdfSections(data: Uint8Array): AsyncGenerator<Section> {
  let lacksCharacterMap = false;
  /** PDF.js asks this for the fonts and tables that a file does not hold, and would drop their text in silence. */
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      lacksCharacterMap ||= kind === "cMapUrl";
      throw new Error("Only the file itself is read.");
    }
  }
  const options = { verbosity: 0, useWorkerFetch: false, BinaryDataFactory };
  const pdf = await getDocumentProxy(data, options).catch((cause: Error) => {
    if (cause.name !== "PasswordException") throw cause;
    throw new NoTextError("It is a PDF with a password. Save a copy without one.");
  });
  try {
    const textless: number[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const text = pageText(await stringsOf(page));
      page.cleanup();
      if (number % PAGES_BETWEEN_CLEANUPS === 0) await pdf.cleanup();
      if (text === "") textless.push(number);
      yield { text: text && `${text}\n\n`, page: number };
    }
    if (textless.length === pdf.numPages) {
      throw new NoTextError(
        lacksCharacterMap ? NO_MAP : `It is a PDF with no text, such as a scan. ${OCR_ADVICE}`,
      );
    }
    if (lacksCharacterMap) yield { text: "", unread: NO_MAP };
    const scans: number[] = [];
    for (const number of textless) if (!(await isBlank(await pdf.getPage(number)))) scans.push(number);
    if (scans.length === 0) return;
    const pages = scans.length === 1 ? `Page ${scans[0]} has` : `Pages ${scans.join(", ")} have`;
    yield { text: "", unread: `${pages} no text, as in a scan. ${OCR_ADVICE}` };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** What was typed into a form is no part of the page's own text. */
async function stringsOf(page: Page): Promise<PlacedText[]> {
  const { items } = await page.getTextContent();
  const fields = (await page.getAnnotations()).flatMap(
    ({ fieldType, fieldValue, hidden, password, rect }) => {
      if (!["Tx", "Ch"].includes(fieldType) || !fieldValue || hidden || password) return [];
      const [left, bottom, right, top] = rect;
      const size = Math.min(top - bottom, 12);
      return {
        str: String(fieldValue),
        transform: [size, 0, 0, size, left, top - size],
        width: right - left,
      };
    },
  );
  return [...items.filter((item) => "str" in item), ...fields];
}

async function isBlank(page: Page): Promise<boolean> {
  const marks = [OPS.paintImageXObject, OPS.paintImageMaskXObject, OPS.paintInlineImageXObject, OPS.showText];
  const { fnArray } = await page.getOperatorList();
  page.cleanup();
  return !fnArray.some((operator) => marks.includes(operator));
}
