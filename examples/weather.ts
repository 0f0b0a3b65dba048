import { Generator } from "../src/index.ts";
import functions from "./functions.json" with { type: "json" };

const generator = await Generator.llama(functions, "models/granite.gguf");
const call = await generator.generate("What is the weather like today in Brooklyn?");
console.log(JSON.stringify({ name: call.name, arguments: call.arguments }));
await generator.dispose();
