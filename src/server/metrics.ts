// Prometheus's text format, written here because its client library needs Node and this also runs in a browser.

import type { RequestRecord } from "./request-meter.ts";

const CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";
const BUCKET_SECONDS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, Number.POSITIVE_INFINITY];

/** What follows a metric's name, such as its labels, and the value. */
type Sample = readonly [suffix: string, value: number];

class Histogram {
  private readonly counts = BUCKET_SECONDS.map(() => 0);
  private sum = 0;

  observe(seconds: number): void {
    this.sum += seconds;
    for (const [index, bound] of BUCKET_SECONDS.entries()) if (seconds <= bound) this.counts[index]++;
  }

  get samples(): Sample[] {
    const buckets = BUCKET_SECONDS.map(
      (bound, index): Sample => [
        `_bucket{le="${Number.isFinite(bound) ? bound : "+Inf"}"}`,
        this.counts[index],
      ],
    );
    return [...buckets, ["_sum", this.sum], ["_count", this.counts[BUCKET_SECONDS.length - 1]]];
  }
}

export class Metrics {
  private readonly requests = new Map<string, number>();
  private readonly firstToken = new Histogram();
  private readonly duration = new Histogram();
  private promptTokens = 0;
  private completionTokens = 0;

  /** Any path but `routes` counts as "other", so that a client cannot add labels. */
  constructor(private readonly routes: readonly string[]) {}

  add({
    path,
    status,
    finishReason,
    promptTokens,
    completionTokens,
    firstTokenMs,
    totalMs,
  }: RequestRecord): void {
    const labels = `{route="${this.routes.includes(path) ? path : "other"}",status="${status}"}`;
    this.requests.set(labels, (this.requests.get(labels) ?? 0) + 1);
    this.promptTokens += promptTokens;
    this.completionTokens += completionTokens;
    if (firstTokenMs !== undefined) this.firstToken.observe(firstTokenMs / 1000);
    if (finishReason !== undefined) this.duration.observe(totalMs / 1000);
  }

  response(inFlight: number): Response {
    const families = [
      family("requests_total", "counter", "Requests that have ended.", this.requests),
      family("requests_in_flight", "gauge", "Requests that wait or run.", [["", inFlight]]),
      family("prompt_tokens_total", "counter", "Tokens of answered prompts.", [["", this.promptTokens]]),
      family("completion_tokens_total", "counter", "Tokens written.", [["", this.completionTokens]]),
      family("time_to_first_token_seconds", "histogram", "From arrival to a token.", this.firstToken.samples),
      family(
        "request_duration_seconds",
        "histogram",
        "From arrival to a reply's end.",
        this.duration.samples,
      ),
    ];
    return new Response(families.join(""), { headers: { "content-type": CONTENT_TYPE } });
  }
}

function family(short: string, type: string, help: string, samples: Iterable<Sample>): string {
  const name = `surecall_${short}`;
  const lines = Array.from(samples, ([suffix, value]) => `${name}${suffix} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}
