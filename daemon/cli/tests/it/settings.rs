//! `flameline.toml` on the command line.

use serde_json::json;

use crate::support::{AFTER, BEFORE, Outcome, Sandbox, function, repository};

#[test]
fn flags_win_over_the_file_whose_paths_start_at_the_root() {
    let settings = "baseline = 'a'\ncurrent = 'b'\nmatch = 'follow'\nbasis = 'inclusive'\nunit = 'ms'\n";
    let sandbox = Sandbox::with(&[("app/flameline.toml", settings), ("app/a", BEFORE), ("app/b", AFTER)]);
    let report = sandbox.run("delta --root app --json --basis self").json();
    assert_eq!(
        json!([report["match"], report["basis"], report["unit"], report["total_delta"]]),
        json!(["follow", "self", "milliseconds", 50])
    );
    assert_eq!(sandbox.run("hotspots --root app --json").json()["total"], 250);
}

#[test]
fn a_broken_file_is_refused_at_its_line_and_an_unknown_key_only_warns() {
    let sandbox = Sandbox::with_sides();
    sandbox.write("flameline.toml", "# Ours.\n\nmatch = 'fuzzy'\n");
    sandbox.run("delta a b").assert_refused("flameline.toml:3: `match`: `fuzzy` is not one of exact");
    sandbox.write("flameline.toml", "\nmetrik = 'share'\n");
    let outcome = sandbox.run("delta a b");
    assert!(outcome.code == Some(0) && outcome.stderr.contains("flameline.toml:2: `metrik`"), "{outcome:?}");
}

#[test]
fn a_choice_that_does_not_fit_says_where_it_came_from() {
    let sandbox = Sandbox::with(&[("flameline.toml", "weight = 'alloc_space'"), ("b", AFTER)]);
    sandbox.run("hotspots b").assert_refused("(flameline.toml sets `weight`)");
}

#[test]
fn previous_needs_the_language_server() {
    let sandbox = Sandbox::with(&[("flameline.toml", "baseline = 'previous'\ncurrent = 'b'"), ("b", AFTER)]);
    sandbox.run("delta").assert_refused("`previous` needs the language server");
}

#[test]
fn the_first_releases_settings_still_read() {
    let sandbox = Sandbox::with(&[]);
    let outcome =
        Outcome::of(sandbox.command("delta --json --root").arg(repository("fixtures/settings/version-1")));
    assert!(!outcome.stderr.contains("flameline.toml"), "{outcome:?}");
    let report = outcome.json();
    let chosen = ["match", "basis", "metric", "unit", "normalize"].map(|key| &report[key]);
    assert_eq!(chosen, ["follow", "inclusive", "absolute", "milliseconds", "total"]);
    // The baseline's runs average 10 for `f` and 20 in all, which is scaled to the current 40. `f` has 30 now.
    assert_eq!(function(&report, "f")["inclusive"]["delta"], 10);
}
