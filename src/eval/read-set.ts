import { jsonLines, type Line } from "../core/lines.ts";
import { TextFile } from "../core/text-file.ts";
import { EvalSetError } from "./errors.ts";
import type { EvalCase } from "./eval-case.ts";
import { parseCase } from "./parse-case.ts";

/**
 * Reads a JSON Lines file of cases, plain or gzipped.
 * @example
 * const cases = await readEvalSet("cases.jsonl");
 */
export async function readEvalSet(path: string): Promise<EvalCase[]> {
  const cases = (await readLines(path)).map((line) => {
    try {
      if ("fault" in line) throw new EvalSetError(line.fault);
      return parseCase(line.text, `line ${line.number}`);
    } catch (cause) {
      throw new EvalSetError(`${path}, line ${line.number}: ${(cause as Error).message}`, { cause });
    }
  });
  if (cases.length === 0) throw new EvalSetError(`${path} holds no cases.`);
  return cases;
}

async function readLines(path: string): Promise<Line[]> {
  const lines: Line[] = [];
  let file: TextFile | undefined;
  try {
    file = await TextFile.open(path);
    for await (const line of jsonLines(file)) lines.push(line);
    return lines;
  } catch (cause) {
    throw new EvalSetError((cause as Error).message, { cause });
  } finally {
    await file?.close();
  }
}
