import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/build-command.ts",
    // Some tests load a model with transformers.js itself, before surecall could opt out.
    env: { ORT_DISABLE_TELEMETRY: "1" },
    // Tests give a model one thread. The default would leave one of two cores idle.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    typecheck: {
      enabled: true,
      include: ["test/types/**/*.test-d.ts"],
      tsconfig: "test/types/tsconfig.json",
    },
  },
});
