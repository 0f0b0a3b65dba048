// An AI function: a description, an input with a default, examples, and an output that the mask enforces.
import { z } from "zod";
import { ai } from "../src/index.ts";
import { model } from "./model.ts";

const formatDate = ai({
  name: "formatDate",
  description: "Write the date as YYYY-MM-DD. Use the given year if the date has none.",
  input: z.object({ date: z.string(), year: z.number().default(2025) }),
  output: z.iso.date(),
  examples: [
    { input: { date: "March 5th, 1999" }, output: "1999-03-05" },
    { input: { date: "21 October" }, output: "2025-10-21" },
  ],
  model,
});

for (const date of ["July 20th, 1969", "28 February"]) {
  console.log(`${date}: ${await formatDate({ date })}`);
}
