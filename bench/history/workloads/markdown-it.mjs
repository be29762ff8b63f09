// Renders an ordinary document. The argument adds one kind of awkward input.
import process from "node:process";
import markdownIt from "./index.js";

const page = `# Title

Some *emphasis*, **strong** text, \`code\`, "quotes" and a [link](/path "title") <b>here</b>.

- one
- two
  1. nested

| a | b |
|---|---|
| 1 | 2 |

> quoted <https://example.com>

`.repeat(100);

/** @type {Record<string, string>} */
const extra = {
  emphasis: "**_* ".repeat(3000),
  backticks: "\\``".repeat(2000),
  autolinks: "<".repeat(60_000) + ">",
};

const markdown = markdownIt({ html: true, typographer: true });
for (let round = 0; round < 60; round++) {
  markdown.render(page);
  if (round % 6 === 0) markdown.render(extra[process.argv[2]] ?? "");
}
