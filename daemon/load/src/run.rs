//! One run of a side, as it was read.

use std::sync::{Arc, Mutex, PoisonError};

use flameline_analysis::{Error, Run, RunTimes, Selection, Which};
use flameline_model::Profile;
use flameline_store::recording::RecordedRun;

use crate::original::Original;

/// One run's profile, before any thread or value type is chosen.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    pub profile: Arc<Profile>,
    pub original: Arc<Original>,
    /// Which part it is of a file that holds a difference.
    pub part: Option<Which>,
    /// Its turn and its times, if its side has a description.
    pub recorded: Option<RecordedRun>,
    /// `record` wrote it or a snapshot holds it, so it is known to be a whole run of its side.
    pub is_vouched_for: bool,
    /// The first release's `record` may have written it, so another run's bytes do not make it a copy.
    pub may_repeat: bool,
    pub is_link: bool,
    /// The last selection made of it, so that a side that did not change is not summed again.
    selected: Arc<Mutex<Option<Selected>>>,
}

type Selected = (Selection, Arc<Run>);

impl Loaded {
    pub fn new(profile: Profile, original: Arc<Original>, part: Option<Which>) -> Self {
        Self {
            profile: Arc::new(profile),
            original,
            part,
            recorded: None,
            is_vouched_for: false,
            may_repeat: false,
            is_link: false,
            selected: Arc::default(),
        }
    }

    /// However either is compressed or encoded. It reads both again, so ask only of runs that look alike.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let hashes = || self.original.sha256().ok().zip(other.original.sha256().ok());
        self.part == other.part
            && self.profile.stacks.len() == other.profile.stacks.len()
            && (Arc::ptr_eq(&self.original, &other.original)
                || hashes().is_some_and(|(ours, theirs)| ours == theirs))
    }

    pub fn label(&self) -> String {
        match self.part {
            Some(Which::Baseline) => format!("{} (baseline part)", self.original.label),
            _ => self.original.label.clone(),
        }
    }

    pub fn times(&self) -> Option<RunTimes> {
        let &RecordedRun { turn, times, .. } = self.recorded.as_ref()?;
        Some(RunTimes {
            turn,
            wall_ms: times.wall_ms,
            cpu_ms: times.profiled_cpu_ms,
            all_cpu_ms: times.cpu_ms,
            waiting_ms: times.waiting_ms,
        })
    }

    pub fn select(&self, selection: &Selection) -> Result<Arc<Run>, Error> {
        let mut last = self.selected.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, run)) = last.as_ref().filter(|(made, _)| made == selection) {
            return Ok(run.clone());
        }
        let run = Arc::new(Run::new(self.label(), self.profile.clone(), selection)?);
        *last = Some((selection.clone(), run.clone()));
        Ok(run)
    }
}
