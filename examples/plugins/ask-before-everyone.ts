import type { Plugin } from "../../src/index.ts";

const EVERYONE = /^@?(all|everyone)(@|$)/i;
const MANY = 10;

/** Asks a person before any tool sends `to` everyone, or to many. Other messages go out at once. */
export const plugin: Plugin = {
  name: "ask-before-everyone",
  version: "1.0.0",
  toolCall({ arguments: { to = [] } }) {
    const recipients = String(to).match(/[^\s,;<>]+/g) ?? [];
    if (recipients.some((recipient) => EVERYONE.test(recipient))) return { ask: "This goes to everyone." };
    return { ask: recipients.length > MANY && `This goes to ${recipients.length} recipients.` };
  },
};
