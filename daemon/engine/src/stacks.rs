//! The runs of a side as one profile, for the commands that write stacks.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use flameline_analysis::{Run, Side};
use flameline_formats::write::{self, Samples};
use flameline_model::{Builder, Frame, FrameId, FunctionId, Profile, StackId, Thread, Unit};
use flameline_symbols::names;

/// The selected threads of every run, with their recorded weights.
pub struct Stacks<'a> {
    profile: Cow<'a, Profile>,
    threads: Vec<usize>,
    value_type: &'a str,
}

impl<'a> Stacks<'a> {
    /// Writes the stacks that `kept` marks, or all. Folded text has no place for a unit, so this gives the one
    /// that a reader must be told, if any.
    pub fn write_folded(&self, kept: Option<&[bool]>, out: &mut dyn Write) -> io::Result<Option<Unit>> {
        let unit = write::folded(&self.samples(), |stack| kept.is_none_or(|kept| kept[stack.index()]), out)?;
        Ok((unit != Unit::Count && self.profile.spellings.is_empty()).then_some(unit))
    }

    pub fn write_speedscope(&self, out: &mut dyn Write) -> io::Result<()> {
        write::speedscope(&self.samples(), out)
    }

    pub fn write_pprof(&self, out: &mut dyn Write) -> io::Result<()> {
        write::pprof(&self.samples(), out)
    }

    /// Whether some weight is not the whole number that pprof needs.
    pub fn pprof_rounds(&self) -> bool {
        write::pprof_rounds(&self.samples())
    }

    /// Marks the stacks in which some function's name contains `pattern`. A folded frame is matched as it was
    /// written too, location and all.
    pub fn containing(&self, pattern: &str) -> Vec<bool> {
        let profile = &self.profile;
        let functions = (0..profile.functions.len()).map(|at| profile.identity(FunctionId::new(at)));
        let is_named: Vec<bool> = functions.map(|function| names::contains(function.name, pattern)).collect();
        let is_written: Vec<bool> =
            profile.spellings.iter().map(|&text| profile.strings.get(text).contains(pattern)).collect();
        let mut contains = vec![false];
        for stack in &profile.stacks[1..] {
            let frame = stack.frame.index();
            let matches =
                is_named[profile.frames[frame].function.index()] || is_written.get(frame) == Some(&true);
            contains.push(matches || contains[stack.parent.index()]);
        }
        contains
    }

    pub(crate) fn of(side: &'a Side) -> Self {
        let first = &side.runs()[0];
        let value_type = &first.value_type;
        if side.runs().len() == 1 {
            return Self {
                profile: Cow::Borrowed(&first.profile),
                threads: first.threads.clone(),
                value_type,
            };
        }
        let profile = merge(side.runs());
        Self { threads: (0..profile.threads.len()).collect(), profile: Cow::Owned(profile), value_type }
    }

    fn samples(&self) -> Samples<'_> {
        Samples { profile: &self.profile, threads: &self.threads, value_type: self.value_type }
    }
}

fn merge(runs: &[Arc<Run>]) -> Profile {
    let (mut builder, mut threads) = (Builder::default(), Vec::new());
    let is_folded = runs.iter().all(|run| !run.profile.spellings.is_empty());
    for run in runs {
        let frames = copy_frames(&run.profile, &mut builder, is_folded);
        let mut stacks = vec![StackId::EMPTY];
        for stack in &run.profile.stacks[1..] {
            stacks.push(builder.stack(stacks[stack.parent.index()], frames[stack.frame.index()]));
        }
        for (thread, column) in run.columns() {
            let mut column = column.clone();
            column.value_type.clone_from(&runs[0].value_type);
            threads.push(Thread {
                name: format!("{}: {}", run.label, thread.name),
                stacks: thread.stacks.iter().map(|stack| stacks[stack.index()]).collect(),
                columns: vec![column],
                recording: thread.recording,
                ..Thread::default()
            });
        }
    }
    Profile { line_meaning: runs[0].profile.line_meaning, ..builder.finish(runs[0].profile.format, threads) }
}

fn copy_frames(profile: &Profile, builder: &mut Builder, is_folded: bool) -> Vec<FrameId> {
    let functions: Vec<_> = (0..profile.functions.len())
        .map(|at| builder.function(profile.identity(FunctionId::new(at))))
        .collect();
    let copy = |(at, frame): (usize, &Frame)| {
        let file = frame.file.map(|file| builder.string(profile.strings.get(file)));
        let frame = Frame { function: functions[frame.function.index()], file, ..*frame };
        if is_folded {
            builder.spelled_frame(frame, profile.strings.get(profile.spellings[at]))
        } else {
            builder.frame(frame)
        }
    };
    profile.frames.iter().enumerate().map(copy).collect()
}
