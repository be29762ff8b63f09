/** The true pairs of two versions of a script, told from their source and so without Flameline. */
import { readFileSync } from "node:fs";
import ts from "typescript";

/**
 * From a function's `line:col` in one version to its `line:col` in the other. Twins have the same name and the
 * same text, which no other function of either version has. Other true pairs exist, and this says nothing of them.
 */
export function twins(before: string, after: string): Map<string, string> {
  const [from, to] = [placesByText(before), placesByText(after)];
  const pairs = new Map<string, string>();
  for (const [text, [place, ...others]] of from) {
    const [twin, ...rivals] = to.get(text) ?? [];
    if (place && twin && others.length + rivals.length === 0) pairs.set(place, twin);
  }
  return pairs;
}

function placesByText(file: string): Map<string, string[]> {
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  const places = new Map<string, string[]>();
  const visit = (node: ts.Node): void => {
    if (ts.isFunctionLike(node)) {
      const { line, character } = source.getLineAndCharacterOfPosition(startInV8(node));
      const text = `${ts.getNameOfDeclaration(node)?.getText() ?? ""} ${node.getText().replace(/\s+/g, " ")}`;
      places.set(text, [...(places.get(text) ?? []), `${line + 1}:${character + 1}`]);
    }
    node.forEachChild(visit);
  };
  visit(source);
  return places;
}

/** V8 puts an arrow function at its start, and any other at its opening parenthesis. */
function startInV8(node: ts.SignatureDeclaration): number {
  return ts.isArrowFunction(node) ? node.getStart() : node.parameters.pos - 1;
}
