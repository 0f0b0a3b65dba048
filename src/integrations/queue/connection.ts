import type * as BullMq from "bullmq";
import type { Redis } from "ioredis";
import { InvalidArgumentError, reasonOf } from "../../core/errors.ts";
import { QueueError } from "./errors.ts";

const CONNECT_WITHIN_MS = 5000;
/** Long enough for Redis to be restarted. */
const ANSWER_WITHIN_MS = 30_000;

/** A client that has reached Redis once, and from then on reconnects by itself. */
export class QueueConnection {
  private lastError: unknown;

  private constructor(
    readonly bullmq: typeof BullMq,
    readonly client: Redis,
    readonly queueName: string,
    /** The URL without its user and password. Only this is ever shown. */
    readonly address: string,
  ) {
    client.on("error", (error) => {
      this.lastError = error;
    });
    client.on("ready", () => {
      this.lastError = undefined;
    });
  }

  static async open(url: string, queueName: string): Promise<QueueConnection> {
    const { href, protocol, host, pathname } = readUrl(url);
    if (!/^[\w.-]+$/.test(queueName)) {
      throw new InvalidArgumentError("A queue's name may hold only letters, digits, dots, - and _.");
    }
    const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch((cause) => {
      const advice = "A queue needs two more packages. Install them with: npm install bullmq ioredis";
      throw new QueueError(`${advice} (${reasonOf(cause)})`, { cause });
    });
    // BullMQ needs commands to wait for a connection without end, so `waitFor` sets the limit.
    const client = new Redis(href, { maxRetriesPerRequest: null, disconnectTimeout: 100 });
    const connection = new QueueConnection(bullmq, client, queueName, `${protocol}//${host}${pathname}`);
    try {
      const ready = new Promise((resolve, reject) => client.once("ready", resolve).once("error", reject));
      await connection.waitFor(ready, { within: CONNECT_WITHIN_MS });
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** Waits for a command, with a timeout. Redis's errors are not kept as causes, since they may hold the password. */
  async waitFor<T>(
    request: Promise<T>,
    { within = ANSWER_WITHIN_MS, signal }: { within?: number; signal?: AbortSignal } = {},
  ): Promise<T> {
    let giveUp = (): void => {};
    const silence = new Promise<never>((_, reject) => {
      giveUp = () => reject(this.lastError ?? `no answer in ${within / 1000} seconds`);
    });
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : within);
    signal?.addEventListener("abort", giveUp);
    try {
      return await Promise.race([request, silence]);
    } catch (error) {
      throw new QueueError(this.describe(error));
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    }
  }

  describe(error: unknown): string {
    // Where a host has several addresses, Node's error has a code and no message.
    return `Cannot use Redis at ${this.address}: ${reasonOf(error) || Object(error).code}`;
  }

  close(): void {
    this.client.disconnect();
  }
}

/** Give ioredis the normalised `href`: it would read an upper-case REDISS:// as a link without TLS. */
function readUrl(text: string): URL {
  const url = new URL(URL.canParse(text) ? text : "none:");
  const { protocol, username, password, host, pathname, search, hash } = url;
  // With an unescaped / ? or # in the password, its first part would be parsed as the host, and printed.
  const endsWell = /^(\/\d*)?$/.test(pathname + search + hash);
  if (!/^rediss?:$/.test(protocol) || !host || !endsWell || !canDecode(`${username}:${password}`)) {
    throw new InvalidArgumentError(
      "The queue must be redis://[user:password@]host[:port][/database], or rediss:// for TLS. " +
        "Percent-encode any / ? # or % in the password.",
    );
  }
  return url;
}

function canDecode(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}
