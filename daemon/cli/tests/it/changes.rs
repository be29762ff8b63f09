//! Real programs, recorded before and after planted edits whose right answers are known.

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

#[test]
#[ignore = "needs the corpus"]
fn each_planted_edit_gets_its_answer() {
    let corpus = std::path::PathBuf::from(std::env::var_os("FLAMELINE_CORPUS").unwrap()).join("changes");
    let check = |case: &str| {
        let outcome = Outcome::of(Sandbox::with(&[]).command("check --json").arg(corpus.join(case)));
        let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
        let culprits =
            report["culprits"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned());
        (outcome.code.unwrap(), culprits.collect::<Vec<_>>(), report)
    };
    for case in ["js-unchanged", "js-refactoring", "py-twice-as-fast"] {
        let (code, culprits, report) = check(case);
        assert!(code == 0 && culprits.is_empty(), "{case}: {}", report["headline"]);
        let verdict = if case == "py-twice-as-fast" { "decreased" } else { "noise" };
        assert_eq!(report["cost"]["verdict"], verdict, "{case}");
    }
    let slower = [
        ("py-refactoring-and-slow-line", &["Requirement.__init__"][..]),
        ("py-dominant", &["Version.__init__"]),
        ("js-waiting", &["(waiting)"]),
        ("js-blocking-call", &["normalize"]),
        ("js-garbage", &["(garbage collector)", "Token"]),
    ];
    for (case, expected) in slower {
        let (code, mut culprits, report) = check(case);
        culprits.sort();
        assert!(code == 1 && culprits == expected, "{case}: {culprits:?} {}", report["headline"]);
    }
}
