import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { build } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { findModels } from "../../examples/playground/find-models.ts";
import type { Draft } from "../../examples/playground/page/draft.ts";
import { toFragment } from "../../examples/playground/page/share-link.ts";
import { type Site, serveSite } from "../../examples/playground/server.ts";
import { ROOT } from "../support/root.ts";
import { launchChromium } from "./chromium.ts";
import {
  accessibilityFaults,
  FakeWorker,
  functionsText,
  openPage,
  readFunctions,
  typeFunctions,
} from "./playground-page.ts";

const MARKUP = "<img src=x onerror=alert(1)><b>";
const outDir = mkdtempSync(join(tmpdir(), "surecall-playground-"));
let browser: Browser;
let site: Site;
/** Shared by the tests of a group, which use it in order, since opening it takes seconds. */
let page: Page;
const faults: string[] = [];

beforeAll(async () => {
  browser = await launchChromium();
  await build({ root: join(ROOT, "examples/playground"), logLevel: "error", build: { outDir } });
  site = await serveSite(outDir, { models: findModels() });
});
afterEach(() => expect(faults.splice(0)).toEqual([]));
afterAll(async () => {
  await browser?.close();
  site?.close();
  rmSync(outDir, { recursive: true });
});

const status = () => page.innerText("#status");
const request = () => page.inputValue("#request");
const offer = (name: string, properties: object) => typeFunctions(page, functionsText(name, properties));

