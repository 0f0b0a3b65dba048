import { defineConfig } from "vitest/config";

// These need uv, which fetches PyTorch, so `npm test` leaves them out.
export default defineConfig({
  test: {
    include: ["test/train/*.torch.ts"],
    globalSetup: "test/support/build-command.ts",
    testTimeout: 600_000,
  },
});
