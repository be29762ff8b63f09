// Yarn starts a script's programs with a `node` of its own, which passes by the stand-ins. See stand_in.rs.
/* global __dirname */
"use strict";

const { ChildProcess } = require("node:child_process");
const { basename, delimiter, join } = require("node:path");

const OPTION = `--require ${JSON.stringify(join(__dirname, "index.cjs"))}`;
const isStandIn = (folder) => basename(folder) === "flameline-node";

function change(pairs, name, action) {
  const at = pairs.findIndex((pair) => pair.startsWith(`${name}=`));
  if (at >= 0) pairs[at] = `${name}=${action(pairs[at].slice(name.length + 1))}`;
}

const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const { envPairs = [] } = options;
  // Yarn 1 gives the script to a shell.
  change(envPairs, "PATH", (path) => {
    const folders = path.split(delimiter);
    return [...folders.filter(isStandIn), ...folders.filter((it) => !isStandIn(it))].join(delimiter);
  });
  // Later versions run the script themselves, and start its programs by their full paths.
  change(envPairs, "NODE_OPTIONS", (given) => (given.includes(OPTION) ? given : `${given} ${OPTION}`));
  return spawn.call(this, options);
};
