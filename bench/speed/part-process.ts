// The entry of the bundle: runs one part, and sends its results to the parent.

import { PARTS, type PartName } from "./parts.ts";

const [name, settings] = process.argv.slice(2);
const measure = await PARTS[name as PartName]();
const results = await measure(JSON.parse(settings));
process.send?.(results, () => process.disconnect());
