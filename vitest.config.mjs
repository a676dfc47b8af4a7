import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // Tests that need a program which users may lack have a script of their own.
    include: [`{lib,components,deploy}/**/${process.env.EXTERNAL_TESTS ? "*.external" : "!(*.external)"}.test.ts`],
    globalSetup: "lib/testing/global-setup.ts",
    setupFiles: "lib/testing/setup.ts",
    // The files share one database, and its worker.
    fileParallelism: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
