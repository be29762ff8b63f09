use super::slowed;

/// Once it is slowed, `parse` is on line 7.
const WORK: &str = "\
interface Sum {
  value: number;
}

function parse(sum: Sum['value']): number {
  for (let i = 0; i < STEPS * 3e4; i++) sum = (sum * 31 + i) & 0xffff;
  return sum;
}
function draw(sum: number): number { for (let i = 0; i < 5e5; i++) sum = (sum * 31 + i) & 0xffff; return sum; }
let sum = 0;
for (let round = 0; round < 400; round++) sum = draw(parse(sum));
console.log(sum);
";

fn finds_parse(command: &str) {
    let culprit = slowed(("work.ts", WORK), &[]).finds("parse", command);
    assert!(
        culprit["file"].as_str().unwrap().ends_with("/repo/work.ts") && culprit["line"] == 7,
        "{culprit}"
    );
}

#[test]
#[ignore = "needs bun"]
fn bun() {
    finds_parse("-- bun work.ts");
}

#[test]
#[ignore = "needs deno"]
fn deno() {
    finds_parse("-- DENO_DIR=\"$TMPDIR/deno\" DENO_NO_UPDATE_CHECK=1 deno run work.ts");
}
