// Appends COUNT events of a TYPE to a store, and prints any error and how many landed.
import { SqliteStore } from "../../src/node/index.ts";

const [path, type, count] = process.argv.slice(2);
const store = await SqliteStore.open(path);
let written = 0;
try {
  while (written < Number(count))
    if (await store.append("log", await store.length("log"), { type })) written++;
} catch (error) {
  console.log(String(error));
}
console.log(String(written));
await store.close();
