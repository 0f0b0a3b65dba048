// The limits on what users send, and on the work that it may cause. Work is counted in steps and not in time, so
// that the same input is accepted on every machine. A constant that tunes one algorithm stays beside it.

// Fuel (see work.ts). A step takes about a tenth of a microsecond. `npm run bench:limits` measures it.

/** For all the schemas of one request to the server: about 2,000 small tools. */
export const MAX_REQUEST_STEPS = 6_000_000;
/** For mending one schema of a request. Mending is linear, so only megabytes of schema need more. */
export const MAX_MENDING_STEPS = 1_500_000;
/** Characters in the shortest value of a request's schema, which the decoder spells and tokenizes in one piece. */
export const MAX_SERVED_SHORTEST_VALUE = 10_000;
/** For finding what one schema can quote. Real patterns take a few steps for each character of the request. */
export const MAX_QUOTING_STEPS = 20_000_000;
export const MAX_QUOTING_STEPS_PER_CHARACTER = 200;

// Reading a schema. Past one of these, it throws an UnsupportedSchemaError.

export const SCHEMA_LIMITS = {
  /** Subschemas written one inside another, and levels inside an `enum` or `const` value. They are read by recursion. */
  nesting: 1_000,
  /** Subschemas that apply to one value through a chain of `$ref`, `allOf`, `not` and the like. Each takes a stack frame. */
  chain: 256,
  /** Subschemas reachable from the root. One under `$dynamicRef` counts once for each scope. */
  subschemas: 200_000,
  /** JSON values in all `enum` and `const` keywords, nested ones included. */
  enumValues: 1_000_000,
  /** Levels of JSON in a schema that goes into a prompt, annotations included. Templates write it by recursion. */
  promptNesting: 1_500,
} as const;

// Analysing a schema. Past one of these, a keyword is refused or left to the final check.

/** For one schema. With `not` and `oneOf` the problem is NP-hard. Each of these steps burns 6 of fuel. */
export const MAX_ANALYSIS_STEPS = 1_500_000;
/** For one decision while decoding, which delays a token. Past it, the choice in question is not offered. */
export const MAX_SEARCH_STEPS = 50_000;
/** Alternative shapes of one type that a value may have at once. An intersection multiplies them. */
export const MAX_SHAPES = 4_096;
/** How deep values and references may nest. The solver follows them by recursion. */
export const MAX_VALUE_DEPTH = 400;
/** Characters in the shortest valid value, which is written out in memory as an ending. */
export const MAX_SHORTEST_VALUE = 1_000_000;
/** Counted `contains` conditions on one array, those from a negated `items` included. Each doubles the kinds of item. */
export const MAX_CONTAINS = 6;
/** The `minItems` of an array that also has `uniqueItems` or `contains`. Each of those items is planned ahead. */
export const MAX_PLANNED_ITEMS = 500;
/** The `minProperties` of an object. Each of those keys is planned ahead. */
export const MAX_PLANNED_MEMBERS = 1_000;
/** Entries in one `patternProperties`. Each pattern is intersected with all the others. */
export const MAX_KEY_PATTERNS = 256;

// Patterns.

/** In characters. Each may become a node of the syntax tree. */
export const MAX_PATTERN_LENGTH = 100_000;
/** Groups inside groups, which are parsed by recursion. */
export const MAX_PATTERN_NESTING = 200;
/** Before minimization, and for the nondeterministic automaton too. A short pattern can need exponentially many. */
export const MAX_PATTERN_STATES = 100_000;
/** For each stage of building an automaton, and for one backtracking match. Both can take exponential time. */
export const MAX_PATTERN_STEPS = 5_000_000;
/** For the cache of patterns, and again for that of their intersections. */
export const MAX_PATTERN_CACHE_BYTES = 50_000_000;

// Chat templates, which are programs from a model file.

