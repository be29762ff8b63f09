//! `FLAMELINE_LOG`.

use crate::support::{Outcome, Sandbox};

#[test]
fn the_log_says_what_was_loaded_and_why_a_source_was_not_found() {
    let sandbox = Sandbox::with_sides();
    let logged = Outcome::of(sandbox.command("annotate a b").env("FLAMELINE_LOG", "info"));
    for part in ["INFO loaded a and b", "b: 1 run of folded", "no source for src/parse.js: tried "] {
        assert!(logged.stderr.contains(part), "expected {part:?} in {}", logged.stderr);
    }
    let quiet = sandbox.run("annotate a b");
    assert!(!quiet.stderr.contains("INFO"));
    assert_eq!(quiet.stdout, logged.stdout);
}
