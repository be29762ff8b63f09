import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts", "scripts/**/*.test.ts", "vscode-extension/**/*.test.{ts,tsx}"],
    // One browser at a time, and time-outs that only a hang reaches, so that a busy machine still passes.
    fileParallelism: false,
    testTimeout: 4 * MINUTE,
    hookTimeout: 10 * MINUTE,
    expect: { poll: { timeout: MINUTE, interval: 200 } },
  },
});
