import { defineConfig } from "vite";

// All that runs in a worker goes under /workers/, so that one rule of a host can give it its own policy.
const output = {
  entryFileNames: "workers/[name]-[hash].js",
  chunkFileNames: "workers/[name]-[hash].js",
  assetFileNames: "workers/[name]-[hash][extname]",
};

export default defineConfig({
  // The policy allows no data: URLs.
  build: { assetsInlineLimit: 0 },
  worker: { format: "es", rolldownOptions: { output } },
});
