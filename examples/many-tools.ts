// An agent with 150 tools. They would overflow the context, so each request is shown the 8 that fit it best.
import { z } from "zod";
import { ai, tool } from "../src/index.ts";
import { model } from "./model.ts";

const ACTIONS = ["get", "create", "update", "delete", "archive"];
const RECORDS =
  `account asset budget campaign contact contract coupon customer device document employee event expense
  invoice lead meeting message note order payment product project quote refund report shipment supplier task ticket
  warehouse`.split(/\s+/);

const tools = RECORDS.flatMap((record) =>
  ACTIONS.map((action) =>
    tool({
      name: `${action}_${record}`,
      description: `${action} the ${record} with this id.`,
      parameters: z.object({ id: z.int() }),
      run({ id }) {
        console.log(`${action}_${record}(${id})`);
        return "Done.";
      },
    }),
  ),
);

const clerk = ai({ description: "Keep the company's records.", tools, shortlist: 8, maxSteps: 3, model });

console.log(await clerk(process.argv[2] ?? "Archive invoice 1042.", { maxTokens: 80 }));
