//! The recordings, against the reports saved beside them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flameline_model::{Profile, StackId};
use serde_json::Value;

use super::{corpus, rows};
use crate::invariants;
use crate::support::*;

fn profile_at(path: impl AsRef<Path>) -> Profile {
    read(std::fs::read(path).unwrap())
}

fn ending_with(corpus: &Path, ending: &str) -> Vec<(PathBuf, String)> {
    let with_stem = |path: PathBuf| Some((path.clone(), path.to_str()?.strip_suffix(ending)?.to_owned()));
    let files: Vec<_> = files_under(corpus).into_iter().filter_map(with_stem).collect();
    assert!(!files.is_empty());
    files
}

#[test]
#[ignore = "needs the corpus"]
fn each_recording_opens_and_each_report_is_refused() {
    let corpus = corpus();
    let recorded = files_under(&corpus.join("recorded"))
        .into_iter()
        .filter(|path| path.iter().any(|part| part == "profiles"));
    let releases = ending_with(&corpus.join("releases"), ".gz").into_iter().map(|(path, _)| path);
    for path in recorded.chain(releases) {
        let (name, bytes) = (path.to_str().unwrap(), std::fs::read(&path).unwrap());
        if name.ends_with(".top.txt") {
            assert_refused(bytes, "the output of `pprof -top`");
        } else if name.ends_with(".jfr.json.gz") {
            assert_refused(bytes, "the output of `jfr print`");
        } else {
            let profiles = try_read(bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
            invariants::check(&profiles);
            let Profile { threads, functions, .. } = profiles.current;
            assert!(!functions.is_empty() && threads.iter().all(|thread| thread.fault.is_none()), "{name}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn go_agrees_with_pprof_top_row_by_row() {
    let corpus = corpus();
    for (report, stem) in ending_with(&corpus, ".top.txt") {
        let (report, profile) =
            (std::fs::read_to_string(report).unwrap(), profile_at(format!("{stem}.pb.gz")));
        let value_type = report.lines().find_map(|line| line.strip_prefix("Type: ")).unwrap();
        let mut ours = by_name(&profile, rows(&profile.threads, value_type));
        for line in report.lines().skip_while(|line| !line.contains("flat%")).skip(1) {
            let words: Vec<_> = line.split_whitespace().collect();
            let name = words[5..].join(" ").replace(" (inline)", "").replace(" (partial-inline)", "");
            let (own, inclusive) = ours.remove(&*name).unwrap_or_else(|| panic!("{stem} lacks {name}"));
            assert!(
                prints_as(own, words[0]) && prints_as(inclusive, words[3]),
                "{stem}: {line}: {own} {inclusive}"
            );
        }
        assert_eq!(ours, BTreeMap::new(), "{stem}");
    }
}

/// Self and inclusive weight by name.
fn by_name(profile: &Profile, rows: impl Iterator<Item = (StackId, f64)>) -> BTreeMap<&str, (f64, f64)> {
    let mut by_stack = BTreeMap::<StackId, f64>::new();
    rows.for_each(|(stack, weight)| *by_stack.entry(stack).or_default() += weight);
    let mut totals = BTreeMap::<_, (f64, f64)>::new();
    for (stack, weight) in by_stack {
        let mut names: Vec<_> =
            profile.frames_of(stack).map(|frame| profile.identity(frame.function).name).collect();
        totals.entry(names[0]).or_default().0 += weight;
        names.sort_unstable();
        names.dedup();
        names.into_iter().for_each(|name| totals.entry(name).or_default().1 += weight);
    }
    totals
}

/// Whether nanoseconds or bytes round to pprof's two decimals.
fn prints_as(weight: f64, printed: &str) -> bool {
    let number = printed.trim_end_matches(char::is_alphabetic);
    let scale = match &printed[number.len()..] {
        "s" => 1e9,
        "ms" => 1e6,
        "kB" => 1024.0,
        "MB" => 1024.0 * 1024.0,
        _ => 1.0,
    };
    (weight / scale - number.parse::<f64>().unwrap()).abs() <= 0.005_001
}

#[test]
#[ignore = "needs the corpus"]
fn java_agrees_with_jfr_print_sample_by_sample() {
    let corpus = corpus();
    for (report, stem) in ending_with(&corpus, ".depth64.jfr.json.gz") {
        let report: Value = serde_json::from_reader(std::io::BufReader::new(flate2::read::GzDecoder::new(
            std::fs::File::open(report).unwrap(),
        )))
        .unwrap();
        let mut expected: Vec<_> =
            report["recording"]["events"].as_array().unwrap().iter().map(printed_sample).collect();
        let profile = profile_at(format!("{stem}.jfr"));
        let samples =
            profile.threads.iter().flat_map(|thread| thread.stacks.iter().map(move |&stack| (thread, stack)));
        // `jfr print` has slashes in a class's name, and does not count levels of inlining.
        let plain =
            |frame: &String| (frame.starts_with('+'), frame.trim_start_matches('+').replace('/', "."));
        let mut ours: Vec<_> = samples
            .map(|(thread, stack)| (thread.name.clone(), frames(&profile, stack).iter().map(plain).collect()))
            .collect();
        ours.sort();
        expected.sort();
        assert_eq!(ours, expected, "{stem}");
    }
}

/// A thread's name and, outermost first, whether each frame is inlined and where it is.
fn printed_sample(event: &Value) -> (String, Vec<(bool, String)>) {
    let text = |value: &Value, pointer: &str| value.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    let frame = |frame: &Value| {
        let line = frame["lineNumber"]
            .as_u64()
            .filter(|&line| line > 0)
            .map_or(String::new(), |line| format!(" :{line}"));
        let [class, name, descriptor] =
            ["/type/name", "/name", "/descriptor"].map(|key| text(&frame["method"], key));
        (frame["type"] == "Inlined", format!("{class}.{name}{descriptor}{line}").replace('/', "."))
    };
    let frames = event["values"]["stackTrace"]["frames"].as_array().unwrap();
    (text(event, "/values/sampledThread/javaName"), frames.iter().rev().map(frame).collect())
}

#[test]
#[ignore = "needs the corpus"]
fn source_lines_change_no_perf_stack() {
    let corpus = corpus();
    for (with_lines, stem) in ending_with(&corpus, ".perf-srcline.txt") {
        assert_eq!(folded(&profile_at(with_lines)), folded(&profile_at(format!("{stem}.perf.txt"))));
    }
}
