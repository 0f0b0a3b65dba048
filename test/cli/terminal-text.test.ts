import fc from "fast-check";
import { expect, it } from "vitest";
import { oneLine } from "../../src/cli/terminal-text.ts";
import { printable, printableLines } from "../../src/core/terminal.ts";

it("escapes what would steer a terminal", () => {
  expect(printable("a\x1b[2J\n\u009b\u202eé")).toBe("a\\u001b[2J\\n\\u009b\\u202eé");
  expect(printableLines("a\r\n\u009b")).toBe("a\\r\n\\u009b");
});

it("puts a message on one line, and keeps the spaces in a name", () => {
  expect(oneLine('No "a  b":\r\n  got "\x1b[2J"\n')).toBe('No "a  b": got "\\u001b[2J"');
});

it("lets no control character through", () => {
  const isClean = (text: string) => !/\p{Control}/u.test(printable(text) + oneLine(text));
  fc.assert(fc.property(fc.string({ unit: "binary-ascii" }), isClean), { seed: 18 });
});
