import type { ApiError } from "../errors.ts";

const TYPES: Readonly<Record<number, string>> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  500: "api_error",
  503: "overloaded_error",
};

export function errorBody({ status, message, code, report }: ApiError): object {
  return {
    type: "error",
    error: { type: TYPES[status] ?? "invalid_request_error", message, details: { error_code: code } },
    request_id: null,
    ...(report && { surecall: report }),
  };
}
