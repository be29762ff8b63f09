//! Reading a profile, and looking at it as folded text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flameline_formats::{Options, Profiles, Result};
use flameline_model::{
    Column, Frame, FunctionId, Identity, Label, LabelValue, Profile, Progress, StackId, Thread, Warning,
};

pub fn try_read(bytes: impl AsRef<[u8]>) -> Result<Profiles> {
    flameline_formats::read(bytes.as_ref(), &Options::default(), &Progress::default())
}

/// The one profile in `bytes`.
#[track_caller]
pub fn read(bytes: impl AsRef<[u8]>) -> Profile {
    let Profiles { current, baseline, .. } = try_read(bytes).unwrap();
    assert!(baseline.is_none(), "expected one profile, found a difference");
    current
}

/// Checks that `bytes` are refused with a message that holds `expected`.
#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, expected: &str) {
    let message = try_read(bytes).map(|profiles| profiles.current.format).unwrap_err().to_string();
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

/// The first thread's first column, as [`folded_column`] gives it.
#[track_caller]
pub fn folded(profile: &Profile) -> Vec<String> {
    let thread = &profile.threads[0];
    folded_column(profile, thread, &thread.columns[0])
}

/// `a;b 3` for each stack with any weight, in the file's unit and sorted by stack. The empty stack is ` 3`.
#[track_caller]
pub fn folded_column(profile: &Profile, thread: &Thread, column: &Column) -> Vec<String> {
    assert_eq!(thread.fault, None);
    assert_eq!(thread.stacks.len(), column.weights.len());
    let mut sums = BTreeMap::new();
    for (&stack, &weight) in thread.stacks.iter().zip(&column.weights).filter(|&(_, &weight)| weight != 0.0) {
        *sums.entry(path(profile, stack)).or_insert(0.0) += weight;
    }
    sums.into_iter().map(|(path, weight)| format!("{path} {weight}")).collect()
}

/// A stack's names, outermost first.
pub fn path(profile: &Profile, stack: StackId) -> String {
    let mut names: Vec<_> =
        profile.frames_of(stack).map(|frame| profile.identity(frame.function).name).collect();
    names.reverse();
    names.join(";")
}

pub fn identities(profile: &Profile) -> Vec<Identity<'_>> {
    (0..profile.functions.len()).map(|index| profile.identity(FunctionId::new(index))).collect()
}

pub fn codes(warnings: &[Warning]) -> Vec<&str> {
    warnings.iter().map(|warning| warning.code).collect()
}

/// A file under `fixtures/formats`.
pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(name)).unwrap()
}

pub fn fixture_text(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap()
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/formats")
}

/// Every file in a folder and below it, sorted.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// One value type of the thread with this name, as [`folded_column`] gives it.
#[track_caller]
pub fn folded_thread(profile: &Profile, name: &str, value_type: &str) -> Vec<String> {
    let thread = profile.threads.iter().find(|thread| thread.name == name).unwrap();
    folded_column(profile, thread, thread.column(value_type).unwrap())
}

/// A stack's frames, outermost first, as `name file:line`. Each level of inlining adds a `+`.
pub fn frames(profile: &Profile, stack: StackId) -> Vec<String> {
    let describe = |frame: Frame| {
        let file = frame.file.map_or("", |file| profile.strings.get(file));
        let place = frame.line.map_or(String::new(), |line| format!(" {file}:{line}"));
        format!("{}{}{place}", "+".repeat(frame.inline_depth.into()), profile.identity(frame.function).name)
    };
    let mut frames: Vec<_> = profile.frames_of(stack).map(describe).collect();
    frames.reverse();
    frames
}

#[track_caller]
pub fn function(profile: &Profile, name: &str) -> FunctionId {
    FunctionId::new(identities(profile).iter().position(|identity| identity.name == name).unwrap())
}

/// Each of a thread's samples' labels, as `key=value`, sorted.
pub fn labels(profile: &Profile, thread: &Thread) -> Vec<String> {
    let text = |string| profile.strings.get(string);
    let spell = |label: &Label| match label.value {
        LabelValue::Text(value) => format!("{}={}", text(label.key), text(value)),
        LabelValue::Number { value, unit } => format!("{}={value}{}", text(label.key), unit.map_or("", text)),
    };
    let of_sample = |sample| {
        let mut labels: Vec<_> =
            profile.label_sets[thread.label_set(sample).index()].iter().map(spell).collect();
        labels.sort();
        labels.join(" ")
    };
    (0..thread.stacks.len()).map(of_sample).collect()
}
