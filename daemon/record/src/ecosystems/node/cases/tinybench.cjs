// The benchmarks of tinybench. It is an ES module, which cannot be changed, but its classes announce what they do.
/* global EventTarget */
"use strict";

const { isLeftOut, placeIn, report, roundsOf, startClock } = require("./report.cjs");

/** Fixes the rounds of one of tinybench's tasks, and reports it under its file and titles. */
exports.watch = (bench, task, { file, titles, place }) => {
  const rounds = isLeftOut(file, titles) ? 1 : roundsOf(file, titles);
  const fixed = rounds && { time: 0, iterations: rounds, warmupTime: 0, warmupIterations: Math.ceil(rounds / 10) };
  const fixRounds = () => Object.assign(bench.opts ?? bench, fixed);
  let stop;
  if (isLeftOut(file, titles)) task.fn = () => {};
  task.addEventListener("warmup", fixRounds);
  task.addEventListener("start", () => {
    fixRounds();
    stop = startClock();
  });
  task.addEventListener("complete", () => {
    const [{ wall, alone }, { latency, mean, error }] = [stop(), task.result];
    const ms = ((latency?.mean ?? mean) * alone) / wall;
    if (!isLeftOut(file, titles)) report(file, titles, { kind: "benchmark", passed: !error, ms, place });
  });
};

/** Watches each task that the program adds to a bench. */
exports.watchAll = () => {
  const { dispatchEvent } = EventTarget.prototype;
  EventTarget.prototype.dispatchEvent = function (event) {
    const place = event?.type === "add" && event.task && this.getTask && placeIn(new Error().stack);
    const titles = place && [this.name, event.task.name].filter(Boolean);
    if (place) exports.watch(this, event.task, { file: place.file, titles, place });
    return dispatchEvent.call(this, event);
  };
};
