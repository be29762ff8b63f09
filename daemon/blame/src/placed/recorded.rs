//! What the profiles say about a side's functions, in the form that a locator takes.

use std::borrow::Cow;

use flameline_analysis::{Comparison, Member, RowId, Run, Which};
use flameline_model::FunctionId;
use flameline_source::{ExecutingLine, Recorded};
use flameline_symbols::names;
use rustc_hash::FxHashMap;

/// What a [`Recorded`] borrows that the profiles do not hold.
pub(super) struct Known<'a> {
    names: Vec<Cow<'a, str>>,
    /// By run.
    executing: Vec<FxHashMap<FunctionId, Vec<ExecutingLine<'a>>>>,
}

impl<'a> Known<'a> {
    pub fn of(comparison: &'a Comparison, side: Which, members: &[(Member, RowId)]) -> Self {
        let demangled = |name| names::demangle(name).map_or(Cow::Borrowed(name), Cow::Owned);
        Self {
            names: members
                .iter()
                .map(|(member, _)| demangled(comparison.identity_of(*member).name))
                .collect(),
            executing: comparison.runs(side).iter().map(|run| executing_lines(run)).collect(),
        }
    }

    pub fn recorded(&'a self, comparison: &'a Comparison, members: &[(Member, RowId)]) -> Vec<Recorded<'a>> {
        let narrow = |number: Option<u64>| number.and_then(|number| u32::try_from(number).ok());
        let recorded = |(&(member, _), name): (&(Member, RowId), &'a Cow<str>)| {
            let (profile, identity) = (comparison.profile_of(member), comparison.identity_of(member));
            let kernel =
                || profile.kind(member.function).filter(|&kind| kind == "kernel").map(|_| "[kernel]");
            Recorded {
                name,
                file: identity.file,
                line: narrow(identity.line),
                col: narrow(identity.col),
                line_meaning: profile.line_meaning,
                module: profile.module(member.function).or_else(kernel),
                executing: self.executing[member.run as usize]
                    .get(&member.function)
                    .map_or(&[], Vec::as_slice),
            }
        };
        members.iter().zip(&self.names).map(recorded).collect()
    }
}

/// The sampled lines of the functions that have no line of their own to be placed by.
fn executing_lines(run: &Run) -> FxHashMap<FunctionId, Vec<ExecutingLine<'_>>> {
    let profile = &*run.profile;
    let mut lines: FxHashMap<FunctionId, Vec<ExecutingLine>> = FxHashMap::default();
    for frame in &profile.frames {
        if let Some(line) = frame.line
            && profile.functions[frame.function.index()].line.is_none_or(|line| line == 0)
        {
            let file = frame.file.map(|file| profile.strings.get(file));
            lines.entry(frame.function).or_default().push(ExecutingLine { file, line });
        }
    }
    lines
}
