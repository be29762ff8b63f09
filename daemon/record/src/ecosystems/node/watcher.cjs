// A thread of each profiled process, which has the others save their profiles: see the preload.
// It goes through the inspector, which interrupts a thread however busy that is.
/* global process, __dirname, setInterval, clearInterval */
"use strict";

const { existsSync, readdirSync, rmSync, watch } = require("node:fs");
const { Session } = require("node:inspector");
const { join } = require("node:path");
const { parentPort, workerData } = require("node:worker_threads");

const { isDeaf, signals, patienceMs } = workerData;
const call = (text) => ({ expression: `globalThis[Symbol.for("flameline")]?.${text}` });

/** An open session would make Node wait for it on exit. */
function withSession(use, isDone) {
  const session = new Session();
  session.connectToMainThread();
  use(session);
  const timer = setInterval(() => {
    if (!isDone()) return;
    clearInterval(timer);
    session.disconnect();
  }, 1);
}

function ask(name) {
  const params = call(`saveIf("${name}")`);
  const message = JSON.stringify({ id: 1, method: "Runtime.evaluate", params });
  const use = (session) => {
    if (name.endsWith(".0")) return session.post("Runtime.evaluate", params);
    session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
      if (workerInfo.url.endsWith("watcher.cjs")) return;
      session.post("NodeWorker.sendMessageToWorker", { sessionId, message });
    });
    session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
  };
  withSession(use, () => !existsSync(join(__dirname, `${name}.started`)));
}

function answer() {
  for (const file of readdirSync(__dirname)) {
    if (!file.startsWith(`${process.pid}.`) || !file.endsWith(".wanted")) continue;
    rmSync(join(__dirname, file), { force: true });
    ask(file.replace(/\.wanted$/, ""));
  }
}

// A listener on the main thread would keep a busy program from ever ending, and `process.on` hears no signal here.
const listeners = Object.entries(signals).flatMap(([name, number]) => {
  let listener;
  try {
    listener = new (require("internal/test/binding").internalBinding("signal_wrap").Signal)();
  } catch {
    // This Node has withdrawn the binding. The recorder reports a profile that a signal then loses.
    return [];
  }
  listener.onsignal = () => {
    const deadline = Date.now() + patienceMs;
    let isAnswered = false;
    withSession(
      (session) => session.post("Runtime.evaluate", call(`signalled("${name}")`), () => (isAnswered = true)),
      () => isAnswered || (Date.now() > deadline && stopListening() && process.kill(process.pid, name)),
    );
  };
  listener.start(number);
  return [listener];
});

function stopListening() {
  for (const listener of listeners) listener.stop();
  Atomics.store(isDeaf, 0, 1);
  Atomics.notify(isDeaf, 0);
  return true;
}

parentPort.on("message", stopListening);
try {
  watch(__dirname, answer);
} catch {
  // The system's limit on watches has been reached.
  setInterval(answer, 20);
}
answer();
