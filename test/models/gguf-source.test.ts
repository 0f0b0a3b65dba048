import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import * as runtime from "node-llama-cpp";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { downloadGguf } from "../../src/models/llama/gguf-source.ts";
import { partsOfGguf } from "../../src/models/local/gguf-files.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { mockHub } from "./mock-hub.ts";

/** Past the first retry, which comes after 200 to 400 ms. */
const RETRY_MS = 700;

test.each(["size", "content"])("an abort ends the retries for a file's %s", async (failing) => {
  const controller = new AbortController();
  const failures: number[] = [];
  const server = createServer((request, response) => {
    const asksForSize = request.headers.range === undefined;
    if (request.method === "HEAD" || (asksForSize && failing === "content")) {
      response.writeHead(200, { "accept-ranges": "bytes", "content-length": 100 }).end(Buffer.alloc(100));
      return;
    }
    // A retry would get a status that is final, and reject with nobody waiting.
    response.writeHead(failures.length === 0 ? 503 : 404).end(() => controller.abort());
    failures.push(response.statusCode);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/model.gguf`;
  const options = { cacheDir: temporaryFolder(), signal: controller.signal, onProgress() {} };
  await expect(downloadGguf(runtime, url, options)).rejects.toMatchObject({ name: "AbortError" });
  await setTimeout(RETRY_MS);
  expect(failures).toEqual([503]);
  const entries = readdirSync(options.cacheDir, { recursive: true, withFileTypes: true });
  expect(entries.filter((entry) => entry.isFile())).toEqual([]);
});

/** Gives the text of all of a model's parts, from one cache folder. */
function reader(): (source: string) => Promise<string> {
  const options = { cacheDir: temporaryFolder(), onProgress() {} };
  return async (source) => {
    const parts = partsOfGguf(await downloadGguf(runtime, source, options));
    // The downloader's note of its progress sometimes stays after the file's end, where no GGUF reader looks.
    return parts.map((part) => readFileSync(part, "utf8").replace(/\{"part":.*/, "")).join("");
  };
}

afterEach(() => void vi.unstubAllEnvs());

test("each source keeps its own model, and finds it again with no network", async () => {
  const hub = await mockHub({
    "/a/files/model.gguf": "a",
    "/b/files/model.gguf": "b",
    "/c/files/model-00001-of-00002.gguf": "c1",
    "/c/files/model-00002-of-00002.gguf": "c2",
    "/owner/one/resolve/main/model.gguf": "one",
    "/owner/two/resolve/main/model.gguf": "two",
    "/owner/repo/resolve/main/small-Q8_0.gguf": "default",
    "/v2/owner/repo/manifests/latest": JSON.stringify({ ggufFile: { rfilename: "small-Q8_0.gguf" } }),
  });
  const other = await mockHub({ "/a/files/model.gguf": "other" });
  vi.stubEnv("MODEL_ENDPOINT", hub.url);
  const models = {
    [`${hub.url}a/files/model.gguf`]: "a",
    [`${hub.url}b/files/model.gguf`]: "b",
    [`${other.url}a/files/model.gguf`]: "other",
    [`${hub.url}c/files/model-00001-of-00002.gguf`]: "c1c2",
    [`${hub.url}owner/one/resolve/main/model.gguf`]: "one",
    [`${hub.url}owner/two/resolve/main/model.gguf`]: "two",
    "hf:owner/repo": "default",
    "hf:owner/repo:latest": "default",
  };
  const read = reader();
  for (const [source, text] of Object.entries(models)) expect(await read(source), source).toBe(text);
  for (const server of [hub, other]) server.close();
  for (const [source, text] of Object.entries(models)) expect(await read(source), source).toBe(text);
});

test("a model that was deleted is downloaded again", async () => {
  const url = `${(await mockHub({ "/model.gguf": "weights" })).url}model.gguf`;
  const options = { cacheDir: temporaryFolder(), onProgress() {} };
  rmSync(await downloadGguf(runtime, url, options));
  expect(readFileSync(await downloadGguf(runtime, url, options), "utf8")).toBe("weights");
});
