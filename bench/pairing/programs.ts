/** Two releases each of real programs from npm, and a script that keeps each one busy. */

export interface Program {
  name: string;
  releases: [string, string];
  /** The body of an async function that is called for some seconds. It has the package as `it`, and `read`. */
  work: string;
}

const SCRIPT = `read("eslint/lib/linter/linter.js")`;
const STYLES = `read("@vscode/codicons/dist/codicon.css")`;

export const PROGRAMS: Program[] = [
  { name: "marked", releases: ["9.1.6", "12.0.2"], work: `it.parse(read("eslint/README.md"))` },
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
];
