export { PluginLoadError, StoreError } from "./errors.ts";
export { loadPlugin } from "./load-plugin.ts";
export { SqliteStore } from "./sqlite-store.ts";
