import axe from "axe-core";
import type { Browser, Page, Worker } from "playwright-core";
import type { Command, Job, Report } from "../../examples/playground/workers/protocol.ts";
import { Generator, ValueRejectedError } from "../../src/index.ts";
import { type ScriptedReply, scriptedModel } from "../../src/testing/index.ts";
import { until } from "../support/until.ts";

export const MODEL_WORKER = /\/workers\/model-[\w-]+\.js$/;

/** A page in a context of its own. Errors, breaches of the policy and requests to other hosts go in `faults`. */
export async function openPage(browser: Browser, url: string, faults: string[]): Promise<Page> {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
  });
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("console", (message) => /Security Policy/i.test(message.text()) && faults.push(message.text()));
  context.on(
    "request",
    (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()),
  );
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

export function functionsText(name: string, properties: object): string {
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return JSON.stringify([{ name, parameters }], null, 2);
}

export async function typeFunctions(page: Page, text: string): Promise<void> {
  await page.focus(".cm-content");
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.insertText(text);
}

/** The editor draws only the lines in view, so this suits short texts. */
export async function readFunctions(page: Page): Promise<string> {
  return (await page.locator(".cm-line").allTextContents()).join("\n");
}

export async function accessibilityFaults(page: Page): Promise<string[]> {
  if (await page.evaluate("typeof axe === 'undefined'")) await page.evaluate(axe.source);
  // Preloading would fetch the style sheets, which the page's policy forbids.
  const { violations }: axe.AxeResults = await page.evaluate(
    "axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) => ({ violations }))",
  );
  return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}

/** Stands in for the model's worker. It notes what the page sends, and reports only what a test tells it to. */
export class FakeWorker {
  static async install(page: Page): Promise<FakeWorker> {
    await page.route(MODEL_WORKER, (route) =>
      route.fulfill({
        contentType: "text/javascript",
        headers: { "Cross-Origin-Embedder-Policy": "require-corp" },
        body: "self.commands = []; onmessage = ({ data }) => commands.push(data);",
      }),
    );
    return new FakeWorker(page);
  }

  private constructor(private readonly page: Page) {}

  get isAlive(): boolean {
    return this.#worker !== undefined;
  }

  /** Waits for commands, and gives all that have come since the last call. */
  async take(): Promise<Command[]> {
    await until(() => this.#worker?.evaluate("self.commands?.length"), 30_000);
    return (await this.#worker?.evaluate<Command[]>("self.commands.splice(0)")) ?? [];
  }

  /** Waits for the page to ask for exactly one run, and reports the model as loaded. */
  async accept(): Promise<Job> {
    const [command, ...others] = await this.take();
    if (command.type !== "run" || others.length > 0) throw new Error(JSON.stringify([command, ...others]));
    await this.report({ type: "loaded", device: "wasm", dtype: "fp32" });
    return command.job;
  }

  /** Reports a real generation by a scripted model, whose tokens are single bytes. */
  async answer({ model: _, functions, request, ...options }: Job, reply: ScriptedReply): Promise<void> {
    const tokens: Report[] = [];
    const end = await new Generator(functions, scriptedModel([reply]))
      .generate(request, {
        ...options,
        onToken: (token) => tokens.push({ type: "token", token }),
      })
      .then(
        (call): Report => ({ type: "done", call, seconds: 1 }),
        (error): Report => {
          if (!(error instanceof ValueRejectedError)) throw error;
          return { type: "rejected", problems: error.problems };
        },
      );
    await this.report(...tokens, end);
    await this.page.waitForSelector("#run[aria-disabled=false]");
  }

  async report(...reports: Report[]): Promise<void> {
    await this.#worker?.evaluate(`for (const report of ${JSON.stringify(reports)}) postMessage(report)`);
  }

  get #worker(): Worker | undefined {
    return this.page.workers().findLast((worker) => MODEL_WORKER.test(worker.url()));
  }
}
