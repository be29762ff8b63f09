// Profiles each Node process that a launcher starts. Node refuses --cpu-prof in NODE_OPTIONS, but allows this.
/* global process, __dirname */
"use strict";

const { writeFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const { basename, join } = require("node:path");
const { setFlagsFromString } = require("node:v8");
const { threadId } = require("node:worker_threads");

const PACKAGE_MANAGER = /^(npm|npx|pnpm|pnpx|yarn|corepack)(-cli|-prefix|-[\d.]+)?(\.[cm]?js)?$/;

if (!PACKAGE_MANAGER.test(basename(process.argv[1] ?? ""))) {
  setFlagsFromString("--no-turbo-inlining");
  if (parseInt(process.versions.node) >= 20) setFlagsFromString("--no-maglev-inlining");
  const session = new Session();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.start");
  process.on("exit", () => {
    session.post("Profiler.stop", (error, result) => {
      if (error) throw error;
      writeFileSync(join(__dirname, `${process.pid}.${threadId}.cpuprofile`), JSON.stringify(result.profile));
    });
  });
}
