// Counts and ranks made-up words. The study sets ROUNDS.
/* global console */
const ROUNDS = 100;

function rank(seed) {
  const counts = new Map();
  for (let at = 0; at < 20000; at++) {
    seed = (seed * 75 + 74) % 65537;
    const word = `w${seed % 1500}`;
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts.values()].sort((a, b) => b - a)[0];
}

let total = 0;
for (let round = 0; round < ROUNDS; round++) total += rank(round);
console.log(total);
