// Invoices of invented firms, model-written and model-labelled. Each has its right record beside its content.

import { type Block, drawBlocks, escaped, mailFile, pdfFile, wordFile } from "../write-documents.ts";

export interface Sample {
  readonly file: string;
  readonly right: readonly [seller: string, invoiceNumber: string, invoiceDate: string, total: number];
  readonly write: () => string | Buffer | Promise<Buffer>;
}

/** A paragraph, or a table if its lines have bars. */
const blocksOf = (text: string): Block[] =>
  text
    .split("\n\n")
    .map((block) => (block.includes("|") ? block.split("\n").map((row) => row.split("|")) : block));

const pdf = (text: string, font = "Helvetica"): Promise<Buffer> =>
  pdfFile((file) => {
    for (const [index, page] of text.split("\f").entries())
      drawBlocks((index > 0 ? file.addPage() : file).font(font), blocksOf(page));
  });

function markup(text: string): string {
  const row = (cells: readonly string[]): string =>
    `<tr>${cells.map((cell) => `<td>${escaped(cell)}</td>`).join("")}</tr>`;
  const parts = blocksOf(text).map((block) =>
    typeof block === "string"
      ? `<p>${escaped(block).replaceAll("\n", "<br>")}</p>`
      : `<table>\n${block.map(row).join("\n")}\n</table>`,
  );
  return parts.join("\n");
}

const page = (body: string): string =>
  `<!doctype html>\n<meta charset="utf-8">\n<title>Sample</title>\n<style>td { padding: 0 1em }</style>\n${body}\n`;
const framed = (side: string, text: string): string =>
  `<table><tr><td>${markup(side)}</td><td>${markup(text)}</td></tr></table>`;
const wrapped = (text: string, width: number): string =>
  `${text.replace(new RegExp(`(?=[^\\n]{${width + 1}})([^\\n]{1,${width}}) `, "g"), "$1\n")}\n`;
const mail = (
  From: string,
  sent: string,
  Subject: string,
  ...parts: Parameters<typeof mailFile>[1]
): string => mailFile({ From, To: "accounts@buyer.example", Date: sent, Subject }, parts);
const [PLAIN, HTML] = ["text/plain; charset=utf-8", "text/html; charset=utf-8"];
const BUYER = "Demo Buyer Ltd\n1 Specimen Road, Exampleton";

