//! What a profile must not make of an innocent hunk.

use serde_json::Value;

use crate::blame::{folded, priced};
use crate::support::Sandbox;

const BLAME: &str = "blame a b --root new --baseline-root old";

/// Each side is its source and its folded stacks. The rest of the program is steady.
fn with_sides(file: &str, sides: [(&str, String); 2]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for ((source, stacks), [root, runs]) in sides.into_iter().zip([["old", "a"], ["new", "b"]]) {
        sandbox.write(&format!("{root}/{file}"), source);
        for run in 0..5 {
            let rest =
                (0..8).map(|at| format!("other{at} {}\n", 998 + (run + at + usize::from(root == "new")) % 5));
            sandbox.write(&format!("{runs}/{run}"), stacks.clone() + &rest.collect::<String>());
        }
    }
    sandbox
}

fn blame(file: &str, sides: [(&str, String); 2]) -> Value {
    with_sides(file, sides).run(&format!("{BLAME} --json")).json()
}

fn with_lines(stacks: &str) -> String {
    stacks.split(", ").map(folded).collect()
}

#[test]
fn a_changed_line_is_not_charged_for_a_call_that_it_made_before() {
    let old =
        "def spin(n):\n    return sum(range(n))\ndef main():\n    n = 100\n    setup()\n    print(spin(n))\n";
    let prices = |new: &str| {
        let stacks = |weight| with_lines(&format!("main:6 spin:2 {weight}"));
        priced(&blame(
            "app.py",
            [(old, stacks(2000)), (&old.replace("100", "300").replace("print(spin(n))", new), stacks(6000))],
        ))
    };
    // 4,000 more samples of 10,000.
    assert_eq!(prices("log(spin(n))"), ["app.py:4 +40"]);
    assert_eq!(prices("print(spin(2 * n))"), ["app.py:6 +40"]);
}

#[test]
fn a_frame_that_a_tail_call_hid_is_no_cost() {
    let old = "def fill():\n    work()\ndef handle():\n    return fill()\ndef main():\n    handle()\n";
    let new = old.replace("return fill()", "return fill() if ready else 0");
    let sides = [(old, with_lines("main:6 fill:2 4000")), (&new, with_lines("main:6 handle:4 fill:2 4000"))];
    assert_eq!(priced(&blame("app.py", sides)), [""; 0]);
}

#[test]
fn without_line_tables_no_hunk_is_named_for_code_that_may_be_inlined() {
    let old = "static int scan(void) {\n    return fast();\n}\nint main(void) {\n    int sum = scan();\n    printf(\"%d\", sum);\n}\n";
    let new = old.replace("fast", "slow").replace("%d", "sum %d");
    let report = blame("app.c", [(old, "main 2000\n".into()), (&new, "main 6000\n".into())]);
    assert_eq!(priced(&report), [""; 0]);
    let warnings = report["warnings"].as_array().unwrap();
    assert!(
        warnings.iter().any(|it| it["code"] == "no-line-tables" && it["message"].to_string().contains("-g")),
        "{report:#}"
    );
}

#[test]
fn a_long_new_hunk_is_shown_around_its_heavy_line() {
    let old = "def main():\n    pass\n";
    let steps = String::from_iter((1..=60).map(|at| format!("    step{at}()\n")));
    let new = old.replace("    pass\n", &steps);
    let sides = [
        (old, with_lines("main:2 10")),
        (&new, with_lines("main:40 step39:1@steps.py 10, main:41 step40:1@steps.py 4000")),
    ];
    let shown = with_sides("app.py", sides).run(BLAME).text();
    assert_eq!(
        ["step1()", "step37()", "step40()", "step43()"].map(|it| shown.contains(it)),
        [false, true, true, true],
        "{shown}"
    );
}
