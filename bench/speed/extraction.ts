import { appendFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ExtractionSettings, runExtraction } from "../../src/extract/job/extraction.ts";
import { heapMegabytes, instantModel } from "./instant-model.ts";
import type { Benchmark, Reading } from "./measurement.ts";

const SCHEMA = { type: "string", "x-quote": true, pattern: "^\\d{8}$" };
const SAMPLES = 10;

export const measureExtraction: Benchmark = async ({ scale }) => ({
  comparisons: [],
  readings: [...(await peaks(scale)), ...(await peaks(10 * scale))],
  notes: [
    "An extraction's memory: the peak, after collections, with a review page and a fake model that finds an item in each piece.",
  ],
});

async function peaks(megabytes: number): Promise<Reading[]> {
  const folder = await mkdtemp(join(tmpdir(), "surecall-bench-"));
  const [text, out, html] = ["text.txt", "out.csv", "page.html"].map((name) => join(folder, name));
  const peak = { heap: 0, process: 0 };
  const sample = (): void => {
    peak.heap = Math.max(peak.heap, heapMegabytes());
    peak.process = Math.max(peak.process, process.memoryUsage.rss() / 1e6);
  };
  try {
    // Each line has 50 bytes.
    const line = (index: number): string => `Order ${1e7 + index} left the store and was paid too.  \n`;
    for (let first = 0; first < megabytes * 20_000; first += 1000) {
      await appendFile(text, Array.from({ length: 1000 }, (_, index) => line(first + index)).join(""));
    }
    let samples = 0;
    const settings: ExtractionSettings = {
      paths: [text],
      schema: SCHEMA,
      options: { pieceTokens: 2048 },
      out,
      html,
      model: { name: "instant" },
      async monitor(tally, work) {
        const update = (): void => {
          if (tally.done / tally.total < samples / SAMPLES) return;
          samples++;
          sample();
        };
        await work({ signal: new AbortController().signal, note: console.error, update });
        sample();
      },
    };
    const { items } = await runExtraction(settings, (use) => use(instantModel('"]')));
    if (items === 0) throw new Error("The extraction found nothing.");
    return Object.entries(peak).map(([kind, value]) => ({
      work: `An extraction's ${kind}, for ${megabytes} MB of text`,
      value,
      unit: "MB",
    }));
  } finally {
    await rm(folder, { recursive: true });
  }
}
