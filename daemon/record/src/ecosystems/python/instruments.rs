//! Python's counts and allocations. Each is a module that `sitecustomize.py` starts in every Python of a run.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use flameline_model::{Identity, StackId};
use flameline_source::{SourceFile, decode};
use flameline_store::recording::Times;
use flameline_symbols::Language;
use serde::Deserialize;

use crate::collector::files_in;
use crate::ecosystems::{self, malloc};
use crate::error::{At, Error};
use crate::file_kinds::is_source_under;
use crate::instrument::{Allocations, Call, FileTally, Instrument, Tally};
use crate::run::Run;
use crate::steps::Step;

const NO_PYTHON: &str = "the command started no Python of version 3.8 or later that loads Flameline's hook";

pub(super) struct Counter;
pub(super) struct Sampler;

/// What the counters of one compiled file count. The last number of each item is its counter.
#[derive(Deserialize)]
struct Places {
    file: PathBuf,
    entries: Vec<(u32, u32, usize)>,
    lines: Vec<(u32, usize)>,
}

impl Instrument<Tally> for Counter {
    fn measure(&self, run: &Run) -> Result<Tally, Error> {
        let changed = Vec::from_iter(run.changed_files().map(|path| path.to_string_lossy().into_owned()));
        fs::write(run.scratch.join("changed.json"), serde_json::json!(changed).to_string()).at(run.scratch)?;
        run_with(run, include_str!("flameline_counts.py"), |command, _| {
            // Bytecode from earlier runs has no counters.
            command.env("FLAMELINE_PYTHON_CACHE", run.scratch.join("no-cache"));
            command.env("FLAMELINE_PYTHON_HOOK", super::hook_folder(run.side));
            Ok(())
        })?;
        let mut tally = Tally::new(Box::new(|path| Language::of(path) == Some(Language::Python)));
        tally.is_partial = !files_in(run.scratch, "partial").is_empty();
        let processes = files_in(run.scratch, "places");
        for path in &processes {
            let described = fs::read(path).at(path)?;
            let files = Vec::from_iter(
                serde_json::Deserializer::from_slice(&described).into_iter::<Places>().flatten(),
            );
            let used = files
                .iter()
                .flat_map(|it| it.entries.iter().map(|it| it.2).chain(it.lines.iter().map(|it| it.1)));
            let mut counters = vec![0; 8 * used.max().map_or(0, |last| last + 1)];
            File::open(path.with_extension("counters"))
                .and_then(|mut it| it.read_exact(&mut counters))
                .at(path)?;
            let count = |counter: usize| u64::from_ne_bytes(counters.as_chunks().0[counter]);
            for Places { file, entries, lines } in files {
                let mut counted = FileTally::default();
                entries
                    .into_iter()
                    .for_each(|(line, column, counter)| counted.note_entry(line, column, count(counter)));
                lines.into_iter().for_each(|(line, counter)| counted.note_lines(line..=line, count(counter)));
                tally.add(&file, counted);
            }
        }
        if processes.is_empty() { Err(Error::Profiler(NO_PYTHON.into())) } else { Ok(tally) }
    }
}

impl Instrument<Allocations> for Sampler {
    fn measure(&self, run: &Run) -> Result<Allocations, Error> {
        let mut allocations = Allocations::default();
        allocations.times = run_with(run, include_str!("flameline_allocations.py"), |command, step| {
            let library = malloc::preload(command, step, run)?;
            // By default, small objects come from Python's own pools.
            command.env("FLAMELINE_SAMPLER", library).env("PYTHONMALLOC", "malloc");
            Ok(())
        })?;
        if files_in(run.scratch, "samples").is_empty() {
            return Err(Error::Profiler(NO_PYTHON.into()));
        }
        let mut sources = HashMap::new();
        malloc::each_sample(run, |malloc::Sample { bytes, worth, frames, .. }| {
            let mut stack = StackId::EMPTY;
            // A comprehension is a part of its function, as it is in the profile of its time.
            let frames = frames.iter().rev().filter_map(|line| frame(line));
            for (file, line, name) in frames.filter(|(.., name)| !super::is_comprehension(name)) {
                let source =
                    sources.entry(file.clone()).or_insert_with(|| own_source(&run.side.root, file.as_ref()));
                let start = source.as_ref().and_then(|source| start_of(source, &name, line));
                let function = Identity { name: &name, file: Some(&file), line: start, col: None };
                stack = allocations.call(stack, Call { function, line: Some(line) });
            }
            allocations.add(stack, bytes, worth);
        })?;
        Ok(allocations)
    }
}

fn run_with(
    run: &Run,
    module: &str,
    set_up: impl Fn(&mut Command, &Step) -> Result<(), Error>,
) -> Result<Times, Error> {
    let path = run.scratch.join("flameline_instrument.py");
    fs::write(&path, module).at(&path)?;
    run.each_step(|step| {
        let mut command = step.whole()?;
        ecosystems::prepare(&mut command, run)?;
        set_up(command.env("FLAMELINE_PYTHON_INSTRUMENT", run.scratch), step)?;
        run.finish(command, &mut ())
    })
}

/// The file, line and function of a line that faulthandler wrote.
fn frame(text: &str) -> Option<(String, u32, String)> {
    let (file, rest) = text.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
    let (line, name) = rest.split_once(" in ")?;
    Some((unescaped(file), line.parse().ok()?, unescaped(name)))
}

/// faulthandler writes what is not ASCII as `\xe9`, `\u20ac` or `\U0001f525`.
fn unescaped(text: &str) -> String {
    let mut parts = text.split('\\');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| {
        let letter = [('x', 2), ('u', 4), ('U', 8)].into_iter().find_map(|(mark, digits)| {
            let (code, rest) = part.strip_prefix(mark)?.split_at_checked(digits)?;
            Some(format!("{}{rest}", char::from_u32(u32::from_str_radix(code, 16).ok()?)?))
        });
        done + &letter.unwrap_or_else(|| format!("\\{part}"))
    })
}

fn own_source(root: &Path, path: &Path) -> Option<SourceFile> {
    is_source_under(root, path).then_some(())?;
    Some(SourceFile::new(path.to_owned(), &decode(File::open(path).ok()?).ok()?))
}

/// The line that defines the function of this name around an executing `line`. It tells methods of one name apart.
fn start_of(source: &SourceFile, name: &str, line: u32) -> Option<u64> {
    let outline = source.outline()?;
    let around = outline.on_line(line.checked_sub(1)?).iter().rev().map(|&id| &outline[id]);
    around.into_iter().find(|it| it.name == name || name == "<lambda>").map(|it| u64::from(it.name_line) + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_of_faulthandler_gets_its_letters_back() {
        let line = r#"  File "/caf\xe9/\u20ac\new.py", line 12 in gr\xf6\xdfe"#;
        assert_eq!(frame(line), Some((r"/café/€\new.py".into(), 12, "größe".into())));
        assert_eq!(frame("Stack (most recent call first):"), None);
    }
}
