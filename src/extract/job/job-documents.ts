import { stat } from "node:fs/promises";
import { InputFileError } from "../../core/errors.ts";
import { fileIdentity, realPathOf } from "../../core/file-identity.ts";
import { unreadable } from "../../core/text-file.ts";
import { draftPathOf } from "../../jobs/draft-file.ts";
import { OutputFileError } from "../../jobs/errors.ts";
import { digestOf, JobFile, jobPathOf } from "../../jobs/job-file.ts";
import { type Document, kindInFirstRelease, type Opened, openDocuments } from "./documents.ts";
import { checkPagePath } from "./review-file.ts";

export interface JobPaths {
  readonly paths: readonly string[];
  readonly encoding?: string | undefined;
  /** The schema's file, which is no document although it may lie among them. */
  readonly schemaPath?: string | undefined;
  readonly out: string;
  readonly html?: string | undefined;
}

/** No file that the job writes may be one that it reads, or another that it writes. */
export async function documentsOf({ paths, encoding, schemaPath, out, html }: JobPaths): Promise<Opened> {
  // The job's record lies beside the file that a link leads to.
  const jobPath = jobPathOf(await realPathOf(out));
  const written = [out, jobPath, `${jobPath}-journal`, draftPathOf(jobPath)].concat(html ?? []);
  const seen = new Set(await Promise.all(paths.map(fileIdentity)));
  for (const path of written) {
    const identity = await fileIdentity(path);
    if (seen.has(identity)) throw new OutputFileError(`${path} is named twice, and was left as it is.`);
    seen.add(identity);
  }
  if (html !== undefined) await checkPagePath(html);
  const options = { encoding, own: written.concat(schemaPath ?? []) };
  let opened = await openDocuments(paths, options);

  // A job that was begun with files read in another way goes on in that way. A pipe cannot be read again.
  const kinds = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  const hasPipe = !kinds.every((kind) => kind?.isFile() || kind?.isDirectory());
  const begun = hasPipe ? undefined : await inputOfBegunJob(out);
  if (begun !== undefined && begun !== inputDigest(opened.documents)) {
    const old = await openDocuments(paths, { ...options, kindOf: kindInFirstRelease }).catch(() => undefined);
    if (old && begun === inputDigest(old.documents)) opened = old;
  }
  if (opened.documents.length > 0) return opened;
  if (opened.skipped.length > 0) throw new InputFileError(opened.skipped.join("\n"));
  throw unreadable(paths.join(", "), "There is no file.");
}

export function inputDigest(documents: readonly Document[]): string {
  return digestOf(documents.map(({ name, digest }) => [name, digest]));
}

async function inputOfBegunJob(out: string): Promise<string | undefined> {
  const path = await realPathOf(out);
  const files = await Promise.all([path, jobPathOf(path)].map((each) => stat(each).catch(() => undefined)));
  if (!files.every((file) => file?.size)) return undefined;
  const jobFile = await JobFile.lock(path);
  try {
    return (await jobFile.read())?.input;
  } finally {
    await jobFile.unlock();
  }
}
