import { createHash, randomUUID } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** A llama.cpp sequence's state, and the tokens that led to it. */
export interface SavedState {
  readonly tokens: readonly number[];
  readonly data: Uint8Array;
}

export interface StateFile {
  readonly tokens: readonly number[];
  /** Undefined where the file is damaged or gone. A damaged one is deleted. */
  read(): Promise<Uint8Array | undefined>;
}

const MAX_BYTES = 2 * 2 ** 30;
const MAX_FILES = 32;

/** A hash of the model's identity, then one of the content. Other files in the folder are never touched. */
const FILE_NAME = /^[\da-f]{16}-[\da-f]{64}\.prefix(?:\.[\da-f-]{36})?$/;

/** A file of this name holds a conversation, which must not stay on disk. */
const WHOLE_PROMPT = /^[\da-f]{16}-[\da-f]{64}\.state(?:\.[\da-f-]{36})?$/;

/**
 * The prefix cache on disk. A file holds a count of tokens, the tokens, and llama.cpp's state. llama.cpp may
 * crash on a state that is damaged or from another model, so the hashes in the name are checked first.
 */
export class StateFiles {
  private readonly owner: string;

  /** `identity` holds all that a state depends on. A change in it leaves the old files to be evicted. */
  constructor(
    private readonly folder: string,
    identity: unknown,
    private readonly maxBytes = MAX_BYTES,
  ) {
    this.owner = sha256(JSON.stringify(identity)).slice(0, 16);
  }

  /** Deletes those of every model. A folder that cannot be written is left as it is. */
  async deleteWholePrompts(): Promise<void> {
    await Promise.allSettled((await this.names(WHOLE_PROMPT)).map((name) => rm(join(this.folder, name))));
  }

  /** The states of at most `maxTokens` tokens. Only their tokens are read. */
  async list(maxTokens: number): Promise<StateFile[]> {
    const names = (await this.names()).filter(
      (name) => name.startsWith(this.owner) && name.endsWith(".prefix"),
    );
    const files: StateFile[] = [];
    for (const name of names) {
      const tokens = await readTokens(join(this.folder, name), maxTokens).catch(() => undefined);
      if (tokens) files.push({ tokens, read: () => this.read(name, tokens).catch(() => undefined) });
    }
    return files;
  }

  /** Adds a state, and deletes the least recently used ones that no longer fit. */
  async save({ tokens, data }: SavedState): Promise<void> {
    const header = headerOf(tokens);
    const path = join(this.folder, this.nameOf(header, data));
    // Another process must never see half a file.
    const unfinished = `${path}.${randomUUID()}`;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    try {
      await writeFile(unfinished, [header, data], { mode: 0o600 });
      await rename(unfinished, path);
    } finally {
      await rm(unfinished, { force: true });
    }
    await this.evict();
  }

  private async read(name: string, tokens: readonly number[]): Promise<Uint8Array | undefined> {
    const path = join(this.folder, name);
    const header = headerOf(tokens);
    const data = (await readFile(path)).subarray(header.length);
    if (this.nameOf(header, data) !== name) {
      await rm(path, { force: true });
      return undefined;
    }
    // A folder that cannot be written still serves its states.
    await utimes(path, new Date(), new Date()).catch(() => undefined);
    return data;
  }

  private async evict(): Promise<void> {
    const paths = (await this.names()).map((name) => join(this.folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
    let total = 0;
    for (const [index, { path, stats }] of files
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
      .entries()) {
      total += stats.size;
      if (total > this.maxBytes || index >= MAX_FILES) await rm(path, { force: true });
    }
  }

  private async names(pattern = FILE_NAME): Promise<string[]> {
    const names = await readdir(this.folder).catch(() => []);
    return names.filter((name) => pattern.test(name));
  }

  private nameOf(header: Uint8Array, data: Uint8Array): string {
    return `${this.owner}-${sha256(header, data)}.prefix`;
  }
}

function headerOf(tokens: readonly number[]): Uint8Array {
  return new Uint8Array(Uint32Array.from([tokens.length, ...tokens]).buffer);
}

async function readTokens(path: string, maxTokens: number): Promise<number[] | undefined> {
  const file = await open(path);
  try {
    const { buffer } = await file.read(new Uint32Array(1 + maxTokens));
    return buffer[0] <= maxTokens ? [...buffer.subarray(1, 1 + buffer[0])] : undefined;
  } finally {
    await file.close();
  }
}

function sha256(...parts: (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}
