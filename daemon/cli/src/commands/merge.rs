//! The runs of a side as one profile, for the commands that write stacks.

use std::borrow::Cow;
use std::sync::Arc;

use flameline_analysis::{Run, Side};
use flameline_formats::write::Samples;
use flameline_model::{Builder, Frame, FrameId, FunctionId, Profile, StackId, Thread};

/// The selected threads of every run, with their recorded weights.
pub struct Merged<'a> {
    profile: Cow<'a, Profile>,
    threads: Vec<usize>,
    value_type: &'a str,
}

impl<'a> Merged<'a> {
    pub fn of(side: &'a Side) -> Self {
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

    pub fn samples(&self) -> Samples<'_> {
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
