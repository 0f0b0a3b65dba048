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
