import type { Client } from "@libsql/client/sqlite3";
import { unwritable } from "./errors.ts";

const PAGE_SIZE = 64;

/** A list of JSON entries in a job's file, for a job whose output does not tell how to go on. */
export class JobLog {
  constructor(
    private readonly path: string,
    private readonly client: Client,
  ) {}

  async append(entry: unknown): Promise<void> {
    await this.#execute("INSERT INTO log (entry) VALUES (?)", [JSON.stringify(entry)]);
  }

  /** Makes the log if there is none, so it comes before the first `append`. */
  async *entries<Entry>(): AsyncGenerator<Entry> {
    await this.#execute("CREATE TABLE IF NOT EXISTS log (entry TEXT NOT NULL)");
    const page = "SELECT entry FROM log WHERE rowid > ? ORDER BY rowid LIMIT ?";
    for (let count = 0; ; count += PAGE_SIZE) {
      const { rows } = await this.client.execute(page, [count, PAGE_SIZE]);
      for (const { entry } of rows) yield JSON.parse(String(entry));
      if (rows.length < PAGE_SIZE) return;
    }
  }

  async clear(): Promise<void> {
    await this.#execute("DROP TABLE IF EXISTS log");
  }

  #execute(sql: string, args: string[] = []): Promise<unknown> {
    return this.client.execute(sql, args).catch((cause) => Promise.reject(unwritable(this.path, cause)));
  }
}
