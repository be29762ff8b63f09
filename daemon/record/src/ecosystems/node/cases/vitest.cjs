// The cases of Vitest. A worker keeps the test or suite that it is in as `current`, in a global.
/* global process */
"use strict";

const { isLeftOut, leftOutFiles, report, startClock } = require("./report.cjs");

function titlesOf({ suite, name, filepath }) {
  return filepath || !name ? [] : [...(suite ? titlesOf(suite) : []), name];
}

function leaveOut(suite) {
  for (const task of suite.tasks ?? []) {
    if (task.type === "suite") leaveOut(task);
    else if (isLeftOut(task.file.filepath, titlesOf(task))) task.mode = "skip";
  }
}

function watch(state) {
  let current, stop;
  const set = (next) => {
    const [ms, { result, file, location } = {}] = [stop?.().alone, current];
    if (stop && (result?.state === "pass" || result?.state === "fail")) {
      const place = location && { file: file.filepath, line: location.line };
      report(file.filepath, titlesOf(current), { passed: result.state === "pass", ms, place });
    }
    if (next?.filepath && !next.tasks?.length) state.config.includeTaskLocation = true;
    else if (next?.filepath && current === next) leaveOut(next);
    [current, stop] = [next, next?.type === "test" && !next.meta?.benchmark ? startClock() : undefined];
  };
  defineProperty(state, "current", { get: () => current, set, configurable: true });
}

const { defineProperty } = Object;
if (process.env.VITEST) {
  Object.defineProperty = (object, key, property) => {
    if (key === "__vitest_worker__" && property.value) watch(property.value);
    return defineProperty(object, key, property);
  };
} else {
  process.argv.push(...leftOutFiles.map((file) => `--exclude=${file.replace(/[*?[\]{}()!]/g, "\\$&")}`));
}
