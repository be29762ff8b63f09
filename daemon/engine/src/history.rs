//! What the current side last held, for `baseline = "previous"`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use flameline_workspace::Runs;

/// Half of a folded file parses too, so a version counts only once it has stood for this long.
const STANDING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct History {
    latest: Option<Version>,
    previous: Option<Runs>,
}

#[derive(Clone)]
struct Version {
    runs: Runs,
    since: Instant,
    /// When its files were first seen to change.
    until: Option<Instant>,
}

impl History {
    pub fn previous(&self) -> Option<&Runs> {
        self.previous.as_ref()
    }

    pub fn note_change(&mut self) {
        if let Some(latest) = &mut self.latest {
            latest.until.get_or_insert_with(Instant::now);
        }
    }

    /// Takes `runs` as the latest version. Files that were only touched, or joined by more runs, are still the
    /// same version.
    pub fn advance(&mut self, runs: &Runs) {
        let mut since = written(runs);
        match self.latest.take() {
            Some(latest) if latest.runs.same_as(runs) || is_part_of(&latest.runs, runs) => {
                since = latest.since
            }
            Some(latest) if latest.stood() => self.previous = Some(latest.runs),
            _ => {}
        }
        self.latest = Some(Version { runs: runs.clone(), since, until: None });
    }
}

impl Version {
    fn stood(&self) -> bool {
        self.until.unwrap_or_else(Instant::now).duration_since(self.since) >= STANDING_TIME
    }
}

fn written(runs: &Runs) -> Instant {
    let ages = runs
        .inputs()
        .iter()
        .filter_map(|input| input.path()?.metadata().ok()?.modified().ok()?.elapsed().ok());
    let now = Instant::now();
    now.checked_sub(ages.min().unwrap_or_default().min(STANDING_TIME)).unwrap_or(now)
}

fn is_part_of(part: &Runs, whole: &Runs) -> bool {
    part.inputs().iter().all(|input| whole.inputs().iter().any(|other| Arc::ptr_eq(input, other)))
}
