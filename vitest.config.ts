import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,test,web}/**/*.test.ts"],
    globalSetup: "test/support/run-folder.ts",
    // Many tests wait for a server or a browser, so no core need be kept free.
    maxWorkers: availableParallelism(),
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
