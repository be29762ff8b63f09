/** The programs of the noise study, as they are and with the changes that are planted in them. */

/** A command, and the runs of it to record. */
export interface Series {
  name: string;
  file: string;
  command: string;
  runs: number;
  /** Text of the file, and what replaces it wherever it stands. */
  edits: [string, string][];
}

const ledger = program("ledger", "ledger.mjs", "node ledger.mjs");
const orders = program("orders", "orders.mjs", "node orders.mjs");
const words = program("words", "words.py", "python3 words.py");
const index = program("index", "index/index_test.go", "go test -C index");

/** `interest` takes 85% of the time. */
const dominant = changed(
  ledger,
  "dominant",
  ["interest: 22", "interest: 442"],
  ["round < 1200", "round < 200"],
);

export const UNCHANGED = [ledger, orders, words, index, dominant];

export const FASTER: [Series, Series][] = [
  [ledger, changed(ledger, "faster", ["interest: 22", "interest: 5"], ["exchange: 13", "exchange: 4"])],
  [orders, changed(orders, "faster", ["labelRounds = 4", "labelRounds = 1"])],
  [words, changed(words, "faster", ["[:20_000]", "[:5_000]"])],
];

/** Each renames or moves a hot function, extracts a helper, or shifts the lines of the rest. */
export const REFACTORED: [Series, Series][] = [
  [
    ledger,
    changed(ledger, "refactored", ["interest: 22", "accrual: 22"], ["`${name}.js`", "`lib/${name}.js`"]),
  ],
  [
    orders,
    changed(
      orders,
      "refactored",
      ["discount(", "onSale("],
      [
        "function group(order) {",
        "function group(order) {\n  return bySku(order);\n}\n\nfunction bySku(order) {",
      ],
    ),
  ],
  [
    words,
    changed(
      words,
      "refactored",
      ["distances(", "gaps("],
      [
        "    found = set()",
        "    return letter_pairs(words)\n\n\ndef letter_pairs(words):\n    found = set()",
      ],
    ),
  ],
];

/** With the function that is to blame. The first goes from 10% to 15% of the time, and the second costs 25%. */
export const SLOWER: [Series, Series, string][] = [
  [ledger, changed(ledger, "slower", ["checksum: 10", "checksum: 15.88"]), "checksum"],
  [dominant, changed(dominant, "slower", ["interest: 442", "interest: 572"]), "interest"],
];

function program(name: string, file: string, command: string): Series {
  return { name, file, command, runs: 16, edits: [] };
}

function changed(series: Series, how: string, ...edits: [string, string][]): Series {
  return { ...series, name: `${series.name}-${how}`, runs: 10, edits: [...series.edits, ...edits] };
}
