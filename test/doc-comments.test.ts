import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "./support/root.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const { exports: entries } = JSON.parse(read("package.json"));

/** The source from a name's doc comment to the name, found through re-exports. The first overload counts. */
function declarationOf(name: string, file: string): string | undefined {
  const source = read(file);
  const comment = String.raw`(/\*\*((?!\*/).)*\*/\n)?`;
  const declared = source.match(new RegExp(String.raw`${comment}^export [a-z* ]+ ${name}\b`, "ms"));
  if (declared) return declared[0];
  const path = source.match(new RegExp(String.raw`\{[^{}]*\b${name}\b[^{}]*\} from "(\.[^"]+)"`))?.[1];
  return path && declarationOf(name, join(dirname(file), path));
}

it("gives an example for each function and class that the docs show", () => {
  const shown = [...read("api/names.txt").matchAll(/^import "surecall(.*)": (\w+)$/gm)];
  const lacking = shown.filter(([, entry, name]) => {
    const file = entries[`.${entry}`].default.replace("dist", "src").replace(/js$/, "ts");
    return !/@example\s+(\* )?[^\s*/]|^export (type|interface) /m.test(declarationOf(name, file) ?? "");
  });
  expect(shown).not.toEqual([]);
  expect(lacking.map(([line]) => line)).toEqual([]);
});
