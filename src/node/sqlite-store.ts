import { fileURLToPath } from "node:url";
import type { Client, InArgs, ResultSet } from "@libsql/client/sqlite3";
import { InvalidArgumentError, reasonOf } from "../core/errors.ts";
import { shareEventLoop } from "../core/event-loop.ts";
import type { Store, StoredEvent } from "../journal/store.ts";
import { StoreError } from "./errors.ts";
import { toStoreError } from "./sqlite-errors.ts";
import { openFile } from "./sqlite-file.ts";

const LENGTH = "SELECT coalesce(max(position) + 1, 0) FROM events WHERE log = :log";
// One statement is one transaction, which takes the write lock before it reads the length.
const APPEND = `INSERT INTO events SELECT :log, :position, :event WHERE :position = (${LENGTH})`;
// As bytes, because the driver cannot read text that is not UTF-8.
const READ =
  "SELECT position, CAST(event AS BLOB) AS event FROM events WHERE log = :log AND position >= :start ORDER BY position";
// No UTF-8 holds the byte FF, so it sorts after every name with the prefix.
const LIST =
  "SELECT log FROM events WHERE position = 0 AND log >= :prefix AND log < :prefix || CAST(x'ff' AS TEXT)";

const decoder = new TextDecoder("utf-8", { fatal: true });

/**
 * A store in one SQLite file, which any number of processes on a machine may share.
 * @example
 * const store = await SqliteStore.open("chats.db");
 * await conversation(assistant, "ana", { store }).send("Hello");
 * await store.close();
 */
export class SqliteStore implements Store {
  readonly #client: Client;
  readonly #path: string;

  private constructor(client: unknown, path: string) {
    // Typed here, so that the published declarations need none of the driver's.
    this.#client = client as Client;
    this.#path = path;
  }

  /**
   * Opens the file, and creates it unless `create` is false. Its folder must exist.
   * @example
   * const store = await SqliteStore.open("chats.db", { create: false });
   */
  static async open(file: string | URL, { create = true }: { create?: boolean } = {}): Promise<SqliteStore> {
    const path = file instanceof URL ? fileURLToPath(file) : file;
    if (typeof path !== "string" || path === "")
      throw new InvalidArgumentError("A store needs the path of its file.");
    try {
      return new SqliteStore(await openFile(path, create), path);
    } catch (error) {
      throw toStoreError(error, path);
    }
  }

  async append(log: string, position: number, event: StoredEvent): Promise<boolean> {
    const { rowsAffected } = await this.#execute(APPEND, {
      log: escapeName(log),
      position,
      event: JSON.stringify(event),
    });
    return rowsAffected === 1;
  }

  async read(log: string, from = 0): Promise<StoredEvent[]> {
    const { rows } = await this.#execute(READ, { log: escapeName(log), start: from });
    return rows.map(({ position, event }, index) => {
      try {
        if (position !== from + index) throw new Error("it is missing");
        return parseEvent(event as ArrayBuffer);
      } catch (cause) {
        const where = `event ${from + index} of ${JSON.stringify(log)}`;
        throw new StoreError("damaged", `${this.#path} is damaged at ${where} (${reasonOf(cause)}).`, {
          cause,
        });
      }
    });
  }

  async length(log: string): Promise<number> {
    const { rows } = await this.#execute(LENGTH, { log: escapeName(log) });
    return Number(rows[0][0]);
  }

  async list(prefix: string): Promise<string[]> {
    // A prefix may end in half of a surrogate pair. That half would be escaped, and match no whole pair.
    const { rows } = await this.#execute(LIST, { prefix: escapeName(prefix.replace(/\p{Surrogate}$/u, "")) });
    return rows.map(({ log }): string => JSON.parse(`"${log}"`)).filter((log) => log.startsWith(prefix));
  }

  /** Checkpoints the write-ahead log, as far as other processes allow, and closes the file. */
  async close(): Promise<void> {
    if (this.#client.closed) return;
    // A failure loses nothing: the log stays beside the file, and the next opening reads it.
    await this.#client
      .executeMultiple("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")
      .catch(() => {});
    this.#client.close();
  }

  async #execute(sql: string, args: InArgs): Promise<ResultSet> {
    const result = await this.#client.execute({ sql, args }).catch((error: unknown) => {
      throw toStoreError(error, this.#path);
    });
    // The driver works on this thread, and frees its statements only when the event loop turns.
    await shareEventLoop();
    return result;
  }
}

function parseEvent(bytes: ArrayBuffer): StoredEvent {
  const event = JSON.parse(decoder.decode(bytes));
  if (typeof event?.type !== "string") throw new Error("it has no type");
  return event;
}

/** Escapes a name like a JSON string, since the driver cuts text at NUL and replaces lone surrogates. */
function escapeName(name: string): string {
  return JSON.stringify(name).slice(1, -1);
}
