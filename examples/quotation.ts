// Several questions about one text. Each fork starts at once, and the model reads their shared start once.
import { z } from "zod";
import { program, tagged } from "../src/index.ts";
import { model } from "./model.ts";

const study = program("study", async (p, quotation: string) => {
  p.system("Answer questions about this quotation.").system(tagged("quotation", quotation));
  const ask = (question: string): typeof p => p.fork().user(question);

  const [speaker, { year }, { topic }] = await Promise.all([
    ask("Who said it?").gen({ prefix: "It was said by", stop: [",", "\n"], maxTokens: 12 }),
    ask("Which year does the quotation give?").gen({
      output: z.object({ year: z.int().min(1000).max(2100) }),
    }),
    ask("Is it about fear, food or sport?").gen({
      output: z.object({ topic: z.enum(["fear", "food", "sport"]) }),
    }),
  ]);
  return { speaker, year, topic };
});

const quotation = "The only thing we have to fear is fear itself. (Franklin Roosevelt, 1933)";
console.log(JSON.stringify(await study(quotation, { model })));
