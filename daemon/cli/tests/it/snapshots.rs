//! Saving a comparison and opening it again.

use std::fs;

use proptest::prelude::*;
use serde_json::json;

use crate::support::{AFTER, Outcome, Sandbox, folded, function, gzip, repository, seeded, stacks};

fn saved(options: &str) -> Sandbox {
    let sandbox = Sandbox::with_sides();
    sandbox.run(&format!("snapshot a b -o s.flameline {options}")).text();
    sandbox
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_snapshot_gives_back_the_same_comparison(
        baseline in prop::collection::vec(stacks(), 1..4),
        current in prop::collection::vec(stacks(), 1..4),
        options in prop::sample::subsequence(
            &["--match follow", "--basis inclusive", "--metric absolute", "--unit us", "--normalize total", "--thread 0"],
            0..=6,
        ),
    ) {
        let (sandbox, options) = (Sandbox::with(&[]), options.join(" "));
        for (side, runs) in [("old", baseline), ("new", current)] {
            runs.iter().enumerate().for_each(|(at, run)| sandbox.write(&format!("{side}/{at}"), folded(run)));
        }
        let commands = ["delta --json", "diff"];
        let direct = commands.map(|command| sandbox.run(&format!("{command} old new {options}")).text());
        sandbox.run(&format!("snapshot old new -o s.flameline {options}")).text();
        ["old", "new"].iter().for_each(|side| fs::remove_dir_all(sandbox.path(side)).unwrap());
        prop_assert_eq!(commands.map(|command| sandbox.run(&format!("{command} s.flameline")).text()), direct);
    }
}

#[test]
fn a_version_1_snapshot_still_opens() {
    let mut command = Sandbox::with(&[]).command("delta --json");
    let folder = repository("fixtures/snapshots");
    let report = Outcome::of(command.current_dir(folder).arg("version-1.flameline")).json();
    let chosen = ["match", "basis", "metric", "unit"].map(|key| &report[key]);
    assert_eq!(chosen, ["follow", "inclusive", "absolute", "milliseconds"]);
    // The baseline's runs are `main;f 10` and `main;f 30`; the current one, gzipped, is `main;f 50` and `main;g 5`.
    assert_eq!(json!([report["baseline"]["path"], report["baseline"]["runs"]]), json!(["before", 2]));
    assert_eq!(function(&report, "main")["inclusive"]["delta"], 35);
    assert_eq!(
        report["current"]["sha256"],
        "69cc4ece9b7a68f0df5a2d1df7a0a51dc968fd8c522bb294479f6df73d2fcbe3"
    );
}

#[test]
fn flags_go_over_a_snapshot_and_the_workspace_does_not() {
    let sandbox = saved("--basis inclusive");
    sandbox.write("flameline.toml", "match = 'follow'\nmetric = 'absolute'\nunit = 'bytes'\n");
    let chosen = |flags: &str| {
        let report = sandbox.run(&format!("delta s.flameline --json {flags}")).json();
        json!(["match", "basis", "metric", "unit"].map(|key| &report[key]))
    };
    assert_eq!(chosen(""), json!(["exact", "inclusive", "share", "none"]));
    assert_eq!(chosen("--basis self --unit s"), json!(["exact", "self", "share", "milliseconds"]));
}

#[test]
fn streams_differences_and_snapshots_can_be_saved_too() {
    let sandbox = Sandbox::with_sides();
    sandbox.run_with_input("snapshot a - -o first", AFTER).text();
    sandbox.run("snapshot first -o second").text();
    assert_eq!(sandbox.run_with_input("delta - --json", sandbox.read("second")).json()["total_delta"], 50);
    sandbox.write("both", "f 10 30\n");
    sandbox.run("snapshot both -o third").text();
    assert_eq!(sandbox.run("delta third --json").text(), sandbox.run("delta both --json").text());
}

#[test]
fn a_snapshot_survives_a_pipe_and_compression_but_not_new_line_ends() {
    let sandbox = saved("");
    let piped = sandbox.command("snapshot a b -o -").output().unwrap().stdout;
    assert_eq!(piped, sandbox.read("s.flameline"));
    assert_eq!(sandbox.run_with_input("delta - --json", gzip(&piped)).json()["total_delta"], 50);
    let as_text = String::from_utf8_lossy(&piped).replace('\n', "\r\n");
    sandbox.run_with_input("delta -", as_text).assert_refused("the snapshot is damaged");
}

#[test]
fn each_side_keeps_its_thread() {
    let profile = |name, weight| {
        json!({ "type": "sampled", "name": name, "unit": "milliseconds", "startValue": 0, "endValue": weight,
                "samples": [[0]], "weights": [weight] })
    };
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": { "frames": [{ "name": "f" }] },
        "profiles": [profile("first", 1), profile("second", 10), profile("third", 100)],
    });
    let sandbox = Sandbox::with(&[("p", &file.to_string())]);
    sandbox.run("snapshot p p --baseline-thread second --thread 2 -o s").text();
    let delta = |flags: &str| sandbox.run(&format!("delta s --json {flags}")).json()["total_delta"].clone();
    assert_eq!([delta(""), delta("--baseline-thread first")], [90, 99]);
}

#[test]
fn a_snapshot_from_a_newer_version_says_so() {
    let sandbox = Sandbox::with(&[("s", "{\"flameline\": \"snapshot\", \"version\": 99, \"inputs\": 0}\n")]);
    sandbox.run("delta s").assert_refused("s: this snapshot is from a newer version of Flameline");
}

#[test]
fn a_cut_or_altered_snapshot_is_refused() {
    let sandbox = saved("");
    let whole = sandbox.read("s.flameline");
    let body = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    for end in [30, body - 2, body, body + 20, whole.len() - 1] {
        sandbox.write("cut", &whole[..end]);
        sandbox.run("delta cut").assert_refused("cut: the snapshot is damaged");
    }
    for at in [body + 30, whole.len() - 6] {
        let mut altered = whole.clone();
        altered[at] ^= 1;
        sandbox.write("altered", altered);
        sandbox.run("delta altered").assert_refused("altered: ");
    }
    sandbox.run("delta s.flameline --max-input 10").assert_refused("--max-input");
}

#[test]
fn a_snapshot_leaves_out_a_recordings_environment_and_keeps_its_numbers() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a", fs::read(repository("fixtures/formats/jfr/secrets.jfr.gz")).unwrap());
    sandbox.write("b", fs::read(repository("fixtures/formats/jfr/work.jfr")).unwrap());
    sandbox.run("snapshot a b --weight samples -o s").text();
    let (whole, mut inputs) = (sandbox.read("s"), Vec::new());
    let body = whole.splitn(2, |&byte| byte == b'\n').last().unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(body), &mut inputs).unwrap();
    assert!(inputs.starts_with(b"FLR") && !String::from_utf8_lossy(&inputs).contains("hunter2"));
    let [direct, saved] =
        ["a b --weight samples", "s"].map(|line| sandbox.run(&format!("delta {line} --json")).json());
    assert_eq!(direct["functions"], saved["functions"]);
    assert_ne!(direct["baseline"]["sha256"], saved["baseline"]["sha256"]);
}
