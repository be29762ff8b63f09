//! Profiles drawn as a few lines of text, and comparisons read back as text.
//!
//! A line is a stack and its weight in milliseconds: `main;parse|a.js|12|3 40`. A frame is a name, then
//! optionally its file, line and column.

use std::sync::Arc;

use flameline_analysis::{Comparison, Matching, Observed, Options, Row, RowId, Run, Selection, Side};
use flameline_model::{Builder, Column, Counts, Identity, LineMeaning, Profile, StackId, Thread, Unit};

pub fn profile(text: &str) -> Profile {
    let mut builder = Builder::default();
    let thread = thread(&mut builder, "main", Unit::Milliseconds, text);
    builder.finish("sketch", vec![thread])
}

/// As in a folded file: each weight is a number of samples, unless `counts` says otherwise.
pub fn counted(text: &str, counts: Counts) -> Profile {
    let mut profile = profile(text);
    profile.threads[0].columns[0].counts = counts;
    profile
}

/// One text a run, each weight a number of samples.
pub fn compare_runs(baseline: &[impl AsRef<str>], current: &[impl AsRef<str>]) -> Comparison {
    let [baseline, current] = [
        side(baseline.iter().map(|text| counted(text.as_ref(), Counts::Weights))),
        side(current.iter().map(|text| counted(text.as_ref(), Counts::Weights))),
    ];
    Comparison::new(Some(baseline), current, Options::default()).unwrap()
}

/// As py-spy writes them: lines are where execution was.
pub fn executing(text: &str) -> Profile {
    Profile { line_meaning: LineMeaning::AsWritten, ..profile(text) }
}

pub fn thread(builder: &mut Builder, name: &str, unit: Unit, text: &str) -> Thread {
    let (mut stacks, mut weights) = (Vec::new(), Vec::new());
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (frames, weight) = line.rsplit_once(' ').unwrap_or(("", line));
        let frames = frames.split(';').filter(|frame| !frame.is_empty());
        stacks.push(frames.fold(StackId::EMPTY, |stack, frame| {
            let function = builder.function(identity(frame));
            builder.call(stack, function)
        }));
        weights.push(weight.parse().unwrap());
    }
    let value_type = unit.dimension().noun().to_owned();
    let column = Column { value_type, unit, weights, counts: Counts::OnePerRow };
    Thread { name: name.to_owned(), stacks, columns: vec![column], ..Thread::default() }
}

pub fn identity(frame: &str) -> Identity<'_> {
    let mut fields = frame.split('|');
    let (name, file) = (fields.next().unwrap(), fields.next());
    let mut number = || fields.next().map(|number| number.parse().unwrap());
    Identity { name, file, line: number(), col: number() }
}

pub fn run(profile: Profile) -> Arc<Run> {
    Arc::new(Run::new("sketch", Arc::new(profile), &Selection::default()).unwrap())
}

pub fn side(profiles: impl IntoIterator<Item = Profile>) -> Side {
    Side::new("sketch", profiles.into_iter().map(run).collect()).unwrap()
}

pub fn alone(text: &str) -> Comparison {
    Comparison::new(None, side([profile(text)]), Options::default()).unwrap()
}

pub fn compare_profiles(baseline: Profile, current: Profile, matching: Matching) -> Comparison {
    Comparison::new(
        Some(side([baseline])),
        side([current]),
        Options { matching: Some(matching), normalize: None },
    )
    .unwrap()
}

pub fn compare(baseline: &str, current: &str) -> Comparison {
    compare_profiles(profile(baseline), profile(current), Matching::Exact)
}

pub fn follow(baseline: &str, current: &str) -> Comparison {
    compare_profiles(profile(baseline), profile(current), Matching::Follow)
}

pub fn id(comparison: &Comparison, frame: &str) -> RowId {
    let found = comparison.row_ids().find(|&row| comparison.identity(row) == identity(frame));
    found.unwrap_or_else(|| panic!("no row is {frame}"))
}

pub fn row(comparison: &Comparison, frame: &str) -> Row {
    *comparison.row(id(comparison, frame))
}

/// The self weights of the rows that have both sides, sorted. Tests give each function its own weight, so
/// this shows what was paired with what.
pub fn pairs(comparison: &Comparison) -> Vec<(u32, u32)> {
    let both = comparison.rows().iter().filter(|row| row.observed == Observed::Both);
    let weights = both.map(|row| (row.self_weight.baseline as u32, row.self_weight.current as u32));
    let mut pairs: Vec<_> = weights.filter(|&pair| pair != (0, 0)).collect();
    pairs.sort_unstable();
    pairs
}

pub fn warning<'a>(comparison: &'a Comparison, code: &str) -> Option<&'a str> {
    comparison.warnings.iter().find(|warning| warning.code == code).map(|warning| warning.message.as_str())
}
