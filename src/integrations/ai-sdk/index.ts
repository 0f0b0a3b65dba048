export { surecall } from "./language-model.ts";
export type { ProviderSettings } from "./read-call.ts";
