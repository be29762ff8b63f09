// Runs one of the instruments in every Node process and worker of a command. Node refuses --cpu-prof in NODE_OPTIONS,
// and it would lose the threads that are ended from outside, as test runners end theirs.
//
// This file's folder is the meeting place. A thread makes `PID.THREAD.started`, and renames it to `.json` once its
// profile is in it. Whoever is about to end a thread first makes `PID.THREAD.wanted`, and waits.
/* global process, __dirname, __filename */
"use strict";

const children = require("node:child_process");
const { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const Module = require("node:module");
const { SIGINT, SIGKILL, SIGTERM } = require("node:os").constants.signals;
const { basename, join } = require("node:path");
const { takeCoverage } = require("node:v8");
const threads = require("node:worker_threads");
const instruments = require("./flameline-instruments.cjs");

const PACKAGE_MANAGER = /^(npm|npx|pnpm|pnpx|yarn|corepack)(-cli|-prefix|-[\d.]+)?(\.[cm]?js)?$/;
const ENDING_SIGNALS = ["SIGTERM", "SIGINT", "SIGKILL", SIGTERM, SIGINT, SIGKILL];
const PATIENCE_MS = 10_000;
const PRELOAD = `--require ${JSON.stringify(__filename)}`;
// Test runners replace these.
const { ChildProcess } = children;
const { Worker } = threads;
const { kill } = process;
const { now } = Date;
const own = `${process.pid}.${threads.threadId}`;
const place = (name) => join(__dirname, name);
const isDeaf = new Int32Array(new SharedArrayBuffer(4));
const hasCoverage = Boolean(process.env.NODE_V8_COVERAGE);
const lastHeard = {};
let session, watcher, stop;

function start() {
  const [instrument, argument] = JSON.parse(readFileSync(place("task"), "utf8"));
  writeFileSync(place(`${own}.started`), "");
  session = new Session();
  session.connect();
  stop = instruments[instrument](session, argument);
}

function save() {
  if (!session) return;
  const ending = session;
  session = undefined;
  try {
    const saved = stop();
    // Closing a session ends all counting, so Node must first write the report that the project asked for.
    if (hasCoverage) takeCoverage();
    ending.disconnect();
    writeFileSync(place(`${own}.started`), JSON.stringify(saved));
  } catch {
    // The recorder finds the file cut short, and says so. It is no failure of the program's.
  }
  renameSync(place(`${own}.started`), place(`${own}.json`));
}

/** Blocks until the threads whose names start with `prefix` have saved their profiles. */
function collect(prefix) {
  if (`${own}.`.startsWith(prefix)) save();
  const started = readdirSync(__dirname).filter((name) => name.startsWith(prefix) && name.endsWith(".started"));
  for (const name of started) writeFileSync(place(name.replace(/started$/, "wanted")), "");
  const isAwaited = (name) => existsSync(place(name)) && isAlive(parseInt(name));
  const [pause, deadline] = [new Int32Array(new SharedArrayBuffer(4)), now() + PATIENCE_MS];
  while (now() < deadline && started.some(isAwaited)) Atomics.wait(pause, 0, 0, 2);
}

function isAlive(pid) {
  try {
    // A child that has died stays a zombie for as long as we block.
    if (process.platform === "linux") return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return kill.call(process, pid, 0);
  } catch {
    return false;
  }
}

/** The watcher has caught a signal. Unless the program listens for it too, it must now have its usual effect. */
function signalled(signal) {
  const isHandled = process.listenerCount(signal) > 0 || now() - lastHeard[signal] < 1000;
  if (!isHandled) process.kill(process.pid, signal);
}

/** A program that listens for the signal ends in its own time. */
function beforeKill(pid, signal = "SIGTERM") {
  const isOwn = Math.abs(pid) === process.pid;
  if (!ENDING_SIGNALS.includes(signal) || (isOwn && process.listenerCount(signal) > 0)) return;
  collect(`${Math.abs(pid)}.`);
  if (!isOwn || !watcher) return;
  watcher.postMessage("stop listening");
  Atomics.wait(isDeaf, 0, 0, PATIENCE_MS);
}

function before(owner, method, action) {
  const original = owner[method];
  owner[method] = function (...args) {
    action.apply(this, args);
    return original.apply(this, args);
  };
}

function withPreload(options = "") {
  return options.includes(PRELOAD) ? options : `${PRELOAD} ${options}`;
}

/** Options that give an environment of their own get the preload too. Any other argument stays as it is. */
function followed(argument) {
  const env = argument?.env;
  if (!env || typeof env !== "object") return argument;
  return { ...argument, env: { ...env, NODE_OPTIONS: withPreload(env.NODE_OPTIONS) } };
}

function followChildrenAndWorkers() {
  before(process, "kill", beforeKill);
  before(ChildProcess.prototype, "kill", function (signal) {
    if (this.pid) beforeKill(this.pid, signal);
  });
  before(Worker.prototype, "terminate", function () {
    collect(`${process.pid}.${this.threadId}.`);
  });
  before(ChildProcess.prototype, "spawn", ({ envPairs = [] }) => {
    const at = envPairs.findIndex((pair) => pair.startsWith("NODE_OPTIONS="));
    const given = at < 0 ? "" : envPairs.splice(at, 1)[0].slice("NODE_OPTIONS=".length);
    envPairs.push(`NODE_OPTIONS=${withPreload(given)}`);
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    children[name] = new Proxy(children[name], { apply: (target, self, args) => target.apply(self, args.map(followed)) });
  }
  threads.Worker = new Proxy(Worker, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.map(followed), newTarget),
  });
  Module.syncBuiltinESMExports();
}

