import type { Comparison } from "./measurement.ts";
import { formatNumber, ratioOf } from "./tables.ts";

const WIDTH = 820;
const TOP = 56;
const ROW = 42;
const PLOT = { left: 350, right: WIDTH - 70 };

/** The chart has its own background, so it stays legible where the page's theme is not the system's. */
const STYLE = `
  text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
  .title { font-size: 16px; font-weight: 600 } .ratio { font-weight: 600 } .quiet { font-size: 11.5px; fill: #59636e }
  .page { fill: #ffffff } .grid { stroke: #e4e8ec } .par { stroke: #59636e }
  .bar { fill: #0969da }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .quiet { fill: #9198a1 }
    .page { fill: #0d1117 } .grid { stroke: #262c36 } .par { stroke: #9198a1 }
    .bar { fill: #4493f8 }
  }`;

/** A bar for each ratio, from 1 on a logarithmic axis, so that twice as slow looks as large as twice as fast. */
export function drawChart(comparisons: readonly Comparison[]): string {
  const powers = comparisons.map(ratioOf).map(Math.log2);
  const least = Math.floor(Math.min(0, ...powers));
  const most = Math.ceil(Math.max(1, ...powers));
  const xOf = (ratio: number): number =>
    Math.round(PLOT.left + ((Math.log2(ratio) - least) / (most - least)) * (PLOT.right - PLOT.left));
  const bottom = TOP + comparisons.length * ROW;
  const height = bottom + 36;

  const grid = Array.from({ length: most - least + 1 }, (_, index) => {
    const ratio = 2 ** (least + index);
    return (
      line(ratio === 1 ? "par" : "grid", xOf(ratio), TOP - 4, bottom) +
      text("quiet", xOf(ratio), bottom + 18, `${formatNumber(ratio)}×`, "middle")
    );
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">
<title>How many times faster surecall is than each peer</title>
<style>${STYLE}
</style>
<rect class="page" width="${WIDTH}" height="${height}" rx="8"/>
${text("title", 20, 32, "How many times faster surecall is")}
${[...grid, ...comparisons.map((each, index) => row(each, TOP + index * ROW, xOf))].join("\n")}
</svg>
`;
}

function row(comparison: Comparison, top: number, xOf: (ratio: number) => number): string {
  const { work, peer } = comparison;
  const ratio = ratioOf(comparison);
  const [start, end] = [xOf(Math.min(1, ratio)), xOf(Math.max(1, ratio))];
  return [
    text("work", 20, top + 16, work),
    text("quiet", 20, top + 31, `against ${peer}`),
    `<rect class="bar" x="${start}" y="${top + 10}" width="${Math.max(1, end - start)}" height="18" rx="2"/>`,
    text("ratio", end + 8, top + 24, `${formatNumber(ratio)}×`),
  ].join("");
}

function line(kind: string, x: number, top: number, bottom: number): string {
  return `<line class="${kind}" x1="${x}" x2="${x}" y1="${top}" y2="${bottom}"/>`;
}

function text(kind: string, x: number, y: number, content: string, anchor = "start"): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text class="${kind}" x="${x}" y="${y}" text-anchor="${anchor}">${escaped}</text>`;
}
