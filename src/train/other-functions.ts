// Model-written functions that belong to no application.

import type { JsonSchemaObject } from "../core/json-schema.ts";
import type { FunctionDescription } from "../prompters/prompter.ts";

export interface OtherFunction {
  readonly definition: FunctionDescription;
  readonly uses: readonly (readonly [request: string, values: object])[];
}

const [TEXT, INTEGER, NUMBER, FLAG] = ["string", "integer", "number", "boolean"].map((type) => ({ type }));

function other(
  name: string,
  description: string,
  properties: Record<string, JsonSchemaObject>,
  ...uses: OtherFunction["uses"]
): OtherFunction {
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return { definition: { name, description, parameters }, uses };
}

export const OTHER_FUNCTIONS: readonly OtherFunction[] = [
  other(
    "preheat_oven",
    "Preheat the oven",
    { celsius: INTEGER },
    ["Preheat the oven to 180", { celsius: 180 }],
    ["get the oven up to 75 degrees", { celsius: 75 }],
  ),
  other(
    "feedFish",
    "Feed the aquarium",
    { pinches: INTEGER },
    ["Give the fish 2 pinches", { pinches: 2 }],
    ["feed the guppies, three pinches", { pinches: 3 }],
  ),
  other(
    "log_weight",
    "Log body weight",
    { kilograms: NUMBER },
    ["I weigh 71.5 kg today", { kilograms: 71.5 }],
    ["note down 8 kilos", { kilograms: 8 }],
  ),
  other(
    "Sprinkler",
    "Control a lawn sprinkler",
    { zone: TEXT, running: FLAG },
    ["Water the orchard", { zone: "orchard", running: true }],
    ["stop the sprinkler in the yard", { zone: "yard", running: false }],
  ),
  other(
    "roll_dice",
    "Roll dice",
    { dice: INTEGER, sides: INTEGER },
    ["Roll 4 dice with 6 sides", { dice: 4, sides: 6 }],
    ["throw one 20-sided die", { dice: 1, sides: 20 }],
  ),
  other(
    "brew",
    "Brew a beverage",
    { drink: { enum: ["espresso", "latte", "cocoa"] }, cups: INTEGER },
    ["Two lattes, please", { drink: "latte", cups: 2 }],
    ["I could use a hot chocolate", { drink: "cocoa", cups: 1 }],
  ),
  other(
    "define_word",
    "Define a word",
    { word: TEXT },
    ["What does laconic mean?", { word: "laconic" }],
    ["define petrichor", { word: "petrichor" }],
  ),
  other(
    "summon_lift",
    "Summon the elevator",
    { floor: INTEGER },
    ["Bring the elevator to floor 12", { floor: 12 }],
    ["I'm waiting for the lift on 9", { floor: 9 }],
  ),
  other(
    "tag_specimen",
    "Tag a laboratory specimen",
    { specimen: TEXT, tags: { type: "array", items: TEXT } },
    ["Tag specimen QX-41 as frozen and urgent", { specimen: "QX-41", tags: ["frozen", "urgent"] }],
    ["mark b7 as spoiled", { specimen: "b7", tags: ["spoiled"] }],
  ),
  other(
    "inflate",
    "Inflate a tyre",
    { bar: NUMBER },
    ["Pump it up to 2.4 bar", { bar: 2.4 }],
    ["inflate the tyre to 3", { bar: 3 }],
  ),
  other(
    "dock_robot",
    "Dock the vacuum robot",
    {},
    ["Send the vacuum back to its dock", {}],
    ["robot, go and recharge", {}],
  ),
  other(
    "laminate",
    "Laminate sheets",
    { sheets: INTEGER, glossy: FLAG },
    ["Laminate 30 sheets, glossy", { sheets: 30, glossy: true }],
    ["I need 150 matte laminated sheets", { sheets: 150, glossy: false }],
  ),
];
