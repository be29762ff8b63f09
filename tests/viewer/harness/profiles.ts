/** Profiles for the tests: drawn as a few lines of text, or really recorded. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { RECORDED } from "../../../scripts/lib/paths";

/** 100 ms in all, so that a weight is also a share. The files are those of the recorded Node program. */
export const PROGRAM = `
  main|main.js|8;parse;lex 30
  main|main.js|8;print 30
  main|main.js|8;parse;lex 10
  main|main.js|8;parse 20
  main|main.js|8;print;lex 5
  idle 5`;

/**
 * A speedscope file with a thread for each text. A line is a stack and its milliseconds, in the order of
 * time, and a frame is a name with optionally its file and line: `main;parse|a.js|12 40`.
 */
export function sketch(...threads: string[]): string {
  const frames = new Map<string, number>();
  const indexOf = (frame: string): number => frames.get(frame) ?? frames.set(frame, frames.size).size - 1;
  const profiles = threads.map((text, thread) => {
    const lines = [...text.matchAll(/^\s*(.*) (\d+)$/gm)];
    const weights = lines.map((line) => Number(line[2]));
    return {
      type: "sampled",
      name: `thread ${thread}`,
      unit: "milliseconds",
      startValue: 0,
      endValue: weights.reduce((sum, weight) => sum + weight, 0),
      samples: lines.map(([, stack = ""]) => stack.split(";").map(indexOf)),
      weights,
    };
  });
  const described = [...frames.keys()].map((frame) => {
    const [name, file, line] = frame.split("|");
    return { name, file, line: line && Number(line) };
  });
  const $schema = "https://www.speedscope.app/file-format-schema.json";
  return JSON.stringify({ $schema, shared: { frames: described }, profiles });
}

export function recorded(file: string): Buffer {
  return readFileSync(path.join(RECORDED, file));
}
