//! Real recordings of every producer, against the changes that were planted in their programs.

use std::path::{Path, PathBuf};

use flameline_analysis::Matching;
use flameline_blame::hints::{Hint, Kind, Tone};
use serde_json::Value;

use super::project::{Hints, Project};

/// The recordings that show the planted regression, by program.
const SHOWING: [(&str, &[&str]); 6] = [
    ("node", &["noinline.cpuprofile", "noinline.heapprofile"]),
    ("typescript", &["noinline.cpuprofile"]),
    ("go", &["cpu.pb.gz", "trimpath.cpu.pb.gz", "heap.pb.gz"]),
    ("java", &["jfr"]),
    ("native", &["perf.txt.gz", "perf-srcline.txt.gz"]),
    (
        "python",
        &[
            "pyspy.speedscope.json",
            "pyspy-function.speedscope.json",
            "pyspy-threads.speedscope.json",
            "pyspy.folded.txt",
            "pyspy.chrometrace.json.gz",
            "pyinstrument-showall.speedscope.json.gz",
            "cprofile.prof",
        ],
    ),
];

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join("fixtures/recorded").join(name)
}

fn open(name: &str, source: &str, matching: Matching, baseline: &str, current: &str) -> Hints {
    let mut project = Project::at(&program(name).join(source)).matching(matching);
    project.settings.choices.thread = current.contains("threads").then(|| "all".into());
    project.open(Some(&format!("../profiles/{baseline}")), &format!("../profiles/{current}"))
}

fn each_recording(matching: Matching, source: &str, check: impl Fn(&str, &Hints, &Value)) {
    for (name, endings) in SHOWING {
        let expected =
            serde_json::from_slice(&std::fs::read(program(name).join("expected.json")).unwrap()).unwrap();
        for ending in endings {
            let hints = open(name, source, matching, &format!("before.{ending}"), &format!("after.{ending}"));
            check(&format!("{name} {ending}"), &hints, &expected);
        }
    }
}

/// The function hint at an entry of `expected.json`.
fn hint_at(hints: &Hints, entry: &Value) -> Option<Hint> {
    let line = entry["line"].as_u64().unwrap() as u32 - 1;
    let is_there =
        |hint: &Hint| hint.path.ends_with(entry["file"].as_str().unwrap()) && hint.position.line == line;
    hints.all().into_iter().find(|hint| hint.kind() == Kind::Function && is_there(hint))
}

#[test]
fn the_regression_is_highlighted_on_its_definition_line() {
    each_recording(Matching::Follow, "after", |recording, hints, expected| {
        let hint = hint_at(hints, &expected["regressed"])
            .unwrap_or_else(|| panic!("{recording}: {:#?}", hints.text()));
        assert_eq!(hint.tone, Tone::More, "{recording}: {}", hints.label(&hint));
    });
}

#[test]
fn under_exact_it_is_never_called_new() {
    each_recording(Matching::Exact, "after", |recording, hints, expected| {
        let label =
            hints.label(&hint_at(hints, &expected["regressed"]).unwrap_or_else(|| panic!("{recording}")));
        let is_sampled_before = !recording.contains("heap");
        assert!(
            label.starts_with("moved") || label.starts_with('▲') || !is_sampled_before,
            "{recording}: {label}"
        );
    });
}

/// Either side's source will do: against `before`, every recorded line of the current side is off.
#[test]
fn every_hint_is_on_a_definition_of_its_own_name() {
    for (matching, source) in
        [(Matching::Exact, "after"), (Matching::Follow, "after"), (Matching::Follow, "before")]
    {
        each_recording(matching, source, |recording, hints, _| {
            for hint in hints.all().iter().filter(|hint| hint.kind() == Kind::Function) {
                let text = hints.text_of(&hint.path).unwrap();
                let line = text.lines().nth(hint.position.line as usize).unwrap();
                let name =
                    &line[hint.name_range.start.character as usize..hint.name_range.end.character as usize];
                let is_closure = hints.name(hint).is_empty()
                    || hints.name(hint).contains("lambda")
                    || hints.name(hint).contains(".func");
                let is_right = match is_closure {
                    true => ["=>", "->", "lambda", "func("].iter().any(|mark| line.contains(mark)),
                    false => hints.name(hint).contains(name) || name == "constructor",
                };
                assert!(
                    is_right && !hint.path.to_string_lossy().contains("dist"),
                    "{recording}: {} on {line}",
                    hints.name(hint)
                );
            }
        });
    }
}

#[test]
fn unmoved_lines_need_no_follow() {
    let hints = open(
        "node",
        "after-samelines",
        Matching::Exact,
        "before.noinline.cpuprofile",
        "after-samelines.noinline.cpuprofile",
    );
    assert_eq!(hints.changes()[0], ("bestDiscount", 27, Tone::More));
    let caller = hints
        .all()
        .into_iter()
        .find(|hint| hints.name(hint) == "priceOrder" && hint.kind() == Kind::Function)
        .unwrap();
    assert_eq!(caller.tone, Tone::Quiet);
}

#[test]
fn an_unchanged_program_has_nothing_highlighted() {
    let hints = open("python", "before", Matching::Exact, "repeats/before-*", "repeats/control-*");
    assert_eq!(hints.changes(), []);
    assert!(
        hints.text().iter().any(|hint| hint.starts_with("23 ") && hint.contains(" pp ")),
        "{:#?}",
        hints.text()
    );
}

#[test]
fn the_planted_statement_is_the_slowest_line() {
    let cases = [
        ("python", "pyspy.speedscope.json", "normalize_path", 32..=32),
        ("node", "noinline.cpuprofile", "bestDiscount", 35..=35),
        ("typescript", "noinline.cpuprofile", "roundToStep", 43..=43),
        ("go", "cpu.pb.gz", "dropDuplicates", 62..=63),
        ("java", "jfr", "forecast", 29..=30),
        ("native", "perf-srcline.txt.gz", "soft_light", 11..=13),
    ];
    for (name, ending, function, lines) in cases {
        let hints =
            open(name, "after", Matching::Follow, &format!("before.{ending}"), &format!("after.{ending}"));
        let heat = hints
            .all()
            .into_iter()
            .filter(|hint| hint.kind() == Kind::Line && hints.name(hint).contains(function));
        let slowest =
            heat.max_by(|a, b| a.strength.total_cmp(&b.strength)).unwrap_or_else(|| panic!("{name}"));
        assert!(lines.contains(&(slowest.position.line + 1)), "{name}: {:?}", slowest.position);
    }
}

#[test]
fn inlined_ticks_give_a_warning_and_no_heat() {
    let inlined = open("node", "after", Matching::Follow, "before.cpuprofile", "after.cpuprofile");
    let warning = &inlined.warnings()[0];
    assert!(
        warning.code == "inlined"
            && warning.message.contains("`main`")
            && warning.message.contains("--no-turbo-inlining")
    );
    assert!(!inlined.all().iter().any(|hint| hint.kind() == Kind::Line && inlined.name(hint) == "main"));

    let plain =
        open("node", "after", Matching::Follow, "before.noinline.cpuprofile", "after.noinline.cpuprofile");
    assert_eq!(plain.warnings(), []);
}
