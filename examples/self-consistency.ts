// Asks one question several times, and takes the commonest answer. The samples differ, and the seed repeats them.
import { z } from "zod";
import { program } from "../src/index.ts";
import { model } from "./model.ts";

const SAMPLES = 5;
// Keys are written in this order, so the reason comes before the number that rests on it.
const output = z.object({ reason: z.string().max(40), answer: z.int().min(0).max(100) });

const vote = program("vote", async (p, question: string) => {
  p.user(question);
  const samples = await Promise.all(
    Array.from({ length: SAMPLES }, () => p.gen({ output, temperature: 0.8 })),
  );
  const votesFor = (answer: number): number => samples.filter((sample) => sample.answer === answer).length;
  const [{ answer }] = samples.toSorted((a, b) => votesFor(b.answer) - votesFor(a.answer));
  return { answer, votes: votesFor(answer), samples };
});

console.log(JSON.stringify(await vote("How many legs do two dogs have?", { model, seed: 1 })));
