import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

export default defineConfig({
  test: {
    // One browser at a time, and time-outs that only a hang reaches, so that a busy machine still passes.
    fileParallelism: false,
    testTimeout: 6 * MINUTE,
    hookTimeout: 10 * MINUTE,
    expect: { poll: { timeout: 2 * MINUTE, interval: 200 } },
    projects: [
      {
        extends: true,
        test: {
          name: "code",
          include: ["{tests,scripts,bench,vscode-extension}/**/*.test.{ts,tsx}"],
          exclude: ["tests/editor/**"],
        },
      },
      {
        extends: true,
        test: {
          name: "editor",
          include: ["tests/editor/*.test.ts"],
          globalSetup: "tests/editor/support/server.ts",
        },
      },
    ],
  },
});
