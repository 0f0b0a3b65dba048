import { lstat, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/**
 * Where `path` really leads from `directory`, if that is inside it. The file need not exist yet.
 * Use the result in place of `path`: it holds no `..` and no link.
 */
export async function inside(directory: string, path: string): Promise<string> {
  const root = await realpath(directory);
  const target = await locate(resolve(root, path)).catch(() => undefined);
  const way = target === undefined ? ".." : relative(root, target);
  // One message for every refusal, so that it tells nothing of what lies outside.
  if (way.split(sep)[0] === ".." || isAbsolute(way))
    throw new Error(`${path} is not a path inside the project.`);
  return join(root, way);
}

/** A dangling link passes `lstat` and fails `realpath`, so nothing is ever created through one. */
async function locate(path: string): Promise<string> {
  const entry = await lstat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" || path === dirname(path)) throw error;
  });
  return entry ? realpath(path) : join(await locate(dirname(path)), basename(path));
}
