// The cases of `node --test`, which starts a process for each file.
/* global process */
"use strict";

const { createHook } = require("node:async_hooks");
const { ChildProcess } = require("node:child_process");
const { isFileLeftOut, isLeftOut, report, startClock } = require("./report.cjs");

function titlesOf(test) {
  return test.parent ? [...titlesOf(test.parent), test.name] : [];
}

function watch(prototype) {
  const { run, postRun } = prototype;
  const clocks = new WeakMap();
  prototype.run = function () {
    if (this.constructor === prototype.constructor && this.parent && !this.skipped) {
      if (!isLeftOut(process.argv[1], titlesOf(this))) clocks.set(this, startClock());
      else Object.assign(this, { fn() {}, skipped: true, expectedAssertions: undefined });
    }
    return run.call(this);
  };
  prototype.postRun = function (error) {
    const ms = clocks.get(this)?.().alone;
    // Before this, a test has not yet failed for its subtests.
    const { passed, skipped, isTodo, subtests, loc } = this;
    if (clocks.delete(this) && !skipped && !isTodo)
      report(process.argv[1], titlesOf(this), { passed, ms, place: loc, is_parent: subtests.length > 0 });
    return postRun.call(this, error);
  };
}

if (process.env.NODE_TEST_CONTEXT) {
  // Node does not export the class of its tests, but each is an asynchronous resource.
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test" || resource.constructor.name !== "Test") return;
      hook.disable();
      watch(Object.getPrototypeOf(resource));
    },
  }).enable();
} else if (process.platform !== "win32") {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const nothing = isFileLeftOut(options.args.at(-1)) && { file: "/bin/sh", args: ["sh", "-c", ":"] };
    return spawn.call(this, { ...options, ...nothing });
  };
}
