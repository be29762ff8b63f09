/** The names that profiles usually have. Only the daemon knows what a file really holds. */

const ENDINGS = [
  ...["cpuprofile", "heapprofile", "speedscope", "speedscope.json", "trace.json", "flameline"],
  ...["folded", "folded.txt", "collapsed", "perf.txt", "pprof", "prof", "pstats", "jfr", "otlp"],
];
const NAMES = [
  "*.pb.gz",
  "perf.data",
  "callgrind.out*",
  "cachegrind.out*",
  "profile.json",
  "profile.json.gz",
];

/** One glob with one pair of braces, since the editor's search takes no more. */
export const PROFILES = `**/{${[...ENDINGS.flatMap((ending) => [`*.${ending}`, `*.${ending}.gz`]), ...NAMES].join()}}`;
