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

/** `vitest bench` keeps two things for each benchmark in weak maps: its function, and later its task of tinybench. */
function watchBenchmarks(state) {
  const { set } = WeakMap.prototype;
  const isWatching = (is) => (WeakMap.prototype.set = is ? watching : set);
  function watching(key, value) {
    const [file, titles] = key?.meta?.benchmark ? [state.filepath, titlesOf(key)] : [];
    if (file && isLeftOut(file, titles)) key.mode = "skip";
    else if (file && value?.bench) {
      const place = key.location && { file, line: key.location.line };
      require("./tinybench.cjs").watch(value.bench, value, { file, titles, place });
      // The benchmark itself may use weak maps.
      value.addEventListener("warmup", () => isWatching(false));
      value.addEventListener("complete", () => isWatching(true));
    }
    return set.call(this, key, value);
  }
  state.config.includeTaskLocation = true;
  isWatching(true);
}

function watch(state) {
  if (state.config?.mode === "benchmark") return watchBenchmarks(state);
  let current, stop;
  const set = (next) => {
    const [ms, { result, file, location } = {}] = [stop?.().alone, current];
    if (stop && (result?.state === "pass" || result?.state === "fail")) {
      const place = location && { file: file.filepath, line: location.line };
      report(file.filepath, titlesOf(current), { passed: result.state === "pass", ms, place });
    }
    if (next?.filepath && !next.tasks?.length) state.config.includeTaskLocation = true;
    else if (next?.filepath && current === next) leaveOut(next);
    [current, stop] = [next, next?.type === "test" ? startClock() : undefined];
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
