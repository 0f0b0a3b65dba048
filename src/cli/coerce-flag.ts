import { Option } from "commander";

export function coerceOption(): Option {
  return new Option(
    "--coerce",
    "give the closest valid value where the model means a forbidden one, and mark it",
  );
}
