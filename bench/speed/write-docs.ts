import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { drawChart } from "./chart.ts";
import type { Results } from "./measurement.ts";
import { PART_NAMES, type PartName } from "./parts.ts";
import { formatComparisons, formatNotes, formatReadings } from "./tables.ts";

/** Gets the comparisons with peers. */
const PAGE = "docs/speed.md";
/** Gets the figures that have no peer, and the notes on all. */
const DETAILS = "bench/speed/README.md";
const CHART = "docs/speed.svg";
/** Every part's documented figures, so that a run of one part leaves the others in place. */
const FIGURES = "bench/speed/figures.json";
const MARKED = /(?<=<!-- figures:start -->\n).*(?=<!-- figures:end -->)/s;

export type Figures = Partial<Record<PartName, Results & { readonly machine: string }>>;

export async function writeDocs(measured: Figures): Promise<void> {
  const earlier: Figures = existsSync(FIGURES) ? JSON.parse(await readFile(FIGURES, "utf8")) : {};
  const figures = { ...earlier, ...measured };
  const names = PART_NAMES.filter((name) => figures[name]);
  const parts = names.flatMap((name) => figures[name] ?? []);

  await writeFile(FIGURES, `${JSON.stringify(figures, null, 2)}\n`);
  await writeFile(CHART, drawChart(parts.flatMap(({ comparisons }) => comparisons)));
  await writeSection(PAGE, [
    "![How many times faster surecall is than each peer](speed.svg)",
    formatComparisons(parts),
    ...machinesOf(
      figures,
      names.filter((name) => figures[name]?.comparisons.length),
    ),
  ]);
  await writeSection(DETAILS, [formatReadings(parts), formatNotes(parts), ...machinesOf(figures, names)]);
}

/** A sentence for each machine, which names its parts where there are several machines. */
function machinesOf(figures: Figures, names: readonly PartName[]): string[] {
  return [...new Set(names.map((name) => figures[name]?.machine))].map((machine) => {
    const own = names.filter((name) => figures[name]?.machine === machine);
    return own.length === names.length
      ? `Measured on ${machine}.`
      : `Measured on ${machine}: ${own.join(", ")}.`;
  });
}

async function writeSection(path: string, paragraphs: readonly string[]): Promise<void> {
  const page = await readFile(path, "utf8");
  if (!MARKED.test(page)) throw new Error(`${path} has lost its figures:start and figures:end markers.`);
  await writeFile(
    path,
    page.replace(MARKED, () => `\n${paragraphs.join("\n\n")}\n\n`),
  );
}
