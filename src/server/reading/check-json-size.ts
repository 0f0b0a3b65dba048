import { MAX_JSON_DIGITS, MAX_JSON_VALUES } from "../../core/limits.ts";
import { ApiError } from "../errors.ts";

/** Refuses a JSON text that would take long to parse, by one cheap pass over it. */
export function checkJsonSize(text: string): void {
  let values = 1;
  let digits = 0;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '"') isInString = !isInString;
    else if (isInString) index += char === "\\" ? 1 : 0;
    else if (char === "," || char === "[" || char === "{") values++;
    digits = !isInString && char >= "0" && char <= "9" ? digits + 1 : 0;
    if (values > MAX_JSON_VALUES) throw tooLarge(`more than the limit of ${MAX_JSON_VALUES} JSON values`);
    if (digits > MAX_JSON_DIGITS) throw tooLarge(`a number past the limit of ${MAX_JSON_DIGITS} digits`);
  }
}

function tooLarge(content: string): ApiError {
  return new ApiError(413, "request_too_large", `The body holds ${content}.`);
}
