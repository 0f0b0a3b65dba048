export { PluginLoadError, StoreError } from "./errors.ts";
export { SqliteStore } from "./sqlite-store.ts";
