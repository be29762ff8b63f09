//! A second build of a side, for the profiler alone.

use std::sync::{Arc, OnceLock};

use crate::side::Side;
use crate::steps::Step;
use crate::{Error, Observer};

type Build = fn(&Side, &Arc<dyn Observer>) -> Result<Vec<Step>, Error>;

/// Debug information moves optimised code in memory, and 32 bytes can change a tight loop's speed by a fifth. So the
/// timed runs use the build that the user typed, and this one is made when a profile is first wanted.
pub(crate) struct DebugBuild {
    build: Build,
    steps: OnceLock<Vec<Step>>,
}

impl DebugBuild {
    pub fn new(build: Build) -> Self {
        Self { build, steps: OnceLock::new() }
    }

    pub fn is_made(&self) -> bool {
        self.steps.get().is_some()
    }

    pub fn steps(&self, side: &Side, observer: &Arc<dyn Observer>) -> Result<&[Step], Error> {
        match self.steps.get() {
            Some(steps) => Ok(steps),
            None => (self.build)(side, observer).map(|steps| &self.steps.get_or_init(|| steps)[..]),
        }
    }
}
