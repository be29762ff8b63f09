/** Which of several selected files are the baseline. */

export interface Candidate {
  /** The path from the workspace folder, with `/` or `\`. */
  path: string;
  modified: number;
}

export interface Split<T> {
  baseline: T[];
  current: T[];
}

const BASELINE_WORDS = ["before", "baseline", "base", "old", "prev", "previous"];
const CURRENT_WORDS = ["after", "current", "new"];

/**
 * Words such as "before" and "after" in the paths decide. Failing that, the older of two files is the
 * baseline, and more than two cannot be split.
 */
export function splitSides<T extends Candidate>(files: T[]): Split<T> | undefined {
  const words = files.map(({ path }) =>
    path
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .split(/[^a-z]+/),
  );
  const saying = (vocabulary: string[]) => {
    // A word that every path has, such as a folder's name, tells nothing.
    const telling = vocabulary.filter((word) => !words.every((own) => own.includes(word)));
    return files.filter((_, index) => telling.some((word) => words[index]?.includes(word)));
  };
  const without = (some: T[]) => files.filter((file) => !some.includes(file));
  const [older, newer] = [saying(BASELINE_WORDS), saying(CURRENT_WORDS)];
  const baseline = older.length > 0 ? older : without(newer);
  const current = without(baseline);
  const agreed = older.length === 0 || newer.every((file) => current.includes(file));
  if (agreed && baseline.length > 0 && current.length > 0) return { baseline, current };
  if (files.length !== 2) return undefined;
  const byAge = files.toSorted((a, b) => a.modified - b.modified);
  return { baseline: byAge.slice(0, 1), current: byAge.slice(1) };
}
