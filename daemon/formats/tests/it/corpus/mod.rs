//! Other projects' files and real recordings, against what peer tools say of them.

mod differences;
mod manifest;
mod recorded;

use std::path::PathBuf;

use flameline_model::{StackId, Thread};

/// The corpus is not part of the repository.
fn corpus() -> PathBuf {
    std::env::var_os("FLAMELINE_CORPUS").expect("FLAMELINE_CORPUS names no corpus").into()
}

/// Each row of one value type that has weight and a stack, in the file's unit.
fn rows<'p>(threads: &'p [Thread], value_type: &'p str) -> impl Iterator<Item = (StackId, f64)> + 'p {
    let of_thread = move |thread: &'p Thread| {
        let weights = thread.column(value_type).into_iter().flat_map(|column| &column.weights);
        thread.stacks.iter().copied().zip(weights.copied())
    };
    threads.iter().flat_map(of_thread).filter(|&(stack, weight)| stack != StackId::EMPTY && weight > 0.0)
}
