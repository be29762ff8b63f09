// Reports each test and benchmark of a Node process, and follows the recorder's plan. See cases/report.rs.
//
// Every Node process of a command loads this file, so it loads a runner's module only in that runner.
/* global process */
"use strict";

const { env, argv, execArgv, versions } = process;
const program = argv[1] ?? "";

// Deno and Bun may take Node's options too.
if (!versions.deno && !versions.bun && env.FLAMELINE_CASES && env.FLAMELINE_IN_TEST === undefined) {
  if (execArgv.includes("--test") || env.NODE_TEST_CONTEXT) require("./node-test.cjs");
  else if (env.VITEST || /vitest(\.mjs)?$/.test(program)) require("./vitest.cjs");
  else if (env.JEST_WORKER_ID || /jest(\.js)?$/.test(program)) require("./jest.cjs");
  else if (/[\\/]yarn(pkg|-[\d.]+)?(\.c?js)?$/.test(program)) require("./yarn.cjs");
  else {
    const harnesses = env.FLAMELINE_HARNESSES?.split(" ") ?? [];
    if (harnesses.includes("tinybench")) require("./tinybench.cjs").watchAll();
    if (harnesses.includes("mitata")) require("./mitata.cjs");
  }
}
