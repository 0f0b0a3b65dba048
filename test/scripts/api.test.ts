import { Command, Option } from "commander";
import { describe, expect, it } from "vitest";
import { commandNames } from "../../scripts/api/commands.ts";
import { exportNames, lostNames, shownIn } from "../../scripts/api/names.ts";

describe("an entry point", () => {
  const SOURCE = `export { Crate as Box, type Options, open } from "./box.ts";
export type {
  Lid, // export { Hinge }
  Size,
} from "./parts.ts";`;
  const DOCS = "A Lid is prose. Pass `Options`.\n\n```ts\nconst size: Size = new Box().opening;\n```";
  const held = shownIn(DOCS, exportNames("x", SOURCE));

  it("is held to the exports that the docs show as code", () => {
    expect(held).toEqual(['import "x": Box', 'import "x": Options', 'import "x": Size']);
  });

  it.each([
    ["a renamed value", "as Box", "as Case", ['import "x": Box']],
    ["a removed type", "  Size,\n", "", ['import "x": Size']],
    ["a removed export that the docs do not show", ", open", "", []],
    ["a new export", "open", "open, close", []],
  ])("with %s", (_, text, substitute, lost) => {
    expect(lostNames(held, exportNames("x", SOURCE.replace(text, substitute)))).toEqual(lost);
  });
});

describe("a command", () => {
  const namesWith = (...flags: string[]) =>
    commandNames(
      new Command("x").addCommand(
        flags.reduce((run, each) => run.addOption(new Option(each)), new Command("run")),
      ),
    );
  const held = shownIn("`x run -m a`, or `--mode`", namesWith("-m, --mode <name>", "--debug"));

  it.each([
    ["a removed flag", [], ["x run: --mode", "x run: -m"]],
    ["a removed short form", ["--mode <name>"], ["x run: -m"]],
    ["a new flag in place of one that the docs do not show", ["-m, --mode <name>", "--quiet"], []],
  ])("with %s", (_, flags, lost) => {
    expect(lostNames(held, namesWith(...flags))).toEqual(lost);
  });

  it("that is gone is lost with its flags", () => {
    expect(lostNames(held, commandNames(new Command("x")))).toEqual(["x: run", "x run: --mode", "x run: -m"]);
  });
});
