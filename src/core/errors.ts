import { shorten } from "./shorten.ts";

/**
 * The base of every error that surecall throws on purpose.
 * @example
 * if (error instanceof SurecallError) console.error(error.name, error.message);
 */
export class SurecallError extends Error {
  // Names are spelled out because minifiers rename classes.
  override name = "SurecallError";
}

/**
 * An option or input has the wrong type or is out of range.
 * @example
 * await generator.generate("Hello", { maxTokens: -1 }); // throws InvalidArgumentError
 */
export class InvalidArgumentError extends SurecallError {
  override name = "InvalidArgumentError";
}

/** Where in a schema a fault lies. */
export interface SchemaSite {
  /** A JSON pointer to the keyword, such as `/properties/age/minimum`; empty for the root. */
  readonly pointer: string;
  /** The function whose parameters the schema describes, if any. */
  readonly functionName?: string | undefined;
}

function locate(reason: string, { pointer, functionName }: SchemaSite): string {
  const owner =
    functionName === undefined ? "" : ` of function ${JSON.stringify(shorten(functionName, 100))}`;
  return `schema${owner} at #${shorten(pointer, 160)}: ${shorten(reason, 300)}`;
}

/** What the schema errors share. */
export abstract class SchemaError extends SurecallError {
  readonly pointer: string;
  readonly functionName: string | undefined;

  constructor(
    verdict: string,
    readonly reason: string,
    site: SchemaSite,
  ) {
    super(`${verdict} ${locate(reason, site)}`);
    this.pointer = site.pointer;
    this.functionName = site.functionName;
  }
}

/**
 * The schema is not a JSON Schema.
 * @example
 * new JsonSchemaConstraint({ $ref: "#/$defs/missing" }); // throws InvalidSchemaError
 */
export class InvalidSchemaError extends SchemaError {
  override name = "InvalidSchemaError";

  constructor(reason: string, site: SchemaSite) {
    super("Invalid", reason, site);
  }
}

/**
 * The schema is well formed, but a keyword cannot be enforced or exceeds a limit.
 * @example
 * if (error instanceof UnsupportedSchemaError) console.error(error.keyword, error.pointer);
 */
export class UnsupportedSchemaError extends SchemaError {
  override name = "UnsupportedSchemaError";
  readonly keyword: string;

  constructor(reason: string, site: SchemaSite & { readonly keyword: string }) {
    super(`Unsupported "${site.keyword}" in the`, reason, site);
    this.keyword = site.keyword;
  }
}

/**
 * No value validates against the schema.
 * @example
 * new JsonSchemaConstraint({ type: "integer", minimum: 2, maximum: 1 }); // throws UnsatisfiableSchemaError
 */
export class UnsatisfiableSchemaError extends SchemaError {
  override name = "UnsatisfiableSchemaError";

  constructor(reason: string, site: SchemaSite) {
    super("Unsatisfiable", reason, site);
  }
}

/**
 * A required string is marked `x-quote`, and the request holds no text that fits.
 * @example
 * if (error instanceof NothingToQuoteError) console.error(`No text fits ${error.pointer}.`);
 */
export class NothingToQuoteError extends SchemaError {
  override name = "NothingToQuoteError";

  constructor(reason: string, site: SchemaSite) {
    super("The request holds no text to quote for the", reason, site);
  }
}

/**
 * A file cannot be opened, or cannot be read to its end.
 * @example
 * await readDocument("scan.pdf"); // throws InputFileError if the PDF holds no text
 */
export class InputFileError extends SurecallError {
  override name = "InputFileError";
}

/** Its message has a line for each fault, and is safe to print as it is. */
export class BadExamplesError extends SurecallError {
  override name = "BadExamplesError";
}

/** Another library's message as one line, to be quoted in ours. */
export function reasonOf(cause: unknown): string {
  return (cause instanceof Error ? cause.message : String(cause)).replace(/\s+/g, " ").trim();
}
