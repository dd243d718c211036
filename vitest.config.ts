import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,test,web}/**/*.test.ts"],
    globalSetup: "test/support/run-folder.ts",
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
