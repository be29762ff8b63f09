// The cases of Jest. Its runner tells each test's environment of every event.
"use strict";

const Module = require("node:module");
const { isFileLeftOut, isLeftOut, placeIn, report, startClock } = require("./report.cjs");

function titlesOf({ parent, name }) {
  return parent ? [...titlesOf(parent), name] : [];
}

function listen(environment, file) {
  const own = environment.handleTestEvent?.bind(environment);
  const [clocks, times] = [new WeakMap(), new WeakMap()];
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (name === "test_start" && isLeftOut(file, titlesOf(test))) test.mode = "skip";
    else if (name === "test_fn_start") clocks.set(test, startClock());
    else if (name === "test_fn_success" || name === "test_fn_failure") times.set(test, clocks.get(test)?.().alone);
    else if (name === "test_done") {
      const place = placeIn(test.asyncError?.stack);
      report(file, titlesOf(test), { passed: test.errors.length === 0, ms: times.get(test), place });
    }
    return own?.(event, state);
  };
}

const load = Module.prototype.load;
Module.prototype.load = function (filename) {
  load.call(this, filename);
  if (/jest-circus[\\/](build[\\/])?runner\.js$/.test(filename)) {
    const run = this.exports.default ?? this.exports;
    this.exports = (...given) => {
      listen(given[2], given[4]);
      return run(...given);
    };
  } else if (/@jest[\\/]test-sequencer[\\/]build[\\/]index\.js$/.test(filename)) {
    const { prototype } = this.exports.default;
    const { sort } = prototype;
    prototype.sort = function (files) {
      const kept = files.filter(({ path }) => !isFileLeftOut(path));
      return sort.call(this, kept.length > 0 ? kept : files);
    };
  }
};