export const SAMPLES: readonly Sample[] = [
  {
    file: "01-timber.pdf",
    right: ["Sample Timber Ltd", "ST-20417", "2026-03-03", 1482],
    write: () =>
      pdf(
        `Sample Timber Ltd\n4 Sawmill Lane, Mockford\n\nINVOICE\n\nInvoice number|ST-20417\nInvoice date|3 March 2026\nDue date|2 April 2026\n\nBill to:\n${BUYER}\n\nItem|Quantity|Price|Amount\nOak boards|20|£48.50|£970.00\nPine battens|100|£2.65|£265.00\n\nSubtotal|£1,235.00\nVAT 20%|£247.00\nTotal|£1,482.00`,
      ),
  },
  {
    file: "02-druck.pdf",
    right: ["Musterdruck GmbH", "2026-0088", "2026-02-17", 1234.03],
    write: () =>
      pdf(
        `Musterdruck GmbH, Beispielweg 9, 00000 Musterstadt\n\n${BUYER}\n\nRechnung Nr. 2026-0088\nRechnungsdatum: 17.02.2026\nKundennummer: 55102\n\nLeistung|Menge|Betrag\nBroschüren A5|2.000|890,00 €\nPlakate A1|30|147,00 €\n\nNettobetrag|1.037,00 €\nUSt. 19 %|197,03 €\nGesamtbetrag|1.234,03 €\n\nZahlbar bis 03.03.2026 ohne Abzug.`,
      ),
  },
  {
    file: "03-hosting.pdf",
    right: ["Placeholder Hosting Inc.", "INV-000931", "2026-01-31", 89.9],
    write: () =>
      pdfFile((file) => {
        file.fontSize(18).text("Invoice", 50, 50).fontSize(10);
        file.text("Placeholder Hosting Inc.\n100 Dummy Avenue\nTestville", 50, 90);
        file
          .text("Number\nDate of issue\nPeriod", 350, 90)
          .text("INV-000931\nJan 31, 2026\nJanuary 2026", 440, 90);
        drawBlocks(
          file.moveDown(2),
          blocksOf(
            `Customer: ${BUYER}\n\nService|Amount\nVirtual server|$64.00\nBackups, 200 GB|$25.90\nAmount due|$89.90`,
          ),
        );
      }),
  },
  {
    file: "04-traiteur.pdf",
    right: ["Traiteur Exemple SARL", "F2026-114", "2026-05-12", 2310],
    write: () =>
      pdf(
        `Traiteur Exemple SARL\n12 rue Fictive, Nulleville\n\nFacture n° F2026-114\nDate : 12 mai 2026\n\nClient : ${BUYER}\n\nDésignation|Qté|Montant HT\nBuffet du 7 mai|60|1 800,00 €\nService|1|300,00 €\n\nTotal HT|2 100,00 €\nTVA 10 %|210,00 €\nTotal TTC|2 310,00 €`,
        "Times-Roman",
      ),
  },
  {
    file: "05-fasteners.pdf",
    right: ["Mock Fasteners plc", "774120", "2026-06-19", 541.2],
    write: () =>
      pdf(
        `Mock Fasteners plc\nTax invoice 774120\nDated 19/06/2026\nYour order PO-5521\n\nDeliver to: ${BUYER}\n\nPart|Boxes|Net\nBolts M8|12|144.00\nNuts M8|12|66.00\nWashers|10|31.00\nCarried forward||241.00\fPart|Boxes|Net\nBrought forward||241.00\nAnchors|6|210.00\n\nNet|451.00\nVAT|90.20\nTotal to pay (GBP)|541.20`,
      ),
  },
  {
    file: "06-garage.pdf",
    right: ["Dummy Motors", "W/3308", "2026-04-08", 318.6],
    write: () =>
      pdf(
        `Dummy Motors\nWorkshop invoice W/3308 of 2026-04-08\n\nFor ${BUYER}\nVan, 84,210 miles\n\nBrake pads|96.00\nOil and filter|57.00\nLabour, 1.5 h|112.50\nVAT|53.10\nTO PAY|318.60\n\nNext service: 2027-04-08`,
        "Courier",
      ),
  },
  {
    file: "07-survey.pdf",
    right: ["Fictional Surveyors LLP", "FS-26-052", "2026-07-21", 12600],
    write: () =>
      pdf(
        `${BUYER}\n\n21st July 2026\n\nOur invoice FS-26-052\n\nDear Sir or Madam,\n\nFor the survey of your warehouse, carried out from 6 to 10 July, our fee is £10,500. With VAT of £2,100, the sum now payable is £12,600. Please settle it within 30 days.\n\nYours faithfully,\nFictional Surveyors LLP`,
        "Times-Roman",
      ),
  },
  {
    file: "08-design.docx",
    right: ["Lorem Design Studio", "LD-109", "2026-02-09", 2750],
    write: () =>
      wordFile(
        blocksOf(
          `Invoice LD-109\n\nIssued: February 9, 2026\nDue: March 11, 2026\n\nTo: ${BUYER}\n\nWork|Hours|Amount\nLogo|14|$1,400\nWebsite sketches|13.5|$1,350\nTotal||$2,750`,
        ),
        { header: "Lorem Design Studio", footer: "Thank you for your business." },
      ),
  },
  {
    file: "09-cleaning.docx",
    right: ["Example Cleaning Services", "C0457", "2026-03-31", 648],
    write: () =>
      wordFile(
        blocksOf(
          `From|To\nExample Cleaning Services|Demo Buyer Ltd\n\nInvoice no.|Date|Terms\nC0457|31 Mar 2026|14 days\n\nDescription|Amount\nOffice cleaning in March, 9 visits|540.00\nVAT at 20%|108.00\nInvoice total|648.00`,
        ),
      ),
  },
  {
    file: "10-vertaling.docx",
    right: ["Voorbeeld Vertalingen B.V.", "2026.031", "2026-04-14", 1028.5],
    write: () =>
      wordFile(
        blocksOf(
          `Voorbeeld Vertalingen B.V.\nProefstraat 3, Nergenshuizen\n\nFactuur\n\nFactuurnummer: 2026.031\nFactuurdatum: 14 april 2026\n\nAan: ${BUYER}\n\nOmschrijving|Bedrag\nVertaling handleiding|€ 850,00\nBtw 21%|€ 178,50\nTotaal te betalen|€ 1.028,50`,
        ),
      ),
  },
  {
    file: "11-training.docx",
    right: ["Pretend Training Co", "PT/2026/77", "2026-09-01", 1900],
    write: () =>
      wordFile(
        blocksOf(
          `Pretend Training Co\n\nINVOICE PT/2026/77\n1 September 2026\n\nClient: ${BUYER}\n\nFirst aid course on 18 August 2026|£2,000.00\nVAT|£400.00\nDeposit received on 2 July 2026|-£500.00\nBalance due|£1,900.00`,
        ),
      ),
  },
  {
    file: "12-uhren.docx",
    right: ["Beispiel Uhren AG", "R-5519", "2026-10-23", 4324],
    write: () =>
      wordFile(
        blocksOf(
          `${BUYER}\n\nMusterdorf, 23. Oktober 2026\n\nRechnung R-5519\n\nWanduhren, 8 Stück|CHF 4'000.00\nMWST 8.1 %|CHF 324.00\nTotal|CHF 4'324.00\n\nZahlbar innert 30 Tagen.`,
        ),
        { header: "Beispiel Uhren AG", footer: "Probegasse 2, Musterdorf" },
      ),
  },
  {
    file: "13-stationery.html",
    right: ["Specimen Stationery", "SS-88213", "2026-01-15", 73.14],
    write: () =>
      page(
        framed(
          "Home\nOrders\nSign out",
          `Specimen Stationery\n\nInvoice #SS-88213\nInvoice date: 15 January 2026\nOrder #40077, placed on 13 January 2026\n\nProduct|Qty|Price\nCopy paper|10|£42.00\nPens, blue|2|£14.00\nDelivery||£4.95\nVAT||£12.19\nGrand total||£73.14`,
        ),
      ),
  },
  {
    file: "14-software.html",
    right: ["Testware Systems LLC", "TW-2026-00412", "2026-08-27", 15120],
    write: () =>
      page(
        markup(
          `INVOICE\n\nBilled to|Issued by\nDemo Buyer Ltd|Testware Systems LLC\n\nInvoice ID|TW-2026-00412\nIssue date|08/27/2026\nPayment due|09/26/2026\n\nPlan|Seats|Amount\nTeam, yearly|70|USD 16,800.00\nDiscount 10%||USD -1,680.00\nTotal due||USD 15,120.00`,
        ),
      ),
  },
  {
    file: "15-hotel.html",
    right: ["Hotel Ejemplo S.L.", "H-30918", "2026-06-05", 412.5],
    write: () =>
      page(
        markup(
          `Hotel Ejemplo S.L.\nCalle Ficticia 8, Villaprueba\n\nFactura H-30918\nFecha: 5 de junio de 2026\nCliente: Demo Buyer Ltd\n\nConcepto|Noches|Importe\nHabitación doble|3|375,00 €\nIVA 10 %||37,50 €\nTotal||412,50 €`,
        ),
      ),
  },
  {
    file: "16-power.html",
    right: ["Imaginary Power plc", "E7730051", "2026-11-02", 906.77],
    write: () =>
      page(
        markup(
          `Your electricity bill from Imaginary Power plc\n\nPlease pay £906.77 by 16 November 2026.\n\nAccount|9900 1122\nBill number|E7730051\nBill date|2 Nov 2026\n\nLast bill, paid|£811.40\nEnergy, 2,980 kWh|£715.20\nStanding charge|£40.44\nVAT|£151.13\nThis bill|£906.77`,
        ),
      ),
  },
  {
    file: "17-courier.eml",
    right: ["Notreal Couriers", "NC-6604", "2026-05-26", 57.6],
    write: () =>
      mail(
        "Notreal Couriers <billing@couriers.example>",
        "Tue, 26 May 2026 09:12:00 +0100",
        "Your invoice NC-6604",
        {
          type: HTML,
          content: framed(
            "Notreal Couriers",
            `Hello,\nhere is your invoice.\n\nInvoice|NC-6604\nDate|26 May 2026\n\n4 parcels|£48.00\nVAT|£9.60\nTotal|£57.60`,
          ),
        },
      ),
  },
  {
    file: "18-photos.eml",
    right: ["Ipsum Photography", "2026-19", "2026-03-18", 450],
    write: () =>
      mail(
        "Sam Sample <sam@photos.example>",
        "Wed, 18 Mar 2026 17:40:00 +0000",
        "Invoice for the team photos",
        {
          type: PLAIN,
          content: wrapped(
            "Hi,\n\nThanks again for having me last week. Please take this mail as invoice 2026-19, dated 18 March 2026. The half day comes to £380 and the editing to £70, so £450 in all. I am not registered for VAT.\n\nBest,\nSam\nIpsum Photography",
            66,
          ),
        },
      ),
  },
  {
    file: "19-coffee.eml",
    right: ["Made-Up Coffee Roasters", "MU-1276", "2026-07-06", 264],
    write: async () =>
      mail(
        "Accounts <accounts@coffee.example>",
        "Wed, 8 Jul 2026 08:00:00 +0100",
        "Invoice attached",
        { type: PLAIN, content: "Please find our latest invoice attached." },
        {
          type: "application/pdf",
          name: "invoice.pdf",
          content: await pdf(
            `Made-Up Coffee Roasters\n\nInvoice No: MU-1276\nInvoice Date: 06-Jul-2026\n\nSold to: ${BUYER}\n\nGoods|Kg|Amount\nEspresso blend|12|£216.00\nDecaf|2|£48.00\nTotal||£264.00`,
          ),
        },
      ),
  },
  {
    file: "20-ceramiche.eml",
    right: ["Ceramiche Esempio S.r.l.", "145/2026", "2026-09-29", 3538],
    write: () =>
      mail(
        "Ceramiche Esempio S.r.l. <fatture@ceramiche.example>",
        "Wed, 30 Sep 2026 11:05:00 +0200",
        "Fattura 145/2026",
        {
          type: HTML,
          content: markup(
            "Gentile cliente,\n\nFattura n. 145/2026 del 29/09/2026\n\nPiastrelle, 100 mq|2.900,00 EUR\nIVA 22%|638,00 EUR\nTotale fattura|3.538,00 EUR\n\nCeramiche Esempio S.r.l.",
          ),
        },
      ),
  },
  {
    file: "21-plumbing.txt",
    right: ["Stand-In Plumbing and Heating", "P-2291", "2026-02-24", 1176],
    write: () =>
      wrapped(
        "This is invoice P-2291 from Stand-In Plumbing and Heating to Demo Buyer Ltd, issued on 24 February 2026, for the water heater that we fitted on 20 February. Parts were £700.00 and labour £280.00. With VAT of £196.00 the total is £1,176.00, due within 14 days.",
        44,
      ),
  },
  {
    file: "22-freight.txt",
    right: ["PHANTOM FREIGHT CORP", "0049917", "2026-12-04", 2087.35],
    write: () =>
      "PHANTOM FREIGHT CORP              INVOICE NO  0049917\r\nPIER 0, NOWHERE                   DATE     2026/12/04\r\n\r\nCONSIGNEE: DEMO BUYER LTD\r\n\r\nOCEAN FREIGHT, 1 X 20FT                      1,650.00\r\nFUEL SURCHARGE                                 312.35\r\nDOCUMENTS                                      125.00\r\n-----------------------------------------------------\r\nTOTAL USD                                    2,087.35\r\n",
  },
  {
    file: "23-garden.txt",
    right: ["Makebelieve Gardens", "58", "2026-10-12", 95],
    write: () =>
      wrapped(
        "Invoice 58\n12/10/2026\n\nTo Demo Buyer Ltd, for cutting the hedge along the car park and taking away the clippings: 95 pounds.\n\nPlease pay Makebelieve Gardens by the end of the month.",
        38,
      ),
  },
  {
    file: "24-audit.txt",
    right: ["Hypothetical Audit Partners", "HAP-0731", "2026-04-30", 8400],
    write: () =>
      wrapped(
        "Fee note\n\nHypothetical Audit Partners have audited the accounts of Demo Buyer Ltd for the year that ended on 31 December 2025. Our fee is GBP 7,000, plus VAT of GBP 1,400, which makes GBP 8,400.\n\nPlease quote the invoice number HAP-0731 when you pay. The date of this invoice is Thursday, April 30, 2026.",
        52,
      ),
  },
];
