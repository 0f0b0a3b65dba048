import { defineConfig } from "vitest/config";

/** These alone need the test model. */
const END_TO_END = ["test/end-to-end/**/*.test.ts"];

const ISOLATED = [
  // These mock a package.
  "test/**/missing*.test.ts",
  // These set the clock, whose readings the library keeps.
  "test/models/{onnx-passes,scheduler}.test.ts",
  // These load a page's model source as a fake, which the library then keeps.
  "test/**/*docs.test.ts",
];

/** These run toy models. Their large buffers force collections, which are slow beside the real vocabularies. */
const RUNTIMES = [
  "test/models/{adapter,disk-cache,end-tokens,gguf-source,huggingface-model,hybrid-models,llama-batching,local-models,sentencepiece-gguf,whole-prompts}.test.ts",
];

/** `npm run test:fast` leaves these out: the long sweeps, and what starts many processes. */
const SLOW = [
  "test/browser/bundle.test.ts",
  "test/cli/**",
  "test/constrainer/{generated-schemas,real-vocabularies,refusals,syntax/syntaxes}.test.ts",
  "test/engine/{call-syntaxes,values/meaning}.test.ts",
  "test/generator/properties.test.ts",
  "test/models/{telemetry,token-bytes}.test.ts",
  "test/node/{long-conversation,processes}.test.ts",
  "test/patterns/pattern.test.ts",
  "test/plugins/compaction.test.ts",
  "test/prompters/families.test.ts",
];

const common = {
  // Some tests load a model with transformers.js itself, before surecall could opt out.
  env: { ORT_DISABLE_TELEMETRY: "1" },
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Files share a worker, since the library, a runtime and a vocabulary each take seconds to load.
  isolate: false,
  // A larger young generation is collected less often.
  execArgv: ["--max-semi-space-size=64"],
};

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: "test/support/build-command.ts",
    // Tests give a model one thread. The default would leave one of two cores idle.
    maxWorkers: "100%",
    // Many tests use a template without functions or with unknown calls. The prompter's tests check the warning.
    onConsoleLog: (log) => !/^warning: The chat template .* the generic format.*\n$/.test(log),
    // Projects start in the order of their names, so the short files come last and keep all cores busy.
    projects: [
      { test: { ...common, name: "end-to-end", include: END_TO_END, exclude: ISOLATED } },
      { test: { ...common, name: "isolated", include: ISOLATED, isolate: true } },
      { test: { ...common, name: "runtimes", include: RUNTIMES } },
      {
        test: {
          ...common,
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [...END_TO_END, ...ISOLATED, ...RUNTIMES, ...(mode === "fast" ? SLOW : [])],
          typecheck: {
            enabled: mode !== "fast",
            include: ["test/types/**/*.test-d.ts"],
            tsconfig: "test/types/tsconfig.json",
          },
        },
      },
    ],
  },
}));
