// What the runners' modules share. It holds all that it needs from the start, since a test may replace the clock or
// the file system.
/* global process, Buffer */
"use strict";

const { existsSync, openSync, readFileSync, readSync, writeSync } = require("node:fs");
const { join, relative } = require("node:path");
const { fileURLToPath } = require("node:url");
const { threadId } = require("node:worker_threads");

const DELAYS = "/proc/thread-self/schedstat";
const [folder, root, nanoseconds] = [process.env.FLAMELINE_CASES, process.cwd(), process.hrtime.bigint];
const plan = JSON.parse(readFileSync(join(folder, "plan.json"), "utf8"));
const [leftOut, leftOutFiles] = [new Set(plan.left_out), new Set(plan.left_out_groups)];
const out = openSync(join(folder, `${process.pid}.${threadId}.jsonl`), "a");
const [delays, buffer] = [existsSync(DELAYS) && openSync(DELAYS, "r"), Buffer.alloc(99)];

const pathOf = (file) => (file.startsWith("file:") ? fileURLToPath(file) : file);
const groupOf = (file) => relative(root, pathOf(file)).replaceAll("\\", "/");
// A title may hold a path, which starts with another folder on each side.
const nameOf = (file, titles) => [groupOf(file), ...titles].join(" > ").replaceAll(root, ".");

/** The time, and the same without the time for which this thread has waited for a core. */
function now() {
  const delay = delays && Number(buffer.toString("latin1", 0, readSync(delays, buffer, 0, 99, 0)).split(" ")[1]);
  const wall = Number(nanoseconds());
  return [wall / 1e6, (wall - delay) / 1e6];
}

exports.isLeftOut = (file, titles) => leftOut.has(nameOf(file, titles));
exports.isFileLeftOut = (file) => leftOutFiles.has(groupOf(file));
exports.leftOutFiles = plan.left_out_groups;
exports.roundsOf = (file, titles) => plan.rounds[nameOf(file, titles)];

/** Gives a function that stops the clock. A runner that a test starts meanwhile is that test's own work. */
exports.startClock = () => {
  process.env.FLAMELINE_IN_TEST = "";
  const start = now();
  return () => {
    const [wall, alone] = now().map((end, at) => end - start[at]);
    delete process.env.FLAMELINE_IN_TEST;
    return { wall, alone };
  };
};

/** The first place in a stack trace that is in the project's own code. */
exports.placeIn = (stack = "") => {
  const places = [...stack.matchAll(/(?:\(|at (?:async )?)((?:file:|\/|\w:\\)[^\n()]*):(\d+):\d+/g)];
  const [, file, line] = places.find(([, file]) => !/node_modules|flameline-cases/.test(file)) ?? [];
  return file && { file, line: Number(line) };
};

exports.report = (file, titles, { place, ...rest }) => {
  const definition = place && { file: pathOf(place.file), line: place.line };
  const reported = { name: nameOf(file, titles), group: groupOf(file), kind: "test", definition, ...rest };
  writeSync(out, `${JSON.stringify(reported)}\n`);
};