/** For one render, which holds the event loop. */
export const MAX_TEMPLATE_STEPS = 20_000_000;
/** Calls and containers inside each other, which are evaluated by recursion. */
export const MAX_TEMPLATE_DEPTH = 300;
/** Characters in one text: up to 64 MB. */
export const MAX_TEMPLATE_TEXT = 2 ** 25;
/** A power of two small integers could otherwise fill the memory. */
export const MAX_TEMPLATE_INTEGER_BITS = 512n;
/** Items of one `range`, as in Jinja's own sandbox. */
export const MAX_TEMPLATE_RANGE = 100_000;

// A reply.

/** Calls in one reply. It stops a model that would go on calling until the context is full. */
export const MAX_CALLS = 16;
/** With no `maxTokens` the context is the limit. This bounds a model that declares a context without end. */
export const MAX_REPLY_TOKENS = 2 ** 20;
/** Of all the functions that a shortlist searches. Indexing them holds the event loop. */
export const MAX_INDEXED_CHARACTERS = 1_000_000;
/** Of the request that a shortlist searches for. Each word of it is looked up. */
export const MAX_QUERY_CHARACTERS = 8000;

// A request to the server.

/** Parsing and templates take time for each value, and a body of 4 MiB can hold two million. */
export const MAX_JSON_VALUES = 100_000;
/** A long integer becomes a bigint, at a cost that grows faster than its length. No double needs more. */
export const MAX_JSON_DIGITS = 400;
/** Templates write data by recursion, and a deeper value could overflow the stack. */
export const MAX_JSON_LEVELS = 200;
/** Each stop string is tried at every token, so thousands would stall the other clients. */
export const MAX_STOPS = 64;
/** Each biased token is looked at for every token of the reply. */
export const MAX_BIASES = 4096;
/** A body can hold a million faults, and each warning is kept until the response is sent. */
export const MAX_WARNINGS = 200;
/** Of the responses that are kept for `previous_response_id`: up to 64 MB. */
export const MAX_STORED_CHARACTERS = 32 * 2 ** 20;
/** Of those responses and their items. The cache sets aside room for this many at once. */
export const MAX_STORED_ITEMS = 10_000;

// An MCP server.

/** Pages of its list of tools. It stops a server whose cursor never ends. */
export const MAX_TOOL_PAGES = 1000;

// The input of a batch. Sizes count unpacked bytes, since a small file can unpack to any size.

/** For a row of a table, and for a line of JSON. */
export const MAX_ROW_BYTES = 4 * 2 ** 20;
/** An empty cell is one byte of CSV, and takes many more in memory. A spreadsheet has an eighth as many columns. */
export const MAX_CSV_CELLS = 2 ** 17;
/** The packed file, which is held in memory. */
export const MAX_WORKBOOK_BYTES = 50 * 2 ** 20;
/** All its parts. Sheets are streamed, so this bounds the time. */
export const MAX_UNPACKED_WORKBOOK_BYTES = 512 * 2 ** 20;
/** A part that is held in memory, such as the texts that the sheets share. */
export const MAX_HELD_PART_BYTES = 128 * 2 ** 20;
/** Elements inside each other, which the parser keeps. A workbook needs about ten. */
export const MAX_XML_LEVELS = 100;
/** Past this, a sheet's empty columns are left out. Otherwise one stray note would widen every row. */
export const MAX_EMPTY_COLUMNS = 1000;

// What Excel opens.

export const MAX_SHEET_ROWS = 2 ** 20;
export const MAX_SHEET_COLUMNS = 2 ** 14;
export const MAX_CELL_CHARACTERS = 32_767;

// A document to extract from.

/** Of a PDF, Word, HTML or mail file, after gzip. Their libraries need the whole file in memory. */
export const MAX_DOCUMENT_BYTES = 2 ** 28;
/** Of the unpacked XML of a Word file. Its parsed tree takes many times as much memory. */
export const MAX_WORD_XML_BYTES = 2 ** 24;
/** Mails attached to mails. Each level holds its own copy of those inside it. */
export const MAX_ATTACHMENT_DEPTH = 5;
