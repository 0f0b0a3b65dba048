import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import type { Client } from "@libsql/client/sqlite3";
import { stringifyExactJson } from "../core/exact-json.ts";
import { sqliteUrl } from "../core/sqlite-url.ts";
import { OutputFileError, unwritable } from "./errors.ts";
import type { ModelIdentity } from "./model-identity.ts";

/** Digests of what decides a job's results, apart from the model. */
export interface JobDigests {
  readonly input: string;
  readonly functions: string;
  readonly options: string;
}

export interface JobRecord extends JobDigests {
  /** With a queue, it may be known only from the first result. */
  readonly model?: ModelIdentity | undefined;
  /** Names the rows that a killed run left in the queue. */
  readonly submission?: string | undefined;
  /** Digests of an output that is replaced whole. A kill in that moment leaves the new one or the one before. */
  readonly versions?: readonly string[] | undefined;
}

/** "SURB", in the header field that SQLite keeps for telling applications' files apart. */
const APPLICATION_ID = 0x53555242;
const SMALLEST_DATABASE = 512;
/** Long enough for a process that was just killed to be gone. */
const LOCK_WAIT_MS = 1000;
const LOG_PAGE_SIZE = 64;

export function digestOf(value: unknown): string {
  return createHash("sha256").update(stringifyExactJson(value)).digest("hex");
}

export function jobPathOf(output: string): string {
  return `${output}.surecall`;
}

/**
 * The file beside an output that records its job and locks out other runs. It is a SQLite database for the
 * sake of the lock: Node has no file lock that the system releases when a process is killed.
 */
export class JobFile {
  private constructor(
    private readonly path: string,
    private readonly client: Client,
  ) {}

  static async lock(output: string): Promise<JobFile> {
    const path = jobPathOf(output);
    const foreign = new OutputFileError(`${path} is needed for the job's record, but is another file.`);
    const size = (await stat(path).catch(() => undefined))?.size ?? 0;
    // SQLite takes a file of one byte for an empty one, and would write over it.
    if (size > 0 && size < SMALLEST_DATABASE) throw foreign;

    const { createClient } = await import("@libsql/client/sqlite3");
    let client: Client | undefined;
    try {
      client = createClient({ url: sqliteUrl(path), concurrency: 1, timeout: LOCK_WAIT_MS });
      const [{ id, objects }] = (
        await client.execute(
          "SELECT application_id AS id, (SELECT count(*) FROM sqlite_schema) AS objects FROM pragma_application_id",
        )
      ).rows;
      if (id !== APPLICATION_ID && objects !== 0) throw foreign;
      await client.executeMultiple(`BEGIN EXCLUSIVE;
        PRAGMA locking_mode = EXCLUSIVE;
        PRAGMA application_id = ${APPLICATION_ID};
        CREATE TABLE IF NOT EXISTS job (record TEXT NOT NULL);
        COMMIT`);
      return new JobFile(path, client);
    } catch (cause) {
      client?.close();
      const { code } = Object(cause);
      if (cause === foreign || code === "SQLITE_NOTADB") throw foreign;
      if (code === "SQLITE_BUSY") throw new OutputFileError(`Another run is writing to ${output}.`);
      throw unwritable(path, cause);
    }
  }

  async read(): Promise<JobRecord | undefined> {
    const [row] = (await this.client.execute("SELECT record FROM job")).rows;
    return row && JSON.parse(String(row.record));
  }

  write(record: JobRecord): Promise<void> {
    return this.change("REPLACE INTO job (rowid, record) VALUES (1, ?)", record);
  }

  /** The log holds the results of a job whose output does not tell how to go on. Reading it creates it. */
  async *readLog<Entry>(): AsyncGenerator<Entry> {
    await this.change("CREATE TABLE IF NOT EXISTS log (entry TEXT NOT NULL)");
    const page = "SELECT entry FROM log WHERE rowid > ? ORDER BY rowid LIMIT ?";
    for (let count = 0; ; count += LOG_PAGE_SIZE) {
      const { rows } = await this.client.execute(page, [count, LOG_PAGE_SIZE]);
      for (const { entry } of rows) yield JSON.parse(String(entry));
      if (rows.length < LOG_PAGE_SIZE) return;
    }
  }

  log(entry: unknown): Promise<void> {
    return this.change("INSERT INTO log (entry) VALUES (?)", entry);
  }

  clearLog(): Promise<void> {
    return this.change("DROP TABLE IF EXISTS log");
  }

  async unlock(): Promise<void> {
    // SQLite releases the lock at the next read. After `close` alone it would last until garbage collection.
    await this.client
      .executeMultiple("PRAGMA locking_mode = NORMAL; SELECT count(*) FROM job")
      .finally(() => this.client.close());
  }

  private async change(sql: string, ...values: unknown[]): Promise<void> {
    const args = values.map((value) => JSON.stringify(value));
    await this.client.execute(sql, args).catch((cause) => Promise.reject(unwritable(this.path, cause)));
  }
}