describe("with a fake model", () => {
  let worker: FakeWorker;

  beforeAll(async () => {
    page = await openPage(browser, site.url, faults);
    worker = await FakeWorker.install(page);
    await page.click("#settings summary");
  });
  afterAll(() => page.context().close());

  async function call(name: string, values: object) {
    await page.press("#request", "Enter");
    const job = await worker.accept();
    await worker.answer(job, { name, arguments: values });
    return job;
  }

  test("a schema error is marked in place, on the line that its message names", async () => {
    await offer("f", { a: { type: "string", maxLength: -1 } });
    await expect.poll(() => page.innerText("#problems")).toMatch(/^Line 9 Invalid schema of function "f"/);
    const mark = page.locator(".cm-lintRange-error");
    expect((await mark.allTextContents()).join("")).toBe('"maxLength": -1');
    const number = await page.locator(".cm-gutterElement:visible", { hasText: /^9$/ }).boundingBox();
    expect(Math.abs(Number(number?.y) - Number((await mark.first().boundingBox())?.y))).toBeLessThan(8);
  });

  test("neither Enter nor going to an error erases a function", async () => {
    const nameless = '[{"description": "d"}]';
    await typeFunctions(page, nameless);
    await page.press("#request", "Enter");
    await expect.poll(status).toBe("Mend the functions first");
    await page.keyboard.press("Enter");
    expect(await readFunctions(page)).toBe(nameless);
    expect(worker.isAlive).toBe(false);

    await page.click("#failure button");
    await page.keyboard.type(" ");
    expect(await readFunctions(page)).toBe('[ {"description": "d"}]');
    expect([await status(), await page.textContent("#failure")]).toEqual(["", ""]);
  });

  test("an example replaces the request, and can be undone", async () => {
    const before = await request();
    await page.click("text=A missing address");
    expect(await request()).toBe("Email Ana to say that I am running late.");
    await page.keyboard.press("ControlOrMeta+Z");
    expect(await request()).toBe(before);
  });

  test("a forbidden value is shown in place of the call, and a coerced one is marked", async () => {
    await offer("pay", { euros: { type: "integer", maximum: 500 } });
    const job = await call("pay", { euros: 1200 });
    expect([await status(), await page.isVisible("#made")]).toEqual(["No call", false]);
    expect(await page.innerText("#rejections")).toBe(
      'pay: I cannot use 1200 for "euros": it must be at most 500.',
    );
    expect(await page.locator("#tokens .unmasked").count()).toBeGreaterThan(0);
    expect(await page.innerText("#tokens")).toContain("1200");
    expect(await accessibilityFaults(page)).toEqual([]);

    await page.press("#request", "Enter");
    await worker.accept();
    await worker.answer({ ...job, coerce: true } as typeof job, { name: "pay", arguments: { euros: 1200 } });
    expect(await page.innerText("#verdict")).toBe("Valid, but not what the model meant in /euros");
    expect([await page.isVisible("#made"), await page.innerText("#rejections")]).toEqual([true, ""]);
  });

  test("a pasted address and any temperature reach the model", async () => {
    await offer("f", { a: { type: "string" } });
    await page.fill("#model", "https://huggingface.co/owner/repo/tree/main/onnx");
    await page.fill("#temperature", "0.25");
    expect(await call("f", { a: "b" })).toMatchObject({ model: { source: "owner/repo" }, temperature: 0.25 });
    expect(await page.innerText("#verdict")).toBe("Valid");
  });

  test("an edit withdraws the verdict, and undoing it brings that back", async () => {
    // The editor undoes quick edits together, unless the caret has moved between them.
    await page.press(".cm-content", "ArrowLeft");
    await page.keyboard.press("Space");
    expect([await status(), await page.isVisible("#result")]).toEqual([
      "From before your edit. Run again.",
      false,
    ]);
    await page.keyboard.press("ControlOrMeta+Z");
    expect([await status(), await page.isVisible("#result")]).toEqual(["Called f in 1.0 s", true]);
    await page.selectOption("#dtype", "q8");
    expect(await page.isVisible("#result")).toBe(false);
    await page.selectOption("#dtype", "auto");
  });

  test("a double click starts one run, Enter during it is answered, and an edit outdates it", async () => {
    await page.dblclick("#run");
    const job = await worker.accept();
    expect(await page.textContent("#busy")).toBe("");
    await page.press("#temperature", "Enter");
    expect(await page.innerText("#busy")).toBe("A run is under way. Wait for it, or press Stop.");
    expect(await status()).toBe("Reading the request…");
    await page.fill("#request", "Another request");
    await worker.answer(job, { name: "f", arguments: { a: "b" } });
    expect([await page.textContent("#busy"), await page.isVisible("#result")]).toEqual(["", false]);
  });

  test("the model is said to write only once it has chosen a token", async () => {
    await page.press("#request", "Enter");
    await worker.accept();
    const token = { id: 1, text: "f", stage: "name", probability: 1 } as const;
    await worker.report({ type: "token", token: { ...token, origin: "forced" } });
    await page.waitForSelector("#tokens .forced");
    expect(await status()).toBe("Reading the request…");
    await worker.report({ type: "token", token: { ...token, origin: "chosen" } });
    await expect.poll(status).toBe("Writing the call…");
    await worker.report({ type: "stopped" });
    await expect.poll(status).toBe("Stopped");
  });

  test("Stop is acknowledged at once, and a model that does not stop is ended", async () => {
    await page.press("#request", "Enter");
    await worker.accept();
    await expect.poll(status).toBe("Reading the request…");
    await page.clock.install();
    await page.press("#stop", "Enter");
    expect(await status()).toBe("Stopping…");
    expect(await worker.take()).toEqual([{ type: "stop" }]);
    await worker.report({
      type: "token",
      token: { id: 1, text: "f", stage: "name", origin: "chosen", probability: 1 },
    });
    await page.waitForSelector("#tokens .token");
    expect(await status()).toBe("Stopping…");
    await page.clock.fastForward(10_000);
    expect(await status()).toBe("Stopped");
    await expect.poll(() => worker.isAlive).toBe(false);
  });

  test("a call closed by the token limit says so", async () => {
    await page.fill("#max-tokens", "30");
    await call("f", { a: "long ".repeat(20) });
    expect(await page.innerText("#verdict")).toContain("cut short");
    await page.fill("#max-tokens", "200");
  });

  test("characters of several tokens are shown whole, and no token is blank", async () => {
    await call("f", { a: "北京 👩‍👧❤️" });
    const shown = await page.locator("#tokens .token").allTextContents();
    expect(shown.slice(shown.indexOf("北"), -2)).toEqual(["北", "京", "␣", "👩‍👧", "❤️"]);
    const rows = await page.locator("#steps td:first-child").allTextContents();
    expect(rows).toEqual(expect.arrayContaining(["part of a character", "北", "‹U+200D›"]));
    expect([...shown, ...rows].filter((text) => text.trim() === "")).toEqual([]);
  });

  test("markup stays text, each origin has its own colour, and each share names its whole", async () => {
    await offer("<i>f</i>", { code: { pattern: "^Z\\d$", type: "string" }, [MARKUP]: { const: MARKUP } });
    await call("<i>f</i>", { code: "Za", [MARKUP]: MARKUP });
    expect(JSON.parse(await page.innerText("#call-arguments"))).toMatchObject({ [MARKUP]: MARKUP });
    expect(await page.textContent("#tokens")).toContain(MARKUP.replaceAll(" ", "␣"));
    expect(await page.locator("main :is(img[src], b, i)").count()).toBe(0);

    const looks = await page.$$eval("#tokens .token", (tokens) =>
      Object.fromEntries(tokens.map((token) => [token.classList[1], getComputedStyle(token).color])),
    );
    expect(Object.keys(looks).sort()).toEqual(["chosen", "forced", "overruled"]);
    expect(new Set(Object.values(looks)).size).toBe(3);
    expect(await page.isVisible("#caution")).toBe(true);
    expect(await page.innerText("#overrulings")).toContain(
      "Wanted a (100% among all tokens), got 0 (100% among the allowed)",
    );
  });

  test("what the last token spills is struck out", async () => {
    await offer("f", {});
    await page.press("#request", "Enter");
    await worker.accept();
    const wanted = { text: "\uFFFD", probability: 0.66 };
    const confidence = { name: 0.999, arguments: {} };
    await worker.report(
      {
        type: "token",
        token: { id: 1, text: "{},", stage: "arguments", origin: "overruled", probability: 0.95, wanted },
      },
      { type: "done", call: { name: "f", argumentsJson: "{}", confidence } as never, seconds: 1 },
    );
    expect(await page.innerText("#tokens del")).toBe(",");
    expect(await page.textContent("#steps")).toBe("{},overruled95%part of a character 66%");
    expect(await page.textContent("#confidence")).toBe("function\u00a0>99%");
  });

  test("the page is accessible in the light", async () => {
    await page.click("#details summary");
    await page.click("#share");
    await page.waitForSelector("#link");
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  test("on a dark phone it is accessible, fits, and has targets of 44 pixels", async () => {
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 320, height: 800 });
    await offer("f", { a: { type: "text" } });
    await page.waitForSelector(".cm-lintRange-error");
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    const sizes = await page.$$eval(":is(button, summary, input, select):visible", (targets) =>
      targets.flatMap((target) => [
        target.getBoundingClientRect().width,
        target.getBoundingClientRect().height,
      ]),
    );
    expect(Math.min(...sizes)).toBe(44);
  });
});

