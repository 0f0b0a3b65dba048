// The variables of VS Code, Cursor and Claude Code. Their spellings do not clash, so any file may use any of them.

import { homedir } from "node:os";
import { basename, dirname, relative, resolve, sep } from "node:path";
import { McpConfigError } from "./errors.ts";

/** What a file's variables stand for. */
export interface Variables {
  readonly workspace: string;
  /** The `inputs` of a VS Code file. */
  readonly inputs: readonly unknown[];
}

/** The project that a file belongs to. One that is not a project's own serves the current directory. */
export function workspaceOf(path: string): string {
  const folder = dirname(resolve(path));
  if (basename(path) === ".mcp.json") return folder;
  // `relative` ignores case where the system does.
  const isInProject =
    [".vscode", ".cursor"].includes(basename(folder)) && relative(homedir(), dirname(folder)) !== "";
  return isInProject ? dirname(folder) : process.cwd();
}

/**
 * Replaces each `${…}` once, so a value that holds one stays as it is.
 * @param own A server's own environment. Programs such as mcp-remote expand a `${NAME}` of it themselves.
 */
export function expand(
  text: string,
  variables: Variables,
  own: Readonly<Record<string, string>> = {},
): string {
  return text.replace(/\$\{([^{}]+)\}/g, (written, name: string) =>
    Object.hasOwn(own, name) ? written : (lookUp(name, variables) ?? written),
  );
}

/** No shell runs a server, so nothing else would expand the `~`. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir);
}

/** Undefined for what is no variable of any client, such as a shell's `${1}`. */
function lookUp(name: string, { workspace, inputs }: Variables): string | undefined {
  const predefined = new Map([
    ["workspaceFolder", workspace],
    ["workspaceFolderBasename", basename(workspace)],
    ["cwd", process.cwd()],
    ["userHome", homedir()],
    ["pathSeparator", sep],
    ["/", sep],
  ]);
  if (predefined.has(name)) return predefined.get(name);
  if (name.startsWith("input:")) return inputValue(name.slice("input:".length), inputs);
  if (/^(?:config|command|workspaceFolder):/.test(name)) {
    throw new McpConfigError(`only an editor knows \${${name}}.`);
  }

  const [, variable, fallback] = /^(?:env:)?([a-z_]\w*)(?::-(.*))?$/is.exec(name) ?? [];
  if (variable === undefined) return undefined;
  // As in a shell, an empty variable gets the fallback too.
  const value = fallback === undefined ? fromEnvironment(variable) : fromEnvironment(variable) || fallback;
  if (value === undefined) throw new McpConfigError(`the environment variable ${variable} is not set.`);
  return value;
}

/** VS Code asks for an input and keeps the answer to itself, so here it comes from the environment. */
function inputValue(id: string, inputs: readonly unknown[]): string {
  const variable = id.replace(/\W/g, "_").toUpperCase();
  const declared = inputs.map(Object).find((input) => input.id === id);
  const value: unknown = fromEnvironment(variable) ?? declared?.default;
  if (typeof value === "string") return value;
  throw new McpConfigError(`it needs \${input:${id}}. Give that as the environment variable ${variable}.`);
}

function fromEnvironment(name: string): string | undefined {
  return Object.hasOwn(process.env, name) ? process.env[name] : undefined;
}
