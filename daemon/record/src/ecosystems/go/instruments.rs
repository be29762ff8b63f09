//! Go's counts and allocations, from its own coverage and its own heap profiler.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::{action, build_steps, is_test};
use crate::collector::{self, files_in};
use crate::command::{CommandLine, take_option};
use crate::error::{At, Error};
use crate::instrument::{Allocations, FileTally, Instrument, Tally};
use crate::request::Observer;
use crate::run::Run;
use crate::side::Side;
use crate::steps::{Step, printed_by};

/// The mean number of bytes between two samples.
const SAMPLING_INTERVAL: f64 = 8192.0;

pub(super) struct Counter;
pub(super) struct Sampler;

impl Instrument<Tally> for Counter {
    fn builds(&self, _: &Side) -> bool {
        true
    }

    fn build(&self, side: &Side, observer: &Arc<dyn Observer>) -> Result<Vec<Step>, Error> {
        let packages = modules(side)?.into_keys().map(|path| format!("{path}/..."));
        let packages = Vec::from_iter(packages.chain(["command-line-arguments".to_owned()])).join(",");
        let mut command = side.command.clone();
        for flag in ["-covermode", "--covermode", "-coverpkg", "--coverpkg"]
            .into_iter()
            .filter(|_| is_test(&side.command))
        {
            take_option(&mut command.words, flag);
        }
        let flags = ["-cover".into(), "-covermode=atomic".into(), format!("-coverpkg={packages}")];
        build_steps(side, &command, ("counted", &flags), true, observer)
    }

    fn measure(&self, run: &Run) -> Result<Tally, Error> {
        let modules = modules(run.side)?;
        let roots = Vec::from_iter(modules.values().cloned());
        // Test files have no counters, and neither has a module inside the main one.
        let mut tally = Tally::new(Box::new(move |path| {
            let root = path.ancestors().find(|folder| folder.join("go.mod").is_file());
            let is_program = path.to_str().is_some_and(|it| it.ends_with(".go") && !it.ends_with("_test.go"));
            is_program && root.is_some_and(|root| roots.iter().any(|it| it == root))
        }));
        let mut has_counts = false;
        run.each_step(|step| {
            let folder = tempfile::tempdir_in(run.scratch).at(run.scratch)?;
            let (data, text) = (folder.path(), folder.path().join("counts.txt"));
            let mut command = step.launch()?;
            if is_test(&run.side.command) {
                command.args([option("-test.gocoverdir=", data), option("-test.coverprofile=", &text)]);
            }
            command.args(step.arguments()).env("GOCOVERDIR", data);
            let times = run.finish(command, &mut ())?;
            if !is_test(&run.side.command) {
                printed_by(
                    go(run.side)?
                        .args(["tool", "covdata", "textfmt"])
                        .args([option("-i=", data), option("-o=", &text)]),
                )?;
            }
            // A program that is ended by a signal writes its blocks' places, but not their counts.
            let is_counted = |it: fs::DirEntry| it.file_name().to_string_lossy().starts_with("covcounters");
            match fs::read_to_string(&text)
                .ok()
                .filter(|_| fs::read_dir(data).into_iter().flatten().flatten().any(is_counted))
            {
                Some(text) => {
                    read_blocks(&text, &modules)
                        .into_iter()
                        .for_each(|(path, counted)| tally.add(&path, counted));
                    has_counts = true;
                }
                None => tally.is_partial |= !is_test(&run.side.command) || !text.exists(),
            }
            Ok(times)
        })?;
        if has_counts {
            Ok(tally)
        } else {
            Err(Error::Profiler("Go wrote no counts. The program must end by itself".into()))
        }
    }
}

impl Instrument<Allocations> for Sampler {
    /// A test program can write its heap profile by itself.
    fn builds(&self, side: &Side) -> bool {
        !is_test(&side.command)
    }

    fn build(&self, side: &Side, observer: &Arc<dyn Observer>) -> Result<Vec<Step>, Error> {
        let mut replaced = BTreeMap::new();
        for path in side.files().iter().filter(|it| it.ends_with(".go")).map(|it| side.root.join(it)) {
            let Some(text) = fs::read_to_string(&path).ok().and_then(|text| writing_its_profile(&text))
            else {
                continue;
            };
            let copy = side.scratch().join(format!("main-{}.go", replaced.len()));
            fs::write(&copy, text).at(&copy)?;
            replaced.insert(path, copy);
        }
        let overlay = side.scratch().join("overlay.json");
        fs::write(&overlay, serde_json::json!({ "Replace": replaced }).to_string()).at(&overlay)?;
        build_steps(
            side,
            &side.command,
            ("sampled", &[format!("-overlay={}", overlay.display())]),
            true,
            observer,
        )
    }