describe("drafts", () => {
  const own = {
    functions: '[{"name": "unfinished',
    request: "My own 请求",
    dtype: "q4",
    temperature: "0.25",
  };
  const shown = async () => ({
    functions: await readFunctions(page),
    request: await request(),
    dtype: await page.inputValue("#dtype"),
    temperature: await page.inputValue("#temperature"),
  });

  beforeAll(async () => {
    page = await openPage(browser, `${site.url}/?model=/models/test-onnx`, faults);
    await typeFunctions(page, own.functions);
    await page.fill("#request", own.request);
    await page.click("#settings summary");
    await page.selectOption("#dtype", own.dtype);
    await page.fill("#temperature", own.temperature);
    await page.fill("#model", "owner/repo");
  });
  afterAll(() => page.context().close());

  test("a reload keeps the draft, and so does Back from another page", async () => {
    await page.reload();
    await expect.poll(shown).toEqual(own);
    await page.goto(`${site.url}/models/index.json`);
    await page.goBack();
    await expect.poll(shown).toEqual(own);
    expect(await page.inputValue("#model")).toBe("owner/repo");
  });

  test("Start over brings the examples, Back undoes it, and a link brings the draft again", async () => {
    await page.click("#share");
    await page.waitForSelector("#link");
    const link = await page.inputValue("#link");
    await page.click("#start-over");
    expect(await request()).toContain("Brooklyn");
    await page.goBack();
    await expect.poll(shown).toEqual(own);
    await page.fill("#request", "Edited last");
    await page.goto(link);
    await expect.poll(shown).toEqual(own);
    expect(page.url()).toBe(`${site.url}/`);
  });

  test("a link stays text, starts nothing, and leaves the user's own draft alone", async () => {
    const functions = JSON.stringify([{ name: MARKUP, parameters: { required: 1 } }]);
    const theirs = {
      functions,
      request: MARKUP,
      model: "their/model",
      device: MARKUP,
      dtype: "q8",
      temperature: "1",
      maxTokens: "9",
    };
    await page.goto(page.url() + (await toFragment(theirs)));
    await expect.poll(() => page.innerText("#problems")).toContain(MARKUP);
    expect(await page.innerText("#notice")).toContain("Nothing is downloaded or run until you press Run");
    expect([await request(), await page.innerText("#model-name"), await status()]).toEqual([
      MARKUP,
      "their/model",
      "",
    ]);
    expect(await page.locator("main :is(img[src], b)").count()).toBe(0);
    expect(page.workers().map((worker) => worker.url())).toEqual([expect.stringContaining("/checker-")]);

    await page.goto(page.url() + (await toFragment(theirs)).slice(0, -4));
    await expect.poll(request).toBe("Edited last");
    expect(await page.innerText("#notice")).toContain("cut off or damaged");
  });
});

