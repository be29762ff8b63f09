// The benchmarks of mitata. It is an ES module, so a line is added to two of its files as they are loaded.
"use strict";

const { register, registerHooks } = require("node:module");
const { isMainThread } = require("node:worker_threads");
const { isLeftOut, placeIn, report, roundsOf, startClock } = require("./report.cjs");

const SAMPLES = 100;
/** mitata's own largest batch of rounds, and the number by which each must divide. */
const [LARGEST_BATCH, UNROLLED] = [4096, 4];
const BRIEFEST = { min_samples: 1, max_samples: 1, warmup_threshold: -1, gc: false };

/** The benchmarks that are about to be measured, in order. */
let next = [];

/** By itself, mitata decides by the clock whether a sample is one round or a batch. */
function fixing(rounds) {
  const size = Math.min(LARGEST_BATCH, UNROLLED * Math.floor(rounds / SAMPLES / UNROLLED));
  const samples = Math.ceil(rounds / (size || 1));
  const batches = size ? { batch_samples: size, batch_threshold: Infinity, warmup_threshold: Infinity } : {};
  return { min_samples: samples, max_samples: samples, samples_threshold: Infinity, warmup_threshold: -1, ...batches };
}

const measuring = (measure) => async (work, options) => {
  const { place, titles } = next.shift() ?? {};
  // Before the benchmarks, it measures empty functions of its own. The program may call `measure` too.
  const isOwn = !place && /mitata.src.main/.test(new Error().stack.split("\n")[2]);
  if (!place) return measure(work, isOwn ? { ...options, ...BRIEFEST } : options);
  if (isLeftOut(place.file, titles)) return measure(() => {}, { ...BRIEFEST });
  const [rounds, stop] = [roundsOf(place.file, titles), startClock()];
  let stats;
  try {
    return (stats = await measure(work, { ...options, ...(rounds && fixing(rounds)) }));
  } finally {
    const { wall, alone } = stop();
    const ms = stats && (stats.avg * alone) / wall / 1e6;
    report(place.file, titles, { kind: "benchmark", passed: stats !== undefined, ms, place });
  }
};

function watch({ prototype }, groupName) {
  const { name, run } = prototype;
  const places = new WeakMap();
  prototype.name = function (...given) {
    if (!places.has(this)) places.set(this, placeIn(new Error().stack));
    return name.apply(this, given);
  };
  prototype.run = function (...given) {
    const named = (title) => ({ place: places.get(this), titles: [groupName(this._group), title].filter(Boolean) });
    next = [...this._names()].map(named);
    return run.apply(this, given);
  };
}

/** It is also run in another thread, so it uses nothing of this file. */
function extended(url, loaded) {
  const added = {
    lib: "measure = globalThis.flamelineMitata?.measuring(measure) ?? measure",
    main: "globalThis.flamelineMitata?.watch(B, (id) => COLLECTIONS.find((group) => group.id === id)?.name)",
  }[/\/node_modules\/mitata\/src\/(\w+)\.mjs$/.exec(url)?.[1]];
  const isKnown = added && /function measure\(f,|\*_names\(\)/.test(loaded.source);
  return isKnown ? { ...loaded, source: `${loaded.source}\n;${added}` } : loaded;
}

if (isMainThread) {
  Object.defineProperty(globalThis, "flamelineMitata", { value: { measuring, watch } });
  const hooks = `export const load = async (url, about, next) => (${extended})(url, await next(url, about))`;
  if (registerHooks) registerHooks({ load: (url, about, load) => extended(url, load(url, about)) });
  else register?.(`data:text/javascript,${encodeURIComponent(hooks)}`);
}
