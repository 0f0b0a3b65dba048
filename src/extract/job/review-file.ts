import { constants, createWriteStream } from "node:fs";
import { access, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { SurecallError } from "../../core/errors.ts";
import { fileStartsWith } from "../../core/text-file.ts";
import { OutputFileError, unwritable } from "../../jobs/errors.ts";

/** A file that starts like this is a page that an extraction wrote. */
export const PAGE_START = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="surecall extract">
`;

/** The page is written last, so its path is checked first. Only an earlier page may be written over. */
export async function checkPagePath(path: string): Promise<void> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) throw new OutputFileError(`--html must be a file, unlike ${path}.`);
  if (found?.isFile() && found.size > 0 && !(await fileStartsWith(path, PAGE_START))) {
    throw new OutputFileError(
      `${path} is not a review page. It was left as it is: choose another --html, or delete it.`,
    );
  }
  await access(found ? path : dirname(path), constants.W_OK).catch((cause) => {
    throw unwritable(path, cause);
  });
}

export async function writePage(path: string, page: AsyncIterable<string>): Promise<void> {
  // A link that led nowhere at the start may now lead to the output.
  await checkPagePath(path);
  await pipeline(page, createWriteStream(path)).catch((cause) => {
    throw cause instanceof SurecallError ? cause : unwritable(path, cause);
  });
}
