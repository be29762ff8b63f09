//! `follow` on real recordings, against the changes that were really made.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use flameline_analysis::{Comparison, Matching, Observed, RowId, Which};
use flameline_model::{Identity, Profile, Progress};
use serde_json::Value;

use crate::sketch::compare_profiles;

fn read(path: &Path) -> Profile {
    let options = flameline_formats::Options::default();
    flameline_formats::read(File::open(path).unwrap(), &options, &Progress::default()).unwrap().current
}

fn recorded(case: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/recorded").join(case)
}

/// Whether a recorded name is the bare or qualified one of `expected.json`.
fn is_named(identity: Identity<'_>, expected: &str) -> bool {
    let name =
        if expected.starts_with("shop.") { identity.name.split('(').next().unwrap() } else { identity.name };
    name == expected || name.ends_with(&format!(".{expected}"))
}

fn rows_named(comparison: &Comparison, name: &str) -> Vec<RowId> {
    comparison.row_ids().filter(|&row| is_named(comparison.identity(row), name)).collect()
}

/// `has_definition_lines`: the profile's lines are those of `expected.json`.
fn check(case: &str, ending: &str, has_definition_lines: bool) {
    let [before, after] =
        ["before", "after"].map(|side| read(&recorded(case).join(format!("profiles/{side}.{ending}"))));
    let comparison = compare_profiles(before, after, Matching::Follow);
    let expected: Value =
        serde_json::from_slice(&fs::read(recorded(case).join("expected.json")).unwrap()).unwrap();
    let observed = |change: &str| -> Vec<Observed> {
        let rows = rows_named(&comparison, expected[change]["name"].as_str().unwrap());
        rows.into_iter().map(|row| comparison.row(row).observed).collect()
    };
    assert_eq!(observed("regressed"), [Observed::Both], "{ending}");
    assert_eq!(observed("added"), [Observed::Newly], "{ending}");
    assert_eq!(observed("removed"), [Observed::NoLonger], "{ending}");

    for moved in expected["moved_unchanged"].as_array().unwrap() {
        let file = Path::new(moved["file"].as_str().unwrap()).file_stem().unwrap().to_str().unwrap();
        let rows_of = |side, line: &str| -> Vec<RowId> {
            let is_it = |identity: Identity<'_>| {
                identity.file.is_none_or(|path| path.contains(file))
                    && (!has_definition_lines || identity.line == moved[line].as_u64())
            };
            let mut rows = rows_named(&comparison, moved["name"].as_str().unwrap());
            rows.retain(|&row| {
                comparison.members(row, side).any(|member| is_it(comparison.identity_of(member)))
            });
            rows
        };
        let (baseline, current) =
            (rows_of(Which::Baseline, "line_before"), rows_of(Which::Current, "line_after"));
        // Some of them are too quick to be sampled on both sides.
        if !baseline.is_empty() && !current.is_empty() {
            assert_eq!(baseline, current, "{ending}: {moved}");
        }
    }
}

#[test]
fn node() {
    check("node", "noinline.cpuprofile", true);
}

#[test]
fn typescript() {
    check("typescript", "noinline.cpuprofile", false);
}

#[test]
fn go() {
    check("go", "cpu.pb.gz", true);
    check("go", "trimpath.cpu.pb.gz", true);
}

#[test]
fn py_spy() {
    check("python", "pyspy-function.speedscope.json", true);
    for ending in [
        "pyspy.speedscope.json",
        "pyspy-threads.speedscope.json",
        "pyspy.folded.txt",
        "pyspy.chrometrace.json.gz",
    ] {
        check("python", ending, false);
    }
}

#[test]
fn pyinstrument_and_cprofile() {
    check("python", "pyinstrument-showall.speedscope.json.gz", true);
    check("python", "cprofile.prof", true);
}

#[test]
fn java() {
    check("java", "jfr", false);
}

#[test]
fn perf() {
    check("native", "perf.txt.gz", false);
    check("native", "perf-srcline.txt.gz", false);
}

#[test]
#[ignore = "needs the corpus"]
fn two_releases_of_a_real_program() {
    let corpus = std::env::var_os("FLAMELINE_CORPUS").expect("FLAMELINE_CORPUS names no corpus");
    let folder = Path::new(&corpus).join("releases");
    let [before, after] =
        ["before", "after"].map(|side| read(&folder.join(format!("acorn-{side}.cpuprofile.gz"))));
    let comparison = compare_profiles(before, after, Matching::Follow);
    let truth = fs::read_to_string(folder.join("acorn-pairs.tsv")).unwrap();
    let (mut listed, mut found) = (0, 0);
    for line in truth.lines().skip(1) {
        let fields: Vec<&str> = line.split('\t').collect();
        let row_of = |side, position: &[&str]| {
            let is_it = |identity: Identity<'_>| {
                identity.name == fields[0]
                    && identity.file.is_some_and(|file| file.ends_with(&format!("/{}", fields[1])))
                    && [identity.line, identity.col] == [0, 1].map(|index| position[index].parse().ok())
            };
            let has_it = |&row: &RowId| {
                comparison.members(row, side).any(|member| is_it(comparison.identity_of(member)))
            };
            comparison.row_ids().find(has_it).unwrap()
        };
        let rows = [row_of(Which::Baseline, &fields[2..4]), row_of(Which::Current, &fields[4..6])];
        let is_unpaired = rows.iter().all(|&row| comparison.row(row).observed != Observed::Both);
        assert!(rows[0] == rows[1] || is_unpaired, "paired with another function: {line}");
        listed += 1;
        found += usize::from(rows[0] == rows[1]);
    }
    assert!(listed > 0 && 100 * found >= 97 * listed, "found {found} of {listed}");
}