/** tsx has esbuild put a whole file on one line, and V8 tells only the line of a sample. */
function keepLinesApart() {
  const { _compile } = Module.prototype;
  Module.prototype._compile = function (text, file, ...rest) {
    const result = _compile.call(this, text, file, ...rest);
    if (!/[\\/]esbuild[\\/]lib[\\/]main\.js$/.test(file)) return result;
    const esbuild = { ...this.exports };
    for (const name of ["transform", "transformSync"]) {
      const transform = esbuild[name];
      esbuild[name] = (code, options) =>
        transform(code, options?.keepNames && options.sourcemap ? { ...options, minifyWhitespace: false } : options);
    }
    this.exports = Object.defineProperty(esbuild, "__esModule", { value: true });
    return result;
  };
}

function startWatcher() {
  const signals = process.platform === "win32" ? {} : { SIGTERM, SIGINT };
  const workerData = { isDeaf, signals, patienceMs: PATIENCE_MS };
  // Anything that it wrote, as a warning of deprecation, would keep the process from ending.
  const quiet = { execArgv: ["--no-warnings", "--expose-internals"], env: {}, stdout: true, stderr: true };
  watcher = new Worker(place("watcher.cjs"), { ...quiet, workerData }).on("error", () => (watcher = undefined));
  watcher.unref();
  for (const signal of Object.keys(signals)) lastHeard[signal] = 0;
  before(process, "emit", (event) => Object.hasOwn(lastHeard, event) && (lastHeard[event] = now()));
}

/** The process of `node --test` that starts the others has none. */
function hasInspector() {
  const isolation = /test-isolation[= ]none/.test(`${process.execArgv.join(" ")} ${process.env.NODE_OPTIONS}`);
  return process.features.inspector && (isolation || !process.execArgv.includes("--test"));
}

/** Node's own thread for module hooks has no parent port, and cannot be asked for its profile. */
function isProfiled() {
  if (threads.isMainThread) return !PACKAGE_MANAGER.test(basename(process.argv[1] ?? "")) && hasInspector();
  return threads.parentPort && !threads.isInternalThread && existsSync(place(`${process.pid}.0.started`));
}

followChildrenAndWorkers();
keepLinesApart();
if (isProfiled()) {
  if (threads.isMainThread) startWatcher();
  const saveIf = (name) => name === own && save();
  Object.defineProperty(globalThis, Symbol.for("flameline"), { value: { saveIf, signalled } });
  // The program's own listeners for `exit` run first, and are profiled.
  const { emit } = process;
  process.emit = function (event, ...args) {
    try {
      return emit.call(this, event, ...args);
    } finally {
      if (event === "exit") collect(threads.isMainThread ? `${process.pid}.` : `${own}.`);
    }
  };
  before(process, "reallyExit", () => threads.isMainThread && collect(`${process.pid}.`));
  start();
}
