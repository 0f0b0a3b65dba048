/** The memory of an extraction job, with its review page, for PDFs of more and more pages. The model finds nothing. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runExtraction } from "../../src/extract/job/extraction.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

async function measure(path: string): Promise<void> {
  const model = scriptedModel(() => {
    // The scripted model keeps its prompts, which a real one does not.
    (model.prompts as string[]).length = 0;
    return { output: [] };
  });
  let most = 0;
  const timer = setInterval(() => {
    globalThis.gc?.();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    most = Math.max(most, heapUsed + arrayBuffers);
  }, 1000);
  const job = { paths: [path], out: `${path}.jsonl`, html: `${path}.html`, model: { name: "scripted" } };
  const settings = { ...job, schema: { type: "string" }, options: { pieceTokens: 2048 } } as const;
  const { total } = await runExtraction(settings, (use) => use(model));
  clearInterval(timer);
  const resident = megabytes(process.resourceUsage().maxRSS * 1024);
  console.log(`${total} characters, at most ${megabytes(most)} in use and ${resident} resident`);
}

async function compare(): Promise<void> {
  const { pdfFile } = await import("./write-documents.ts");
  const folder = mkdtempSync(join(tmpdir(), "surecall-"));
  for (const pages of [100, 1000]) {
    const path = join(folder, `${pages}.pdf`);
    const file = await pdfFile((pdf) => {
      for (let page = 0; page < pages; page++) {
        const line = (_: unknown, row: number): string =>
          `Entry ${page}-${row}: the club paid ${row * page} euros for its hall.`;
        (page > 0 ? pdf.addPage() : pdf).text(Array.from({ length: 45 }, line).join("\n"));
      }
    });
    writeFileSync(path, file);
    process.stdout.write(`${pages} pages in ${megabytes(file.length)}: `);
    execFileSync(process.execPath, ["--expose-gc", ...process.execArgv, process.argv[1], path], {
      stdio: "inherit",
    });
  }
  rmSync(folder, { recursive: true });
}

await (process.argv[2] ? measure(process.argv[2]) : compare());
