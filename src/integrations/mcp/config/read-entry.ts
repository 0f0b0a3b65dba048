import { resolve } from "node:path";
import util from "node:util";
import { isJsonObject } from "../../../core/json-schema.ts";
import { readTextFile } from "../../../core/text-file.ts";
import { McpConfigError } from "./errors.ts";
import type { HttpServerConfig, McpServerConfig, StdioServerConfig } from "./server-config.ts";
import { expand, expandHome, type Variables } from "./variables.ts";

type Entry = Readonly<Record<string, unknown>>;

/** By the clients' names for them, in lower case and without punctuation. */
const TYPES = new Map<string, McpServerConfig["type"]>([
  ["stdio", "stdio"],
  ["local", "stdio"],
  ["http", "http"],
  ["streamablehttp", "http"],
  ["sse", "sse"],
]);

const URL_KEYS = ["url", "serverUrl", "httpUrl"];
const DISABLED_TOOLS_KEYS = ["disabledTools", "excludeTools"];
const STDIO_KEYS = ["command", "args", "env", "envFile", "cwd"];
const HTTP_KEYS = [...URL_KEYS, "headers"];
const COMMON_KEYS = ["type", "disabled", "enabled", "sandboxEnabled", ...DISABLED_TOOLS_KEYS];
/** These only describe a server, so nothing is lost with them. */
const LABEL_KEYS = ["name", "description", "gallery", "version"];

/** Reads one server, or gives undefined if it is switched off. An error's message is a clause about it. */
export async function readEntry(
  name: string,
  entry: unknown,
  variables: Variables,
): Promise<{ server: McpServerConfig; ignored: string[] } | undefined> {
  if (!isJsonObject(entry)) throw new McpConfigError("it is not an object.");
  if (flagIn(entry, "disabled") || flagIn(entry, "enabled") === false) return undefined;
  if (flagIn(entry, "sandboxEnabled")) throw new McpConfigError("it asks for a sandbox, and there is none.");

  const type = typeOf(entry);
  const transport = type === "stdio" ? await readStdio(entry, variables) : readHttp(type, entry, variables);
  const disabledTools = DISABLED_TOOLS_KEYS.flatMap((key) => listIn(entry, key));
  const known = [...COMMON_KEYS, ...LABEL_KEYS, ...(type === "stdio" ? STDIO_KEYS : HTTP_KEYS)];
  const ignored = Object.keys(entry).filter((key) => !known.includes(key) && !isEmpty(entry[key]));
  return { server: { name, ...transport, disabledTools }, ignored };
}

function typeOf(entry: Entry): McpServerConfig["type"] {
  const written = textIn(entry, "type");
  if (written === undefined) return urlIn(entry) && !entry.command ? "http" : "stdio";
  const type = TYPES.get(written.toLowerCase().replace(/[-_ ]/g, ""));
  if (!type) throw new McpConfigError(`its type is ${JSON.stringify(written)}, not stdio, http or sse.`);
  return type;
}

async function readStdio(entry: Entry, variables: Variables): Promise<StdioServerConfig> {
  const command = textIn(entry, "command");
  if (command === undefined) throw new McpConfigError('it needs a "command", or a "url" with the type http.');
  const pathOf = (written: string): string =>
    resolve(variables.workspace, expandHome(expand(written, variables)));
  const envFile = textIn(entry, "envFile");
  const env = {
    ...(envFile !== undefined &&
      (util.parseEnv(await readTextFile(pathOf(envFile))) as Record<string, string>)),
    ...mapIn(entry, "env", variables),
  };
  return {
    type: "stdio",
    command: expandHome(expand(command, variables)),
    args: listIn(entry, "args").map((argument) => expand(argument, variables, env)),
    env,
    cwd: pathOf(textIn(entry, "cwd") ?? "."),
  };
}

function readHttp(type: "http" | "sse", entry: Entry, variables: Variables): HttpServerConfig {
  const url = expand(urlIn(entry) ?? "", variables);
  // The message leaves the address out, since it may hold a key.
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new McpConfigError('it needs a valid "url" that starts with http:// or https://.');
  }
  return { type, url, headers: mapIn(entry, "headers", variables) };
}

function urlIn(entry: Entry): string | undefined {
  return URL_KEYS.map((key) => textIn(entry, key)).find(Boolean);
}

function flagIn(entry: Entry, key: string): boolean | undefined {
  const text = textIn(entry, key)?.toLowerCase();
  if (text === undefined) return undefined;
  if (text !== "true" && text !== "false") throw new McpConfigError(`"${key}" must be true or false.`);
  return text === "true";
}

function textIn(entry: Entry, key: string): string | undefined {
  return asText(entry[key] ?? "", `"${key}"`).trim() || undefined;
}

function listIn(entry: Entry, key: string): string[] {
  const list = entry[key] ?? [];
  if (!Array.isArray(list)) throw new McpConfigError(`"${key}" must be a list.`);
  return list.map((item) => asText(item, `each item of "${key}"`));
}

function mapIn(entry: Entry, key: string, variables: Variables): Record<string, string> {
  const map = entry[key] ?? {};
  if (!isJsonObject(map)) throw new McpConfigError(`"${key}" must be an object.`);
  const members = Object.entries(map).filter(([, value]) => value !== null);
  return Object.fromEntries(
    members.map(([name, value]) => [name, expand(asText(value, `${name} in "${key}"`), variables)]),
  );
}

/** A port or a switch is often written without quotes. */
function asText(value: unknown, label: string): string {
  if (["string", "number", "boolean"].includes(typeof value)) return String(value);
  throw new McpConfigError(`${label} must be a string.`);
}

/** Clients write members such as `"autoApprove": []` by themselves. */
function isEmpty(value: unknown): boolean {
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}
