import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { withUniqueNames } from "../../../src/cli/chat/served-tools.ts";
import { obedientModel } from "../../programs/fixtures.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { mcpFile, piped, serveDesk, serveTools, startChat, type TestTool } from "./fixtures.ts";

const FILESYSTEM = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-filesystem/dist/index.js",
);
const look = (result: string) => ({ look: { reads: true, run: () => result } });

it("uses the filesystem server, and names each server that does not start", async () => {
  const cwd = temporaryFolder({ "note.txt": "Buy milk." });
  const { origin, url } = await serveTools({}, "right");
  const crash = 'throw new Error("No " + process.env.WHAT + ".")';
  const mcp = mcpFile({
    missing: { command: "no-such-command" },
    crashing: { command: process.execPath, args: ["-e", crash], env: { WHAT: "key" } },
    lost: { command: process.execPath, cwd: join(cwd, "gone") },
    locked: { url },
    misplaced: { url: `${origin}/api`, headers: { Authorization: "Bearer right" } },
    files: { command: process.execPath, args: [FILESYSTEM, "."], cwd, disabledTools: ["move_file"] },
  });
  const input =
    '/tools\nread_text_file {"path": "note.txt"}\nwrite_file {"path": "new.txt", "content": "x"}\n';
  const { status, stdout, stderr } = await piped(input, { mcp });
  expect(stderr.match(/^warning: .*/gm)?.sort()).toEqual([
    'warning: Server "crashing" did not start. Connection closed. It wrote: Error: No key.',
    'warning: Server "locked" did not start. It answered 401. Give it a valid token in "headers".',
    `warning: Server "lost" did not start. Its folder ${join(cwd, "gone")} does not exist.`,
    'warning: Server "misplaced" did not start. It answered 404. Check its "url".',
    'warning: Server "missing" did not start. The command "no-such-command" was not found.',
  ]);
  expect(stdout).toMatch(/write_file +asks.*heard tool: Buy milk\.\nheard tool: Error: .*denied/s);
  expect(stdout).not.toContain("move_file");
  expect([status, existsSync(join(cwd, "new.txt"))]).toEqual([0, false]);
});

it("gives up on a server that does not answer", async () => {
  const { origin } = await serveTools({});
  const mcp = mcpFile({ a: { url: `${origin}/silent` }, b: { type: "sse", url: `${origin}/silent` } });
  const { stdout, stderr } = await piped("Hello\n", { mcp, startTimeout: 0.05 });
  expect(stderr.match(/did not start\. It was not ready after 0\.05 s/g)).toHaveLength(2);
  expect(stdout).toBe("heard user: Hello\n");
});

it("sends headers by both transports, and keeps tools of one name apart", async () => {
  const headers = { Authorization: "Bearer right" };
  const [recent, older] = await Promise.all([
    serveTools(look("new"), "right"),
    serveTools(look("old"), "right"),
  ]);
  const mcp = mcpFile({
    "my notes": { url: recent.url, headers },
    older: { url: `${older.origin}/sse`, headers },
  });
  const { stdout } = await piped("my_notes_look {}\nolder_look {}\n", { mcp });
  expect(stdout).toBe("heard tool: new\nheard tool: old\n");
});

it("connects again to a server that has restarted", async () => {
  const { mcp, sessions, calls } = await serveDesk();
  const chat = startChat({ mcp });
  await chat.after("Found 3 tools");
  sessions.clear();
  expect((await chat.end("look {}\nlook {}\n")).stdout).toMatch(
    /^heard tool: Error: .*\nheard tool: a view\n$/,
  );
  expect(calls).toEqual(["look"]);
});

it("offers a server's new tools from the next message on", async () => {
  const tools: Record<string, TestTool> = {
    unlock: {
      reads: true,
      run() {
        delete tools.unlock;
        Object.assign(tools, look("a view"), { send: { run: () => "sent" } });
        return "open";
      },
    },
  };
  const { url, calls } = await serveTools(tools);
  const input = "unlock {}\nlook {}\nsend {}\n/tools\n";
  const model = obedientModel();
  const { stdout, stderr } = await piped(input, { model, mcp: mcpFile({ desk: { url } }) });
  expect(model.prompts.at(-1)).toContain("heard tool: open");
  expect(stdout).toMatch(
    /^heard tool: open\nheard tool: a view\n.*denied.*\ndesk\n {2}look {2}runs\n {2}send {2}asks\n$/,
  );
  expect(stderr.match(/The tools have changed.*/g)).toEqual(["The tools have changed. Found 2 tools."]);
  expect(calls).toEqual(["unlock", "look"]);
});

it("lists the tools again once a server has restarted", async () => {
  const tools: Record<string, TestTool> = look("a view");
  const { url, sessions } = await serveTools(tools);
  const chat = startChat({ mcp: mcpFile({ desk: { url } }) });
  await chat.after("Found 1 tool");
  sessions.clear();
  tools.peek = { reads: true, run: () => "a glimpse" };
  expect((await chat.end("look {}\nlook {}\npeek {}\n")).stdout).toMatch(/heard tool: a glimpse\n$/);
});

it("gives any tools unique names, and changes only those that clash", () => {
  const pair = fc.tuple(
    fc.constantFrom("a", "a b", "a_b"),
    fc.constantFrom("x", "b_x", "a_x", "a_b_x", "a_x_2"),
  );
  const property = fc.property(fc.uniqueArray(pair, { selector: String }), (pairs) => {
    const names = withUniqueNames(pairs.map(([server, name]) => ({ server, name, run() {} }))).map(
      ({ name }) => name,
    );
    expect(new Set(names).size).toBe(pairs.length);
    for (const [index, [, name]] of pairs.entries()) {
      expect(names[index] === name).toBe(pairs.filter(([, other]) => other === name).length === 1);
    }
  });
  fc.assert(property, { seed: 18 });
});
