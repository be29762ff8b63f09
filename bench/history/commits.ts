/** The commits of the history study. They were chosen, and their hunks model-labelled, before any was run. */

export interface Project {
  /** On GitHub. */
  repository: string;
  /** A file or folder of `workloads`, and where it goes in the checkout. */
  workload: [string, string];
  command: string;
}

/** A file, and the first and last line of a stretch of it. */
export type Place = [path: string, first: number, last: number];

export interface Commit {
  project: Project;
  hash: string;
  argument?: string;
}

/** A commit that made the project faster. Undone, it is a regression. */
export interface Fix extends Commit {
  /** Where the slow code is, in the commit's parent. */
  slow: Place[];
}

/** What markdown-it imports, in versions that suit all of its commits here. */
export const NODE_PACKAGES = ["entities@2.1", "linkify-it@3", "mdurl@1", "uc.micro@1"];

const packaging: Project = {
  repository: "pypa/packaging",
  workload: ["packaging_work.py", "work.py"],
  command: "PYTHONPATH=src python3 work.py",
};
const sqlparse: Project = {
  repository: "andialbrecht/sqlparse",
  workload: ["sqlparse_work.py", "work.py"],
  command: "python3 work.py",
};
const markdownIt: Project = {
  repository: "markdown-it/markdown-it",
  workload: ["markdown-it.mjs", "work.mjs"],
  command: "node work.mjs",
};
const semver: Project = {
  repository: "npm/node-semver",
  workload: ["semver.mjs", "work.mjs"],
  command: "node work.mjs",
};
const decimal: Project = {
  repository: "shopspring/decimal",
  workload: ["decimal", "work"],
  command: "go run ./work",
};
const goldmark: Project = {
  repository: "yuin/goldmark",
  workload: ["goldmark", "work"],
  command: "go run ./work",
};
const toml: Project = { repository: "BurntSushi/toml", workload: ["toml", "work"], command: "go run ./work" };
const strsim: Project = {
  repository: "rapidfuzz/strsim-rs",
  workload: ["strsim.rs", "examples/work.rs"],
  command: "cargo run --release --example work",
};

export const FIXES: Fix[] = [
  {
    project: packaging,
    hash: "cf100d20e09c",
    argument: "markers",
    slow: [["src/packaging/markers.py", 330, 352]],
  },
  {
    project: packaging,
    hash: "1676a10cdad3",
    argument: "hashes",
    slow: [["src/packaging/version.py", 544, 560]],
  },
  {
    project: sqlparse,
    hash: "939b129e24c0",
    argument: "columns",
    slow: [
      ["sqlparse/sql.py", 167, 167],
      ["sqlparse/sql.py", 330, 330],
    ],
  },
  { project: sqlparse, hash: "012c9f10c8dd", slow: [["sqlparse/utils.py", 88, 104]] },
  {
    project: sqlparse,
    hash: "ef2012a5eeb4",
    argument: "comments",
    slow: [["sqlparse/engine/grouping.py", 336, 340]],
  },
  {
    project: markdownIt,
    hash: "83b05755db5a",
    argument: "emphasis",
    slow: [["lib/rules_inline/balance_pairs.js", 29, 41]],
  },
  {
    project: markdownIt,
    hash: "1e8aff0084fb",
    argument: "backticks",
    slow: [["lib/rules_inline/backticks.js", 15, 45]],
  },
  {
    project: markdownIt,
    hash: "e729b90a1d08",
    argument: "autolinks",
    slow: [["lib/rules_inline/autolink.js", 16, 25]],
  },
  {
    project: semver,
    hash: "e37e0ca0b5fc",
    slow: [
      ["classes/semver.js", 113, 119],
      ["internal/identifiers.js", 4, 5],
    ],
  },
  {
    project: semver,
    hash: "73a3d79c4ec3",
    argument: "ranges",
    slow: [
      ["classes/range.js", 31, 36],
      ["classes/range.js", 68, 79],
    ],
  },
  { project: decimal, hash: "bf7794e1a84f", argument: "digits", slow: [["decimal.go", 1227, 1235]] },
  { project: decimal, hash: "645a76e5b0ae", argument: "integers", slow: [["decimal.go", 1408, 1412]] },
  {
    project: decimal,
    hash: "483a047db9d0",
    argument: "rounding",
    slow: [
      ["decimal.go", 459, 460],
      ["decimal.go", 881, 882],
    ],
  },
  { project: decimal, hash: "0cada0bdfec0", argument: "parsing", slow: [["decimal.go", 149, 170]] },
  { project: strsim, hash: "9d0a95021d0c", slow: [["src/lib.rs", 411, 414]] },
];

export const REFACTORINGS: Commit[] = [
  { project: packaging, hash: "668da8662a11" },
  { project: packaging, hash: "5d3d16451e77" },
  { project: packaging, hash: "f8630ea2b7c8" },
  { project: sqlparse, hash: "ec28d0e684aa" },
  { project: sqlparse, hash: "5ab834471cf6" },
  { project: markdownIt, hash: "6325878f9fa7" },
  { project: markdownIt, hash: "e6d1bfdee11c" },
  { project: goldmark, hash: "d8b123c855fc" },
  { project: goldmark, hash: "56bbdf037029" },
  { project: goldmark, hash: "7b90f04af431" },
  { project: toml, hash: "801477642966" },
  { project: strsim, hash: "1d92c1d51c61" },
];
