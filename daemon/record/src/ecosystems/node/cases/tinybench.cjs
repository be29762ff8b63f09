// The benchmarks of tinybench. It is an ES module, which cannot be changed, but its classes announce what they do.
/* global EventTarget */
"use strict";

const { isLeftOut, placeIn, report, roundsOf, startClock } = require("./report.cjs");

function watch(bench, task, place) {
  const [file, titles] = [place.file, [bench.name, task.name].filter(Boolean)];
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
}

const { dispatchEvent } = EventTarget.prototype;
EventTarget.prototype.dispatchEvent = function (event) {
  const place = event?.type === "add" && event.task && this.getTask && placeIn(new Error().stack);
  if (place) watch(this, event.task, place);
  return dispatchEvent.call(this, event);
};
