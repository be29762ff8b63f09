//! A side that can be measured.

use crate::footprint::{Footprint, Used};
use crate::side::Side;
use crate::timing::Timed;
use crate::trial::Work;

/// A side that has been built and, if it is compared, run once.
pub(crate) struct Ready {
    pub side: Side,
    pub first_run: Option<Timed>,
    /// The kinds of program that its first run started.
    pub work: Work,
    /// A sentence on why its runs may not show the change.
    pub blind_spot: Option<String>,
}

impl Ready {
    /// What its first run touched, where the system tells.
    pub fn footprint(&self) -> Option<&Footprint> {
        self.first_run.as_ref()?.footprint.as_ref()
    }

    pub fn used(&self) -> Used {
        Used::new(&self.side.root, &self.side.command, self.footprint())
    }
}
