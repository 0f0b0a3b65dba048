import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize, sep } from "node:path";
import { expect, it } from "vitest";

const LAYERS = [
  "core",
  "patterns",
  "schema",
  "constrainer",
  "prompters",
  "models",
  "engine",
  "generator",
  "tools",
  "foreign",
  "journal",
  "programs",
  "plugins",
  "jobs",
  "batch",
  "eval",
  "train",
  "extract",
  "server",
  "integrations",
  "node",
  "testing",
  "cli",
];

const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter(
  (file) => file.endsWith(".ts") && file.includes(sep),
);
// Of all folders, only the commands may use the root entry.
const layerOf = (file: string) => LAYERS.indexOf(file === "index.ts" ? "cli" : file.split(sep)[0]);

const imports = new Map(
  files.map((file) => [
    file,
    [...readFileSync(join("src", file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)].map(
      ([, path]) => normalize(join(dirname(file), path)),
    ),
  ]),
);

it("knows every folder of the source", () => {
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
});

it("lets a folder import only from itself and those before it", () => {
  const upward = files.flatMap((file) =>
    (imports.get(file) ?? [])
      .filter((target) => layerOf(target) > layerOf(file) || layerOf(target) < 0)
      .map((target) => `${file} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

it.each([
  ["integrations", "server"],
  ["server", "programs"],
])("keeps %s independent of %s", (folder, other) => {
  const own = files.filter((file) => file.startsWith(folder + sep));
  expect(own.filter((file) => imports.get(file)?.some((target) => target.startsWith(other + sep)))).toEqual(
    [],
  );
});

// JSON is recursive, so the constrainer's modules for values, arrays and objects import each other.
const MAY_HAVE_CIRCLES = ["constrainer"];

it("has no import circles, not even of types", () => {
  const circles: string[] = [];
  const visited = new Set<string>();
  function visit(file: string, importers: readonly string[]): void {
    if (importers.includes(file))
      circles.push([...importers.slice(importers.indexOf(file)), file].join(" > "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of imports.get(file) ?? []) visit(target, [...importers, file]);
  }
  for (const file of files) visit(file, []);
  expect(circles.filter((circle) => !MAY_HAVE_CIRCLES.includes(circle.split(sep)[0]))).toEqual([]);
});
