//! An output never takes the place of an input.

use crate::support::{AFTER, BEFORE, Outcome, Sandbox};

const REFUSAL: &str = "it is one of the inputs";

#[test]
fn every_command_refuses_to_write_over_its_input() {
    let sandbox = Sandbox::with_sides();
    for line in [
        "a",
        "diff a b",
        "delta b a --json",
        "check a b --max-increase 5",
        "snapshot a b",
        "convert a --to pprof",
        "filter main a",
    ] {
        sandbox.run(&format!("{line} -o ./a")).assert_refused(REFUSAL);
    }
    assert_eq!(sandbox.read("a"), BEFORE.as_bytes());
}

#[cfg(unix)]
#[test]
fn no_link_or_redirection_hides_an_input() {
    let sandbox = Sandbox::with_sides();
    std::os::unix::fs::symlink("a", sandbox.path("soft")).unwrap();
    std::fs::hard_link(sandbox.path("a"), sandbox.path("hard")).unwrap();
    for line in ["a -o soft", "soft -o a", "a -o hard", "- -o a < a", "/dev/stdin -o a < a"] {
        Outcome::of(&mut sandbox.shell(&format!("flameline {line}"))).assert_refused(REFUSAL);
    }
    assert_eq!(sandbox.read("a"), BEFORE.as_bytes());
}

#[test]
fn the_settings_and_their_sides_are_inputs() {
    let sandbox = Sandbox::with_sides();
    sandbox.write("flameline.toml", "baseline = 'a'\ncurrent = 'b'\n");
    for line in ["delta -o a", "delta -o b", "svg -o a", "delta -o flameline.toml"] {
        sandbox.run(line).assert_refused(REFUSAL);
    }
    // Making the side that the settings name is no mistake.
    sandbox.run("convert a --to folded -o b").text();
}

#[test]
fn a_folders_runs_are_inputs_but_the_reports_in_it_are_not() {
    let sandbox = Sandbox::with(&[("a", BEFORE), ("runs/1", AFTER), ("runs/2", AFTER)]);
    ["runs/1", "runs/2"]
        .iter()
        .for_each(|run| sandbox.run(&format!("runs -o {run}")).assert_refused(REFUSAL));
    for _ in 0..2 {
        sandbox.run("runs -o runs/flame.svg").text();
        sandbox.run("delta a runs --json -o runs/delta.json").text();
        sandbox.run("snapshot a runs -o runs/review.flameline").text();
    }
    assert_eq!(sandbox.run("hotspots runs --json").json()["total"], 250);
}
