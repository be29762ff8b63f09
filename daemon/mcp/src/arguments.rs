//! The arguments that several tools share. Their comments are what the agent reads.

use std::path::Path;
use std::sync::Arc;

use flameline_engine::{Baseline, Choices, Filter, Outcome, Request, Settings};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use crate::reply::{Failure, Fallible};

const DEFAULT_LIMIT: usize = 10;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Sides {
    /// The profile before the change: a file, or a folder or glob of runs, from the project's root.
    pub baseline: Option<String>,
    /// The profile after the change. Alone it may be a recording's folder or a snapshot, which hold both sides.
    /// With neither side: those of flameline.toml, or else the last recording.
    pub current: Option<String>,
    /// The git revision that the baseline was recorded from. A recording knows its own.
    pub since: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Options {
    /// Regex. Keep only stacks in which a function's name or file matches. Shares stay those of the whole.
    focus: Option<String>,
    /// Regex. Drop stacks in which one matches.
    ignore: Option<String>,
    /// Regex. Remove matching frames, and charge their callers.
    hide: Option<String>,
    /// KEY=VALUE. Keep only samples with that pprof label.
    label: Option<String>,
    /// Hide libraries and the runtime.
    only_my_code: Option<bool>,
    /// A value type, such as alloc_space.
    weight: Option<String>,
    /// One test or benchmark that changed, by a part of its name.
    case: Option<String>,
    /// A thread's name or index, or all.
    thread: Option<String>,
    /// Rows in each list; 10 by default, 0 for all.
    limit: Option<usize>,
}

impl Sides {
    pub fn open(&self, root: &Path, options: &Options, baseline: Baseline) -> Fallible<Outcome> {
        if self.baseline.is_some() && self.current.is_none() {
            return Err(Failure("Give `current` too. For a single profile, give `current` alone.".into()));
        }
        let Options { focus, ignore, hide, label, only_my_code, weight, case, thread, limit: _ } = options;
        let [focus, ignore, hide, label, weight, case, thread] =
            [focus, ignore, hide, label, weight, case, thread].map(Clone::clone);
        let filter = Filter { focus, ignore, hide, label, only_my_code: *only_my_code };
        let request = Request {
            root: Some(root.to_owned()),
            flags: Settings {
                since: self.since.clone(),
                choices: Choices { weight, case, thread, filter, ..Choices::default() },
                ..Settings::default()
            },
            confined: true,
            ..Request::new(self.baseline.iter().chain(&self.current).cloned().collect(), baseline)
        };
        Ok(request.resolve()?.0.open(&Arc::default())?)
    }
}

impl Options {
    pub fn limit(&self) -> usize {
        match self.limit.unwrap_or(DEFAULT_LIMIT) {
            0 => usize::MAX,
            limit => limit,
        }
    }
}
