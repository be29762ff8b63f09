// Twelve functions that compute and hardly allocate. They run the same loop, so each one's share is its
// number of steps.
import { runInThisContext } from "node:vm";

/** @type {Record<string, number>} */
const steps = {
  interest: 22,
  rounding: 17,
  exchange: 13,
  checksum: 10,
  balance: 9,
  fees: 8,
  tax: 6,
  limits: 5,
  audit: 4,
  totals: 3,
  dates: 2,
  flags: 1,
};

const loop = "for (let i = 0; i < count; i++) sum = (Math.imul(sum, 31) + i) & 0xffff; return sum;";
const work = Object.entries(steps).map(([name, count]) => {
  /** @type {(count: number, sum: number) => number} */
  const run = runInThisContext(`(function ${name}(count, sum) { ${loop} })`, `${name}.js`);
  return { run, count: Math.round(count * 10_000) };
});

let sum = 0;
for (let round = 0; round < 1200; round++) {
  for (const { run, count } of work) sum = run(count, sum);
}
