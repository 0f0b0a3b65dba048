import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Client, createClient } from "@libsql/client/sqlite3";
import { sqliteUrl } from "../core/sqlite-url.ts";
import { StoreError } from "./errors.ts";

/** "SURE", in the header field that SQLite keeps for telling applications' files apart. */
const APPLICATION_ID = 0x53555245;
/** Covers the tables and the events in them. Every earlier version must stay readable. */
const FORMAT_VERSION = 1;
const SMALLEST_DATABASE = 512;
const LOCK_WAIT_MS = 10_000;

const CREATE = [
  "CREATE TABLE IF NOT EXISTS events (log TEXT NOT NULL, position INTEGER NOT NULL, event TEXT NOT NULL, PRIMARY KEY (log, position))",
  "CREATE INDEX IF NOT EXISTS logs ON events (log) WHERE position = 0",
  `PRAGMA application_id = ${APPLICATION_ID}`,
  `PRAGMA user_version = ${FORMAT_VERSION}`,
];

// One statement, so another process cannot create the store between two of these reads.
const IDENTIFY = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS objects
  FROM pragma_application_id, pragma_user_version`;

/** Connects to a store's file. Nothing is written until the file is known to be ours, or blank. */
export async function openFile(path: string, create: boolean): Promise<Client> {
  await checkPath(path, create);
  const client = createClient({ url: sqliteUrl(path), concurrency: 1, timeout: LOCK_WAIT_MS });
  try {
    const [{ application_id: id, user_version: version, objects }] = (await client.execute(IDENTIFY)).rows;
    if (create && id === 0 && version === 0 && objects === 0) await client.batch(CREATE, "write");
    else if (id !== APPLICATION_ID) throw foreign(path);
    if (Number(version) > FORMAT_VERSION) {
      throw new StoreError(
        "newer",
        `${path} has format version ${version}, and this surecall reads up to ${FORMAT_VERSION}. Upgrade surecall to open it.`,
      );
    }
    await useWriteAheadLog(client);
    return client;
  } catch (error) {
    client.close();
    throw error;
  }
}

/** Uses only `stat`: closing a descriptor of the file would drop the locks of every connection in this process. */
async function checkPath(path: string, create: boolean): Promise<void> {
  const file = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  // SQLite takes a file of one byte for an empty one, and would write over it.
  if (file && (!file.isFile() || (file.size > 0 && file.size < SMALLEST_DATABASE))) throw foreign(path);
  if (file) return;
  if (!create) throw new StoreError("unavailable", `${path} does not exist.`);
  await stat(dirname(path));
}

/** Changing the journal mode ignores the busy timeout, so processes that start together must retry. */
async function useWriteAheadLog(client: Client): Promise<void> {
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; await setTimeout(10 + Math.random() * 20)) {
    try {
      return await client.executeMultiple("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    } catch (error) {
      if (Object(error).code !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
    }
  }
}

function foreign(path: string): StoreError {
  return new StoreError("foreign", `${path} is not a surecall store, and was left as it is.`);
}
