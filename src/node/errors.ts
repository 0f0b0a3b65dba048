import { SurecallError } from "../core/errors.ts";

/**
 * A store's file cannot be opened, read or written. What it held before is untouched.
 * @example
 * if (error instanceof StoreError && error.code === "full") console.error("Free some disk space.");
 */
export class StoreError extends SurecallError {
  override name = "StoreError";

  constructor(
    readonly code: "foreign" | "newer" | "damaged" | "full" | "busy" | "closed" | "unavailable",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/**
 * A file cannot be imported, or exports no plugin.
 * @example
 * await loadPlugin("./missing.js"); // throws PluginLoadError
 */
export class PluginLoadError extends SurecallError {
  override name = "PluginLoadError";
}

/** The file of functions cannot be read, or does not hold JSON. */
export class FunctionsFileError extends SurecallError {
  override name = "FunctionsFileError";
}
