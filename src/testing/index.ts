export { ScriptExhaustedError } from "./errors.ts";
export { type ScriptedModel, scriptedModel } from "./scripted-model.ts";
export type { ScriptedReply } from "./scripted-reply.ts";
