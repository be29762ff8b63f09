/** No files import each other in a circle. A Rust module may use its own submodules, which may use its types. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../scripts/lib/paths";

const FILES = execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard"], {
  cwd: ROOT,
  encoding: "utf8",
})
  .split("\n")
  .filter((file) => /^daemon\/\w+\/src\/.*\.rs$|\.tsx?$/.test(file) && !file.includes("/generated/"))
  .filter((file) => existsSync(path.join(ROOT, file)));

const textOf = (file: string) => readFileSync(path.join(ROOT, file), "utf8").split("#[cfg(test)]")[0] ?? "";

/** `daemon/load/src/settings` for both `settings.rs` and `settings/mod.rs`. */
const moduleOf = (file: string) => file.replace(/(\/(mod|lib|main))?\.rs$/, "");
const MODULES = new Map(FILES.filter((file) => file.endsWith(".rs")).map((file) => [moduleOf(file), file]));

/** The paths that a Rust file's `use` items name, with their braces multiplied out. */
function usesIn(file: string, isExport: boolean): string[][] {
  const items = [...textOf(file).matchAll(/^(pub\S* )?use ([^;]*);/gm)].filter(
    ([, pub]) => Boolean(pub) === isExport,
  );
  const expand = (tree: string): string[] => {
    const [whole, start = "", list = ""] = /([\w:]*)\{([^{}]*)\}/.exec(tree) ?? [];
    if (whole === undefined) return tree.split(",").filter(Boolean);
    return expand(
      tree.replace(
        whole,
        expand(list)
          .map((item) => start + item)
          .join(","),
      ),
    );
  };
  return items
    .flatMap(([, , tree = ""]) => expand(tree.replace(/\s+as\s+\w+|\s/g, "")))
    .map((it) => it.split("::"));
}

/** The module that defines what a path names, through any number of `pub use`. */
function home(module: string, [first, ...rest]: string[]): string {
  if (first === "crate") return home(module.replace(/\/src.*/, "/src"), rest);
  if (first === "super") return home(path.posix.dirname(module), rest);
  if (first === "self") return home(module, rest);
  if (first === undefined) return module;
  if (MODULES.has(`${module}/${first}`)) return home(`${module}/${first}`, rest);
  const exported = usesIn(MODULES.get(module) ?? "", true).find((it) => it.length > 1 && it.at(-1) === first);
  return exported ? home(module, exported) : module;
}

function importsOf(file: string): string[] {
  if (file.endsWith(".rs")) {
    const homes = usesIn(file, false).map((used) => home(moduleOf(file), used));
    return homes
      .filter((it) => !`${it}/`.startsWith(`${moduleOf(file)}/`))
      .flatMap((it) => MODULES.get(it) ?? []);
  }
  const named = [...textOf(file).matchAll(/from "(\.[^"]*)"/g)].map(([, it = ""]) =>
    path.posix.join(file, "..", it),
  );
  return named
    .flatMap((it) => [`${it}.ts`, `${it}.tsx`, `${it}/index.ts`])
    .filter((it) => FILES.includes(it));
}

test("the files' imports form no circle", () => {
  const imports = new Map(FILES.map((file) => [file, importsOf(file)]));
  expect(imports.get("daemon/analysis/src/gate.rs")).toContain("daemon/analysis/src/comparison.rs");
  const [done, circles] = [new Set<string>(), [] as string[]];
  const visit = (file: string, above: string[]): void => {
    if (above.includes(file)) circles.push([...above.slice(above.indexOf(file)), file].join(" → "));
    else if (!done.has(file)) {
      for (const next of imports.get(file) ?? []) visit(next, [...above, file]);
      done.add(file);
    }
  };
  for (const file of FILES) visit(file, []);
  expect(circles).toEqual([]);
});
