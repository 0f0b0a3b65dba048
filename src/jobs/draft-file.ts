import { createHash } from "node:crypto";
import { open, rm } from "node:fs/promises";

/** Where an output's next version is written. A killed run may leave it, and the next run writes over it. */
export function draftPathOf(jobPath: string): string {
  return `${jobPath}-new`;
}

export async function digestOfBytes(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/** Writes a file through to the disk, and returns its digest. */
export async function writeDraft(
  path: string,
  chunks: AsyncIterable<Uint8Array>,
  mode: number,
): Promise<string> {
  await rm(path, { force: true });
  const file = await open(path, "ax", mode);

  async function* written(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      await file.appendFile(chunk);
      yield chunk;
    }
    await file.sync();
  }
  return digestOfBytes(written()).finally(() => file.close());
}