    fn measure(&self, run: &Run) -> Result<Allocations, Error> {
        let mut number = 0;
        let times = run.each_step(|step| {
            number += 1;
            let (file, mut arguments) =
                (run.scratch.join(format!("{number}.heap")), step.arguments().to_vec());
            let mut command = step.launch()?;
            if is_test(&run.side.command) {
                ["-test.memprofile", "-test.memprofilerate"]
                    .iter()
                    .for_each(|flag| drop(take_option(&mut arguments, flag)));
                command.arg(option("-test.memprofile=", &file));
            }
            let mut settings = step.variable("GODEBUG").unwrap_or_default();
            settings.push(format!(",memprofilerate={SAMPLING_INTERVAL}"));
            command.args(arguments).env("GODEBUG", settings).env("FLAMELINE_HEAP_PROFILE", file);
            run.finish(command, &mut ())
        })?;
        let (mut allocations, files) = (Allocations::default(), files_in(run.scratch, "heap"));
        allocations.times = times;
        for path in &files {
            allocations.add_profile(&collector::read(super::PPROF, path)?, "alloc_space", |_, bytes| {
                bytes / SAMPLING_INTERVAL
            });
        }
        let refusal = "Go wrote no heap profile. The program must end in its `main`";
        if files.is_empty() { Err(Error::Profiler(refusal.into())) } else { Ok(allocations) }
    }
}

/// `go`, in the folder that the command names.
fn go(side: &Side) -> Result<Command, Error> {
    let mut go = side.command.launch()?;
    go.args(folder_option(&side.command));
    Ok(go)
}

fn folder_option(command: &CommandLine) -> &[String] {
    let (words, at) = (command.arguments(), action(command).unwrap_or(0));
    if at > 0 { &words[..at] } else { &words[1..super::after_folder(words, 1)] }
}

/// The folder of each main module, by its path.
fn modules(side: &Side) -> Result<BTreeMap<String, PathBuf>, Error> {
    let listed = printed_by(go(side)?.args(["list", "-m", "-f", "{{.Path}} {{.Dir}}"]))?;
    let modules =
        listed.lines().filter_map(|line| line.split_once(' ')).filter(|(_, folder)| !folder.is_empty());
    Ok(modules.map(|(path, folder)| (path.to_owned(), folder.into())).collect())
}

fn option(name: &str, path: &Path) -> OsString {
    [name.as_ref(), path.as_os_str()].join("".as_ref())
}

/// Reads lines such as `shop/cart/add.go:12.34,14.2 3 7200`: a block's start and end, its statements and its count.
fn read_blocks(text: &str, modules: &BTreeMap<String, PathBuf>) -> HashMap<PathBuf, FileTally> {
    let mut files = HashMap::<_, FileTally>::new();
    let mut read = |line: &str| {
        let (name, numbers) = line.rsplit_once(':')?;
        let numbers = Vec::from_iter(numbers.split(['.', ',', ' ']).map(|it| it.parse::<u64>().ok()));
        let &[line, column, last, _, _, count] = &numbers[..] else { return None };
        // The longest path that fits comes last.
        let in_module = |(path, folder): (&String, &PathBuf)| {
            Some(folder.join(name.strip_prefix(path)?.strip_prefix('/')?))
        };
        let path = modules.iter().rev().find_map(in_module).unwrap_or_else(|| name.into());
        files.entry(path).or_default().note_block([line? as u32, column? as u32, last? as u32], count?);
        Some(())
    };
    text.lines().for_each(|line| read(line).unwrap_or_default());
    files
}

/// The file with a program's `main`, changed to write a heap profile at its end. No line moves.
fn writing_its_profile(text: &str) -> Option<String> {
    let after = |start: &str| {
        let mut found = text.match_indices(start).map(|(at, _)| at);
        found.find(|&at| at == 0 || text[..at].ends_with('\n')).map(|at| at + start.len())
    };
    let (package, main) = (after("package main")?, after("func main() {")?);
    let imports =
        r#"; import (flamelineOS "os"; flamelineRuntime "runtime"; flamelinePprof "runtime/pprof")"#;
    let [head, before, body] = [&text[..package], text.get(package..main)?, &text[main..]];
    let code = format!("{before} defer flamelineWriteProfile();{body}")
        .replace("os.Exit(", "flamelineExit(os.Exit)(");
    Some(format!("{head}{imports}{code}\n{}", include_str!("write_profile.go.txt")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_the_count_of_its_busiest_block() {
        let modules = BTreeMap::from([("shop".into(), "/w".into()), ("shop/tools".into(), "/t".into())]);
        let text =
            "mode: atomic\nshop/a.go:3.14,4.9 1 5\nshop/a.go:4.9,6.3 1 0\nshop/tools/b.go:1.1,1.9 1 2\n";
        let files = read_blocks(text, &modules);
        assert_eq!(files[Path::new("/w/a.go")].lines, BTreeMap::from([(2, 5), (3, 5), (4, 0), (5, 0)]));
        assert_eq!(files[Path::new("/t/b.go")].lines, BTreeMap::from([(0, 2)]));
    }
}
