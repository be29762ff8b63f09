//! Leaving out samples and frames, as pprof's `-focus`, `-ignore`, `-hide` and `-tagfocus` do.
//!
//! As there, a share stays one of the whole profile: a run's total still counts what was left out.

mod label;

use std::sync::Arc;

use flameline_model::{FunctionId, Profile, Stack, StackId, Thread, Timing, Warning};
use flameline_symbols::{Role, names};
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::cost::Owners;
use crate::side::Sides;
use crate::{Error, Numbers, Run, Which};
use label::LabelFilter;

/// Each pattern is a regular expression, searched for in a function's name, file and binary.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "kebab-case")]
#[ts(export)]
pub struct Filter {
    /// Keeps only the stacks in which some function matches.
    pub focus: Option<String>,
    /// Drops the stacks in which some function matches.
    pub ignore: Option<String>,
    /// Removes the frames that match. Their self weight goes to their callers.
    pub hide: Option<String>,
    /// `KEY=VALUE`. Keeps only the samples that have such a label.
    pub label: Option<String>,
    /// Hides libraries and the runtime.
    pub only_my_code: Option<bool>,
}

impl Filter {
    /// This filter, with `lower`'s parts for those that it lacks.
    pub fn over(&self, lower: &Self) -> Self {
        Self {
            focus: self.focus.clone().or_else(|| lower.focus.clone()),
            ignore: self.ignore.clone().or_else(|| lower.ignore.clone()),
            hide: self.hide.clone().or_else(|| lower.hide.clone()),
            label: self.label.clone().or_else(|| lower.label.clone()),
            only_my_code: self.only_my_code.or(lower.only_my_code),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns().iter().all(|(_, text)| text.is_none()) && self.only_my_code != Some(true)
    }

    /// The patterns by key. An empty one is none.
    pub fn patterns(&self) -> [(&'static str, Option<&str>); 4] {
        [("focus", &self.focus), ("ignore", &self.ignore), ("hide", &self.hide), ("label", &self.label)]
            .map(|(key, text)| (key, text.as_deref().filter(|text| !text.is_empty())))
    }

    /// Fails if a pattern is not valid.
    pub fn check(&self) -> Result<(), Error> {
        self.compile().map(drop)
    }

    /// The sides of `whole` with only what is kept, and what to beware of in them.
    pub(crate) fn apply(&self, whole: &Numbers) -> Result<(Sides, Vec<Warning>), Error> {
        let (patterns, label) = self.compile()?;
        let owners = (self.only_my_code == Some(true)).then(|| Owners::new(whole, Default::default()));
        let mut has_matched = [false; 4];
        let mut side = |which| {
            let mut filtered = |(at, run): (usize, &Arc<Run>)| {
                let profile = &*run.profile;
                let [focused, ignored, hidden] =
                    patterns.each_ref().map(|pattern| Some(matching(profile, pattern.as_ref()?)));
                let labelled = label.as_ref().map(|label| label.matching(profile));
                for (has_matched, marks) in
                    has_matched.iter_mut().zip([&focused, &ignored, &hidden, &labelled])
                {
                    *has_matched |= marks.as_ref().is_none_or(|marks| marks.contains(&true));
                }
                let own = owners.as_ref().map(|owners| {
                    let rows =
                        (0..profile.functions.len()).map(|it| whole.row_of(which, at, FunctionId::new(it)));
                    rows.map(|row| row.is_some_and(|row| owners.role(row) == Role::Own)).collect()
                });
                Arc::new(run.part(Marks { focused, ignored, hidden, own, labelled }.keep(profile)))
            };
            let side = whole.side(which)?;
            Some(side.part(side.runs().iter().enumerate().map(&mut filtered).collect()))
        };
        let [baseline, current] = Which::BOTH.map(&mut side);

        let unmatched = self.patterns().into_iter().zip(has_matched).filter(|(_, has_matched)| !has_matched);
        let mut warnings: Vec<_> = unmatched
            .filter_map(|((key, text), _)| Some(format!("{key} `{}` matches nothing", text?)))
            .map(|message| Warning::new("filter-unmatched", message))
            .collect();
        if whole.all_runs().any(|(.., run)| run.profile.exact_totals.is_some()) {
            let message = "the format holds totals and no stacks, so filtered weights are estimates";
            warnings.push(Warning::new("filter-estimated", message));
        }
        Ok((Sides::new(baseline, current.expect("there is always a current side"))?, warnings))
    }

    fn compile(&self) -> Result<([Option<Regex>; 3], Option<LabelFilter>), Error> {
        let [focus, ignore, hide, (_, label)] = self.patterns();
        let compiled =
            |(key, text): (&'static str, Option<&str>)| text.map(|text| pattern(key, text)).transpose();
        Ok((
            [compiled(focus)?, compiled(ignore)?, compiled(hide)?],
            label.map(LabelFilter::parse).transpose()?,
        ))
    }
}

/// What each part of a filter matches in one profile: by function, and `labelled` by label set.
struct Marks {
    focused: Option<Vec<bool>>,
    ignored: Option<Vec<bool>>,
    hidden: Option<Vec<bool>>,
    own: Option<Vec<bool>>,
    labelled: Option<Vec<bool>>,
}

impl Marks {
    /// A copy of `profile` in which the samples that are left out weigh nothing.
    fn keep(self, profile: &Profile) -> Profile {
        let Self { focused, ignored, hidden, own, labelled } = self;
        let mut filtered =
            Profile { stacks: profile.stacks[..1].to_vec(), exact_totals: None, ..profile.clone() };

        // A stack is judged by the frames that it had before any was hidden.
        let is = |marks: &Option<Vec<bool>>, at: usize| marks.as_ref().map(|marks| marks[at]);
        let mut fates =
            vec![Fate { shown: StackId::EMPTY, is_focused: focused.is_none(), is_ignored: false }];
        let mut known = FxHashMap::default();
        for &Stack { parent, frame } in &profile.stacks[1..] {
            let (mut fate, function) =
                (fates[parent.index()], profile.frames[frame.index()].function.index());
            fate.is_focused |= is(&focused, function) == Some(true);
            fate.is_ignored |= is(&ignored, function) == Some(true);
            if is(&hidden, function) != Some(true) && is(&own, function) != Some(false) {
                let stack = Stack { parent: fate.shown, frame };
                fate.shown = *known.entry(stack).or_insert_with(|| {
                    filtered.stacks.push(stack);
                    StackId::new(filtered.stacks.len() - 1)
                });
            }
            fates.push(fate);
        }

        let mut has_other_self = vec![false; profile.functions.len()];
        for (thread, recorded) in filtered.threads.iter_mut().zip(&profile.threads) {
            stamp_samples(thread);
            for (sample, &stack) in recorded.stacks.iter().enumerate() {
                let Fate { shown, is_focused, is_ignored } = fates[stack.index()];
                let is_labelled = is(&labelled, recorded.label_set(sample).index()) != Some(false);
                let is_kept = is_focused && !is_ignored && is_labelled && shown != StackId::EMPTY;
                thread.stacks[sample] = shown;
                if !is_kept {
                    thread.columns.iter_mut().for_each(|column| column.weights[sample] = 0.0);
                }
                if shown != StackId::EMPTY {
                    let leaf = profile.frames[filtered.stacks[shown.index()].frame.index()].function;
                    has_other_self[leaf.index()] |= !is_kept || leaf != profile.leaf_function(stack);
                }
            }
        }
        // Ticks say where all of a function's own samples were, and nothing of a part of them.
        filtered.line_ticks.retain(|ticks| !has_other_self[ticks.function.index()]);
        filtered
    }
}

/// What becomes of one recorded stack.
#[derive(Clone, Copy)]
struct Fate {
    shown: StackId,
    is_focused: bool,
    is_ignored: bool,
}

fn pattern(key: &'static str, text: &str) -> Result<Regex, Error> {
    Regex::new(text).map_err(|cause| {
        // The library draws the pattern with a caret under it, and gives the cause last.
        let cause = cause.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
        Error::BadPattern { key, pattern: text.to_owned(), cause }
    })
}

/// By function. A name is tried as recorded, demangled and as shown.
fn matching(profile: &Profile, pattern: &Regex) -> Vec<bool> {
    let matches = |function: FunctionId| {
        let identity = profile.identity(function);
        [Some(identity.name), identity.file, profile.module(function)]
            .into_iter()
            .flatten()
            .any(|text| pattern.is_match(text))
            || pattern.is_match(&names::tidy(identity.name))
            || names::demangle(identity.name).is_some_and(|name| pattern.is_match(&name))
    };
    (0..profile.functions.len()).map(FunctionId::new).map(matches).collect()
}

/// Samples that follow one another would close up around one that weighs nothing, so each gets its own time.
fn stamp_samples(thread: &mut Thread) {
    let (Timing::Consecutive { start_ms }, Some(clock)) = (&thread.timing, thread.columns.first()) else {
        return;
    };
    let starts = clock.weights.iter().scan(0.0, |elapsed, weight| {
        Some(start_ms + clock.unit.convert(std::mem::replace(elapsed, *elapsed + weight)))
    });
    thread.timing = Timing::At(starts.collect());
}
