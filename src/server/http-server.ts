import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { InvalidArgumentError, reasonOf } from "../core/errors.ts";
import { checkOptions, integerFrom, LIST, NAME, type Rules } from "../core/option-rules.ts";
import { Api } from "./api.ts";
import { FETCH_RULES, type FetchOptions } from "./options.ts";
import type { ModelsToServe } from "./served-models.ts";
import { WARNINGS_HEADER } from "./warnings.ts";
import { webGuard } from "./web-guard.ts";

export const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_GRACE_MS = 5000;
/** An upload holds a slot in the queue, so a stalled one must time out. */
const UPLOAD_TIMEOUT_MS = 60_000;
const FLUSH_MS = 1000;
const SWEEP_MS = 25;

export interface ServerOptions extends FetchOptions {
  /** 0 takes a free port. */
  readonly port: number;
  /** Default: 127.0.0.1. */
  readonly host?: string | undefined;
  /** The web origins that may call, or `"*"`. Default: none. */
  readonly cors?: readonly string[] | undefined;
  /** Names that a server on loopback answers to, besides localhost. Default: none. */
  readonly allowHost?: readonly string[] | undefined;
  /** How long replies in flight may go on after `close()`. Default: 5000. */
  readonly graceMs?: number | undefined;
}

const isOrigin = (text: string): boolean =>
  text === "*" || (URL.canParse(text) && text === `${new URL(text).protocol}//${new URL(text).host}`);

export const SERVER_RULES: Rules<ServerOptions> = {
  ...FETCH_RULES,
  port: ["an integer from 0 to 65535", (value) => integerFrom(0)[1](value) && Number(value) < 2 ** 16],
  host: NAME,
  cors: [
    'origins such as http://localhost:5173, with no path, or "*"',
    (value) => Array.isArray(value) && value.every(isOrigin),
  ],
  allowHost: LIST,
  graceMs: integerFrom(0),
};

export interface RunningServer {
  /** The base URL for a client, with the address and port that were really bound. */
  readonly url: string;
  /** False if other machines may be able to connect. */
  readonly isLoopback: boolean;
  /** Resolves when every connection has ended. It does not dispose of the model. */
  close(): Promise<void>;
}

/**
 * Serves the routes of `createFetch` over HTTP. A source is loaded at the first completion, and kept.
 * @example
 * const server = await startServer("model.gguf", { port: 0 });
 * console.log(server.url);
 * await server.close();
 */
export async function startServer(model: ModelsToServe, options: ServerOptions): Promise<RunningServer> {
  checkOptions(options, SERVER_RULES);
  const { port, host = DEFAULT_HOST, cors: origins = [], allowHost = [], graceMs, ...rest } = options;
  const api = new Api(model, rest);
  const server = createServer({ requestTimeout: UPLOAD_TIMEOUT_MS });
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    throw new InvalidArgumentError(`Cannot serve on port ${port} of ${host}: ${reasonOf(cause)}`, { cause });
  }
  const { address, family, port: boundPort } = server.address() as AddressInfo;
  const isLoopback = /^(::1$|(::ffff:)?127\.)/.test(address);

  // On a network, the names by which clients reach the server cannot be known.
  const hosts = isLoopback ? [host, ...allowHost].map((name) => name.toLowerCase()) : "any";
  const app = new Hono().use(webGuard(origins, hosts));
  if (origins.length > 0) {
    const origin = origins.includes("*") ? "*" : [...origins];
    app.use(
      cors({
        origin,
        allowMethods: ["GET", "POST"],
        exposeHeaders: ["retry-after", "x-should-retry", WARNINGS_HEADER],
      }),
    );
  }
  app.all("*", ({ req }) => api.fetch(req.raw, req.raw.signal));
  // By default Hono replaces the global Request and Response, which belong to the application.
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${boundPort}/v1`,
    isLoopback,
    close: () => shutDown(server, api, graceMs ?? DEFAULT_GRACE_MS),
  };
}

async function shutDown(server: Server, api: Api, graceMs: number): Promise<void> {
  const timers = [
    // `close` ends only the connections that are idle now, and the rest would be kept alive.
    setInterval(() => server.closeIdleConnections(), SWEEP_MS),
    setTimeout(() => api.stop(), graceMs),
    setTimeout(() => server.closeAllConnections(), graceMs + FLUSH_MS),
  ];
  await new Promise((resolve) => server.close(resolve));
  timers.forEach(clearTimeout);
}