describe("what outlasts a tab", () => {
  const MINE = functionsText("mine", {});
  const theirs: Draft = {
    functions: functionsText("theirs", {}),
    request: "Theirs",
    model: "their/model",
    device: "auto",
    dtype: "auto",
    temperature: "0",
    maxTokens: "9",
  };

  beforeEach(async () => {
    page = await openPage(browser, site.url, faults);
    await expect.poll(request).toContain("Brooklyn");
  });
  afterEach(() => page.context().close());

  async function newTab(fragment = ""): Promise<Page> {
    const tab = await page.context().newPage();
    await tab.goto(`${site.url}/${fragment}`);
    await tab.waitForSelector("#problems li");
    return tab;
  }

  async function savedFunctions(): Promise<string> {
    const tab = await newTab();
    return readFunctions(tab).finally(() => tab.close());
  }

  test("no edit of a shared link replaces the user's own work, until the user says so", async () => {
    await typeFunctions(page, MINE);
    const tab = await newTab(await toFragment(theirs));
    await page.close();
    await tab.press("#request", "x");
    await tab.reload();
    await expect.poll(() => tab.inputValue("#request")).toContain("x");
    await tab.press("#request", "y");
    await tab.click("#start-over");
    await tab.press("#request", "z");
    await tab.goBack();
    await expect.poll(() => readFunctions(tab)).toBe(theirs.functions);
    expect(await savedFunctions()).toBe(MINE);
    expect(await accessibilityFaults(tab)).toEqual([]);

    await tab.click("text=Replace my saved work with this");
    expect(await tab.isVisible("#borrowed")).toBe(false);
    expect(await savedFunctions()).toBe(theirs.functions);
  });

  test("an edited link is kept where there is no work to replace", async () => {
    const tab = await newTab(await toFragment(theirs));
    await tab.press("#request", "x");
    await tab.close();
    expect(await savedFunctions()).toBe(theirs.functions);
  });

  test("work that Back restores after Start over is kept", async () => {
    await typeFunctions(page, MINE);
    await page.click("#start-over");
    await page.press("#request", "x");
    await page.goBack();
    await expect.poll(() => readFunctions(page)).toBe(MINE);
    await page.close();
    expect(await savedFunctions()).toBe(MINE);
  });

  test("reloading an older tab does not replace newer work", async () => {
    await offer("older", {});
    await typeFunctions(await newTab(), MINE);
    await page.reload();
    await expect.poll(() => readFunctions(page)).toContain("older");
    expect(await savedFunctions()).toBe(MINE);
  });
});

