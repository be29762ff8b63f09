// Sorts versions and matches them against ranges. With `ranges`, it also parses many.
import process from "node:process";
import semver from "./index.js";

const versions = Array.from({ length: 2000 }, (_, n) => semver.parse(`${n % 7}.${(n * 31) % 23}.${n % 11}`));
for (let round = 0; round < 120; round++) {
  versions.toSorted((a, b) => a.compare(b));
  semver.maxSatisfying(versions, `^${round % 7}.2.0 || ~3.4`);
  for (let n = 0; process.argv[2] === "ranges" && n < 2500; n++) new semver.Range(`>=1.${n % 9}.0  <3 || 4.x`);
}
