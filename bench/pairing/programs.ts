/** Two releases each of real programs from npm, and a script that keeps each one busy. */

export interface Program {
  name: string;
  releases: [string, string];
  /** The body of an async function that is called for some seconds. It has the package as `it`, and `read`. */
  work: string;
}

/** The packages whose files the programs `read` and work on. */
export const INPUTS = ["eslint@8.57.0", "@vscode/codicons@0.0.36"];

const SCRIPT = `read("eslint/lib/linter/linter.js")`;
const STYLES = `read("@vscode/codicons/dist/codicon.css")`;
const MARKDOWN = `read("eslint/README.md")`;

/** The rules of `follow` were worked out on these. */
export const TUNED_ON: Program[] = [
  { name: "marked", releases: ["9.1.6", "12.0.2"], work: `it.parse(${MARKDOWN})` },
  { name: "terser", releases: ["5.19.0", "5.31.0"], work: `await it.minify(${SCRIPT})` },
  { name: "@babel/parser", releases: ["7.22.5", "7.25.6"], work: `it.parse(${SCRIPT})` },
  { name: "less", releases: ["4.1.1", "4.2.0"], work: `await it.render(${STYLES})` },
  { name: "sass", releases: ["1.62.0", "1.77.0"], work: `it.compileString(${STYLES})` },
  { name: "prettier", releases: ["2.6.0", "2.8.8"], work: `it.format(${SCRIPT}, { parser: "babel" })` },
  {
    name: "handlebars",
    releases: ["4.1.2", "4.7.8"],
    work: `it.compile("{{#each a}}{{b}}{{/each}}".repeat(50))({ a: [{ b: 1 }] })`,
  },
  {
    name: "ajv",
    releases: ["8.6.0", "8.17.1"],
    work: `new it.default({ strict: false, logger: false }).compile(require("ajv/dist/refs/data.json"))`,
  },
  { name: "typescript", releases: ["5.0.4", "5.4.5"], work: `it.transpile(${SCRIPT})` },
  { name: "esprima", releases: ["3.1.3", "4.0.1"], work: `it.parse(read("estraverse/estraverse.js"))` },
  { name: "stylus", releases: ["0.55.0", "0.63.0"], work: `it.render("a\\n  top 1px + 2\\n".repeat(99))` },
  { name: "highlight.js", releases: ["11.0.1", "11.10.0"], work: `it.highlightAuto(${MARKDOWN})` },
  { name: "js-beautify", releases: ["1.13.0", "1.15.1"], work: `it.js(${SCRIPT})` },
  {
    name: "coffeescript",
    releases: ["2.4.1", "2.7.0"],
    work: `it.compile("f = (a) -> (b * 2 for b in a)\\n".repeat(50))`,
  },
  {
    name: "katex",
    releases: ["0.13.0", "0.16.11"],
    work: `it.renderToString("\\\\frac{a^2}{\\\\sqrt{b_i}}".repeat(20))`,
  },
  {
    name: "rollup",
    releases: ["2.70.0", "3.29.4"],
    work: `await (await it.rollup({ input: "a", onwarn() {}, plugins: [{ resolveId: (id) => id, load: () => ${SCRIPT} }] })).generate({})`,
  },
];

/** No rule was chosen with these in sight. Move one to the list above before you mend a fault that it shows. */
export const HELD_OUT: Program[] = [
  { name: "markdown-it", releases: ["10.0.0", "13.0.2"], work: `it().render(${MARKDOWN})` },
  { name: "postcss", releases: ["8.2.4", "8.4.47"], work: `it.parse(${STYLES}).toResult({ map: true })` },
  { name: "css-tree", releases: ["2.0.4", "2.3.1"], work: `it.generate(it.parse(${STYLES}))` },
  { name: "clean-css", releases: ["5.0.1", "5.3.3"], work: `new it({ level: 2 }).minify(${STYLES})` },
  {
    name: "sucrase",
    releases: ["3.20.0", "3.35.0"],
    work: `it.transform(${SCRIPT}, { transforms: ["imports"] })`,
  },
  {
    name: "yaml",
    releases: ["2.1.0", "2.6.0"],
    work: `it.parse(it.stringify(JSON.parse(read("eslint/package.json"))))`,
  },
  {
    name: "jshint",
    releases: ["2.11.0", "2.13.6"],
    work: `it.JSHINT(${SCRIPT}, { esversion: 9, maxerr: 999 })`,
  },
  { name: "meriyah", releases: ["4.3.0", "4.5.0"], work: `it.parse(${SCRIPT})` },
  {
    name: "luxon",
    releases: ["2.5.2", "3.5.0"],
    work: `it.DateTime.fromISO("2020-02-03T04:05Z").plus({ days: 40 }).diff(it.DateTime.fromMillis(0), "months").toFormat("M")`,
  },
  {
    name: "graphql",
    releases: ["16.0.0", "16.9.0"],
    work: `it.validate(it.buildSchema("type Query { a: Int }"), it.parse(it.getIntrospectionQuery()))`,
  },
  {
    name: "@vue/compiler-dom",
    releases: ["3.2.47", "3.3.13"],
    work: `it.compile('<p v-for="a in b" :c="a" @d="e">{{ a }}<i v-if="a" /></p>'.repeat(30))`,
  },
];
