// What the preload can run in a thread. Each starts on a session of the inspector, and gives a function that stops it and
// gives what to save. The inspector answers a thread's own session at once.
/* global process, __dirname */
"use strict";

const { readdirSync, readFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const Module = require("node:module");
const { join } = require("node:path");
const { getHeapStatistics, setFlagsFromString, takeCoverage } = require("node:v8");
const vm = require("node:vm");
const { isMainThread, threadId } = require("node:worker_threads");

// Test runners replace these.
const { post } = Session.prototype;
const { cpuUsage } = process;
const major = parseInt(process.versions.node);

function ask(session, method, parameters) {
  let answer;
  post.call(session, method, parameters, (_, result) => (answer = result));
  return answer;
}

/** Only Linux tells a thread's own CPU time. Elsewhere the main thread stands for its process. */
function cpuMs() {
  try {
    return parseInt(readFileSync("/proc/thread-self/schedstat", "utf8")) / 1e6;
  } catch {
    const { user, system } = cpuUsage();
    return isMainThread ? (user + system) / 1e3 : 0;
  }
}

/** V8 charges what an inlined function does to its caller. */
function stopInlining() {
  if (!isMainThread) return;
  setFlagsFromString("--no-turbo-inlining");
  if (major >= 20) setFlagsFromString("--no-maglev-inlining");
}

const mayBeOwn = (url) => url !== "" && !url.startsWith("node:") && !/node_modules|flameline-cases/.test(url) && !url.includes(__dirname);

/** The project's scripts that are still loaded, by id. */
function ownScripts(session) {
  const scripts = new Map();
  const note = ({ params }) => mayBeOwn(params.url) && scripts.set(params.scriptId, params);
  session.on("Debugger.scriptParsed", note);
  ask(session, "Debugger.enable");
  session.off("Debugger.scriptParsed", note);
  return scripts;
}

/** Code that was compiled in memory, by Jest or tsx, has its source map nowhere else. */
function withSourceMaps(session, profile) {
  const sampled = new Set(profile.nodes.map((node) => node.callFrame.scriptId));
  const mapped = [...ownScripts(session).values()].filter((it) => it.sourceMapURL && sampled.has(it.scriptId));
  const scripts = mapped.map((it) => [it.scriptId, { sourceMap: it.sourceMapURL, startLine: it.startLine }]);
  return { profile, scripts: Object.fromEntries(scripts) };
}

exports.time = (session, interval) => {
  stopInlining();
  ask(session, "Profiler.enable");
  ask(session, "Profiler.setSamplingInterval", { interval: Number(interval) });
  const cpuAtStart = cpuMs();
  ask(session, "Profiler.start");
  return () => ({ cpuMs: cpuMs() - cpuAtStart, ...withSourceMaps(session, ask(session, "Profiler.stop").profile) });
};

/** The heap profiler loses the file and the line of a script that has been collected, as one that has ended may be. */
function keepOwnScripts() {
  const kept = [];
  const keep = (value, options) => {
    if (!mayBeOwn(options?.filename ?? "")) return value;
    // A test runner's function holds on to all that its file of tests made.
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    if (used > limit / 2) kept.length = 0;
    kept.push(value);
    return value;
  };
  vm.Script = new Proxy(vm.Script, { construct: (target, args, kind) => keep(Reflect.construct(target, args, kind), args[1]) });
  for (const name of ["compileFunction", "runInThisContext"]) {
    vm[name] = new Proxy(vm[name], { apply: (target, self, args) => keep(target.apply(self, args), args.at(-1)) });
  }
  Module.syncBuiltinESMExports();
  // Node does not hand out a module's own function, so the module hands out another.
  Object.defineProperty(globalThis, Symbol.for("flameline.kept"), { value: kept });
  const { _compile } = Module.prototype;
  Module.prototype._compile = function (text, file, ...rest) {
    const ending = mayBeOwn(file) ? '\n;globalThis[Symbol.for("flameline.kept")].push(() => {});' : "";
    return _compile.call(this, text + ending, file, ...rest);
  };
}

/** It is saved as a CPU profile with no samples, in which a node's hits are its bytes. */
exports.allocations = (session, interval) => {
  if (major < 20) return () => ({ scripts: {} });
  keepOwnScripts();
  const collected = { includeObjectsCollectedByMajorGC: true, includeObjectsCollectedByMinorGC: true };
  ask(session, "HeapProfiler.startSampling", { samplingInterval: Number(interval), ...collected });
  return () => {
    const nodes = [ask(session, "HeapProfiler.stopSampling").profile.head];
    for (const node of nodes) nodes.push(...node.children);
    const flat = ({ id, callFrame, selfSize, children }) => {
      return { id, callFrame, hitCount: Math.round(selfSize), children: children.map((it) => it.id) };
    };
    return withSourceMaps(session, { nodes: nodes.map(flat), startTime: 0, endTime: 0, samples: [], timeDeltas: [] });
  };
};

exports.allocationsByCallee = (session, interval) => {
  stopInlining();
  return exports.allocations(session, interval);
};

/** V8 has one set of counters, and reading them resets them. So the project's own coverage shares our session. */
exports.counts = (session) => {
  const readings = [];
  const read = () => {
    const answer = ask(session, "Profiler.takePreciseCoverage");
    // The project may change what it is given.
    readings.push(...JSON.parse(JSON.stringify(answer.result.filter((it) => mayBeOwn(it.url)))));
    return answer;
  };
  const shared = {
    "Profiler.enable": () => ({}),
    "Profiler.disable": () => ({}),
    "Profiler.startPreciseCoverage": () => ({ timestamp: read().timestamp }),
    "Profiler.takePreciseCoverage": read,
    "Profiler.stopPreciseCoverage": () => ({}),
  };
  Session.prototype.post = function (method, ...rest) {
    if (!Object.hasOwn(shared, method)) return post.call(method.startsWith("Profiler.") ? session : this, method, ...rest);
    const answer = shared[method]();
    rest.find((it) => typeof it === "function")?.(null, answer);
  };
  const folder = process.env.NODE_V8_COVERAGE;
  const earlier = new Set(folder ? ownReports(folder) : []);
  ask(session, "Profiler.enable");
  if (!folder) ask(session, "Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return () => {
    if (folder) {
      // Node itself counts for c8 and for `node --test`. Its report must be written first, and is then ours too.
      takeCoverage();
      const reports = ownReports(folder).filter((path) => !earlier.has(path));
      readings.push(...reports.flatMap((path) => JSON.parse(readFileSync(path, "utf8")).result));
    } else read();
    return { scripts: withTexts(session, readings) };
  };
};

function ownReports(folder) {
  const isOwn = (name) => name.startsWith(`coverage-${process.pid}-`) && name.endsWith(`-${threadId}.json`);
  try {
    return readdirSync(folder).filter(isOwn).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** A test runner loads a script anew for each file of tests, but its text is saved once. */
function withTexts(session, readings) {
  const [loaded, scripts] = [ownScripts(session), new Map()];
  for (const { scriptId, url, functions } of readings.filter((it) => mayBeOwn(it.url))) {
    const { hash, sourceMapURL, startColumn } = loaded.get(scriptId) ?? {};
    if (hash === undefined) throw new Error(`${url} is no longer loaded`);
    if (!scripts.has(url + hash)) {
      const text = ask(session, "Debugger.getScriptSource", { scriptId }).scriptSource;
      scripts.set(url + hash, { url, text, sourceMap: sourceMapURL || undefined, startColumn, readings: [] });
    }
    scripts.get(url + hash).readings.push(functions);
  }
  return [...scripts.values()];
}
