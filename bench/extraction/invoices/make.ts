/** Writes the sample invoices into the example's folder. */
import { mkdirSync, writeFileSync } from "node:fs";
import { SAMPLES } from "./samples.ts";

const inbox = new URL("../../../examples/invoices/inbox/", import.meta.url);
mkdirSync(inbox, { recursive: true });
for (const { file, write } of SAMPLES) writeFileSync(new URL(file, inbox), await write());
