/** A row as Markdown writes it, which models know well. An empty cell keeps its place. */
export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replace(/\s*\n\s*/g, " ")).join(" | ")} |`;
}
