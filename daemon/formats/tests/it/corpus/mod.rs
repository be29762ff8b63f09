//! Other projects' files and real recordings, against what peer tools say of them.

mod differences;
mod manifest;
mod recorded;

use std::collections::BTreeMap;
use std::path::PathBuf;

use flameline_model::{Profile, StackId, Thread};

/// The corpus is not part of the repository.
fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("FLAMELINE_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        println!("Skipped a corpus test: FLAMELINE_CORPUS is not set");
    }
    folder
}

/// Each row of one value type that has weight and a stack, in the file's unit.
fn rows<'p>(threads: &'p [Thread], value_type: &'p str) -> impl Iterator<Item = (StackId, f64)> + 'p {
    let of_thread = move |thread: &'p Thread| {
        let weights = thread.column(value_type).into_iter().flat_map(|column| &column.weights);
        thread.stacks.iter().copied().zip(weights.copied())
    };
    threads.iter().flat_map(of_thread).filter(|&(stack, weight)| stack != StackId::EMPTY && weight > 0.0)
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
