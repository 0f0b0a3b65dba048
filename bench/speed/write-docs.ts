import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { drawChart } from "./chart.ts";
import type { Results } from "./measurement.ts";
import { PART_NAMES, type PartName } from "./parts.ts";
import { formatResults } from "./tables.ts";

const PAGE = "docs/speed.md";
const CHART = "docs/speed.svg";
/** Every part's documented figures, so that a run of one part leaves the others in place. */
const FIGURES = "bench/speed/figures.json";
const MARKED = /(?<=<!-- figures:start -->\n).*(?=<!-- figures:end -->)/s;

export type Figures = Partial<Record<PartName, Results & { readonly machine: string }>>;

export async function writeDocs(measured: Figures): Promise<void> {
  const page = await readFile(PAGE, "utf8");
  if (!MARKED.test(page)) throw new Error(`${PAGE} has lost its figures:start and figures:end markers.`);
  const earlier: Figures = existsSync(FIGURES) ? JSON.parse(await readFile(FIGURES, "utf8")) : {};
  const figures = { ...earlier, ...measured };
  const parts = PART_NAMES.flatMap((name) => figures[name] ?? []);

  const machines = [...new Set(parts.map(({ machine }) => machine))].map((machine) => {
    const names = PART_NAMES.filter((name) => figures[name]?.machine === machine);
    return names.length === parts.length
      ? `Measured on ${machine}.`
      : `Measured on ${machine}: ${names.join(", ")}.`;
  });
  const section = [
    "![How many times faster surecall is than each peer](speed.svg)",
    formatResults(parts),
    ...machines,
  ];
  await writeFile(FIGURES, `${JSON.stringify(figures, null, 2)}\n`);
  await writeFile(CHART, drawChart(parts.flatMap(({ comparisons }) => comparisons)));
  await writeFile(
    PAGE,
    page.replace(MARKED, () => `\n${section.join("\n\n")}\n\n`),
  );
}
