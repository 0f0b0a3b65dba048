import { stat } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { reasonOf } from "../core/errors.ts";
import { checkPlugin } from "../programs/hooks/check-plugins.ts";
import type { Plugin } from "../programs/hooks/plugin.ts";
import { PluginLoadError } from "./errors.ts";

/**
 * Imports a file, which runs its code, and returns its `plugin` export or else its default one.
 * @example
 * const chat = conversation(assistant, "ana", { plugins: [await loadPlugin("./brief.js")] });
 */
export async function loadPlugin(path: string | URL): Promise<Plugin> {
  try {
    const url = path instanceof URL ? path : pathToFileURL(path);
    // Otherwise a missing file would be reported as a missing import of this one.
    await stat(url);
    const exported = await import(url.href);
    // Node cannot see the names of every CommonJS file's exports, and gives them all as the default.
    const plugin = exported.plugin ?? exported.default?.plugin ?? exported.default;
    if (plugin === undefined) throw new Error("It exports neither `plugin` nor a default.");
    checkPlugin(plugin);
    return plugin;
  } catch (cause) {
    throw new PluginLoadError(`Cannot load a plugin from ${path}: ${reasonOf(cause)}`, { cause });
  }
}