describe("with the real worker", () => {
  beforeAll(async () => {
    page = await openPage(browser, site.url, faults);
    page.setDefaultTimeout(200_000);
    await offer("get_weather", { city: { type: "string" } });
    await page.fill("#request", "What is the weather in Oslo?");
  });

  /** Presses Run, and gives the distinct texts that each element went through until the run ended. */
  function run(...ids: string[]): Promise<string[][]> {
    return page.evaluate(
      (ids) =>
        new Promise<string[][]>((resolve) => {
          const seen = ids.map(() => new Set<string>());
          const button = document.getElementById("run") as HTMLElement;
          button.click();
          const observer = new MutationObserver(() => {
            for (const [index, id] of ids.entries())
              seen[index].add(document.getElementById(id)?.textContent ?? "");
            if (button.ariaDisabled === "true") return;
            observer.disconnect();
            resolve(seen.map((texts) => [...texts].filter(Boolean)));
          });
          observer.observe(document.body, { childList: true, subtree: true });
        }),
      ids,
    );
  }

  test("offline, the failure says so and offers the served model, whose download can be stopped", async () => {
    const isElsewhere = (url: URL) => url.origin !== site.url;
    await page.context().route(isElsewhere, (route) => route.abort("internetdisconnected"));
    await run();
    await page.context().unroute(isElsewhere);
    expect(new Set(faults.splice(0).map((url) => new URL(url).host))).toEqual(new Set(["huggingface.co"]));
    expect(await page.innerText("#failure p")).toMatch(/^Hugging Face could not be reached\. Check your/);

    await page.click("text=Run with /models/test-onnx from this server");
    await page.waitForSelector("#download");
    await page.click("#stop");
    expect(await status()).toBe("Stopped");
    // Only the editor's checker is left.
    await expect.poll(() => page.workers().length).toBe(1);
  });

  test("the download shows its progress, and the call appears token by token", async () => {
    const [megabytes, tokens] = await run("megabytes", "tokens");
    expect(await page.textContent("#failure")).toBe("");
    expect(megabytes.length).toBeGreaterThan(2);
    expect(megabytes.at(-1)).toBe("540 of 540 MB");
    expect(tokens.length).toBe(await page.locator("#tokens .token").count());
    const written = JSON.parse(await page.innerText("#call-arguments"));
    expect(written).toEqual({ city: expect.any(String) });
    expect(tokens.at(-1)).toContain(`{"city": ${JSON.stringify(written.city)}}`);
    expect(await page.innerText("#verdict")).toBe("Valid");
  });

  test("a long request is stopped between its chunks, and the model stays loaded", async () => {
    // A busy machine must not use up the page's patience with the model.
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(1_000_000);
    await page.fill("#request", "The quick brown fox jumps over the lazy dog. ".repeat(300));
    await page.press("#request", "Enter");
    await expect.poll(status).toBe("Reading the request…");
    await page.waitForTimeout(1000);
    await page.press("#stop", "Enter");
    await expect.poll(status).toBe("Stopped");
    expect(await page.locator("#tokens .chosen").count()).toBe(0);
    expect(await page.innerText("#model-note")).toBe("Loaded on the CPU, with fp32 weights.");
  });
});
