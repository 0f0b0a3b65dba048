import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import axe from "axe-core";
import type { Browser, Page } from "playwright-core";
import { build } from "vite";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { type Site, serveSite } from "../../examples/playground/server.ts";
import { ROOT } from "../support/root.ts";
import { TEST_ONNX } from "../support/test-models.ts";
import { launchChromium } from "./chromium.ts";

const outDir = mkdtempSync(join(tmpdir(), "surecall-playground-"));
let browser: Browser;
let site: Site;
/** Shared, and used in order, so that the model is loaded once. */
let page: Page;
const faults: string[] = [];

beforeAll(async () => {
  browser = await launchChromium();
  await build({ root: join(ROOT, "examples/playground"), logLevel: "error", build: { outDir } });
  site = await serveSite(outDir, { models: { "test-onnx": TEST_ONNX } });
  page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(200_000);
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => /Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.context().on("request", (request) => request.url().startsWith(site.url) || faults.push(request.url()));
  await page.goto(`${site.url}/?model=/models/test-onnx`);
});
afterEach(() => expect(faults.splice(0)).toEqual([]));
afterAll(async () => {
  await browser?.close();
  site?.close();
  rmSync(outDir, { recursive: true });
});

const status = () => page.innerText("#status");

function offer(name: string, properties: object) {
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return page.fill("#functions", JSON.stringify([{ name, parameters }], null, 2));
}

/** Presses Run, and gives the distinct texts that each element went through until the run ended. */
function run(...ids: string[]): Promise<string[][]> {
  return page.evaluate(
    (ids) =>
      new Promise<string[][]>((resolve) => {
        const seen = ids.map(() => new Set<string>());
        const button = document.getElementById("run") as HTMLElement;
        let hasStarted = false;
        const observer = new MutationObserver(() => {
          for (const [index, id] of ids.entries())
            seen[index].add(document.getElementById(id)?.textContent ?? "");
          hasStarted ||= button.textContent === "Stop";
          if (!hasStarted || button.textContent === "Stop") return;
          observer.disconnect();
          resolve(seen.map((texts) => [...texts].filter(Boolean)));
        });
        observer.observe(document.body, { childList: true, subtree: true });
        button.click();
      }),
    ids,
  );
}

test("a schema error shows in place with no model loaded, and keeps the functions from running", async () => {
  await offer("f", { a: { type: "string", maxLength: -1 } });
  await expect.poll(() => page.innerText("#problems")).toMatch(/^Line 9 Invalid schema of function "f"/);
  expect((await page.locator("mark").allTextContents()).join("")).toBe('"maxLength": -1');
  await page.click("#run");
  await expect.poll(status).toBe("Mend the functions first");
  expect(await page.evaluate(() => document.activeElement?.ariaInvalid)).toBe("true");
});

test("a model that is not there is named", async () => {
  await offer("f", {});
  await page.click("#settings summary");
  await page.fill("#model", "/models/absent");
  await run();
  expect(await page.innerText("#failure")).toMatch(/^ModelNotFoundError: Could not load absent/);
  await page.fill("#model", "/models/test-onnx");
});

test("a download can be stopped", async () => {
  await page.click("#run");
  await page.waitForSelector("#download");
  await page.click("#run");
  await expect.poll(status).toBe("Stopped");
  // Only the editor's checker is left.
  await expect.poll(() => page.workers().length).toBe(1);
});

test("the download shows its progress, and the call appears token by token", async () => {
  await offer("get_weather", { city: { type: "string" } });
  await page.fill("#request", "What is the weather in Oslo?");
  const [megabytes, tokens] = await run("megabytes", "tokens");
  expect(await page.textContent("#failure")).toBe("");
  expect(megabytes.length).toBeGreaterThan(2);
  expect(megabytes.at(-1)).toBe("540 of 540 MB");
  expect(tokens.length).toBe(await page.locator("#tokens .token").count());
  expect(tokens.at(-1)).toContain('{"city": "Oslo"}');
  expect(JSON.parse(await page.innerText("#call-arguments"))).toEqual({ city: "Oslo" });
  expect(await page.innerText("#verdict")).toBe("Valid");
});

test("a call can be stopped, and the model stays loaded", async () => {
  await offer("write", { story: { type: "string", minLength: 400 } });
  await page.click("#run");
  await page.waitForSelector("#tokens .chosen");
  await page.click("#run");
  await expect.poll(status).toBe("Stopped");
  expect(await page.isVisible("#result")).toBe(false);
  expect(await page.innerText("#model-note")).toBe("Loaded on the CPU, with fp32 weights.");
});

test("a call closed by the token limit says so", async () => {
  await offer("write", { story: { type: "string" } });
  await page.fill("#request", "Write a long story about a dragon.");
  await page.fill("#max-tokens", "8");
  await run();
  expect(await page.innerText("#verdict")).toContain("cut short");
  await page.fill("#max-tokens", "200");
});

test("markup from the model stays text, and each origin has its own colour", async () => {
  const markup = "<img src=x onerror=alert(1)><b>";
  await offer("<i>f</i>", {
    city: { type: "string" },
    code: { pattern: "^Z\\d$", type: "string" },
    [markup]: { const: markup },
  });
  await page.fill("#request", "The city is Oslo, and the code is apple.");
  await run();
  expect(JSON.parse(await page.innerText("#call-arguments"))).toMatchObject({ [markup]: markup });
  expect(await page.textContent("#tokens")).toContain(markup);
  expect(await page.locator("main :is(img, b, i)").count()).toBe(0);

  const looks = await page.$$eval("#tokens .token", (tokens) =>
    Object.fromEntries(tokens.map((token) => [token.classList[1], getComputedStyle(token).color])),
  );
  expect(Object.keys(looks).sort()).toEqual(["chosen", "forced", "overruled"]);
  expect(new Set(Object.values(looks)).size).toBe(3);
  expect(await page.isVisible("#caution")).toBe(true);
  const struck = (await page.locator("#tokens del").allTextContents()).join("");
  expect(
    (await page.textContent("#tokens"))?.endsWith(`${await page.textContent("#call-arguments")}${struck}`),
  ).toBe(true);
  expect(await page.innerText("#overrulings")).toContain("The model wanted");
});

test.each([
  ["light", 1280],
  ["dark", 320],
] as const)("the page is accessible and fits, in %s at %i pixels", async (colorScheme, width) => {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height: 800 });
  await page.$eval("#details", (details) => details.setAttribute("open", ""));
  await offer("f", { a: { type: "text" } });
  await page.waitForSelector("mark");
  await page.evaluate(axe.source);
  // Preloading would fetch the style sheets, which the page's policy forbids.
  const { violations }: axe.AxeResults = await page.evaluate("axe.run({ preload: false })");
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`))).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});
