//! Reading the bytes of one profile.

use std::io::Read;
use std::sync::{Arc, Mutex};

use flameline_analysis::Which;
use flameline_formats::{Error as FormatError, Options};
use flameline_model::{Unit, Warning};

use crate::error::Cause;
use crate::original::{Kept, Original};
use crate::run::Loaded;
use crate::stream::Copying;
use crate::{Keep, Loader};

/// The runs in one profile.
pub(crate) struct Parts {
    /// Present if it holds a difference.
    pub baseline: Option<Loaded>,
    pub current: Loaded,
    pub if_one_side: Option<Warning>,
}

impl Loader {
    pub(crate) fn check_size(&self, size: u64) -> Result<(), Cause> {
        if size > self.max_input {
            Err(FormatError::TooLarge { limit: self.max_input }.into())
        } else {
            Ok(())
        }
    }

    pub(crate) fn read_profile(
        &self,
        bytes: impl Read + Send,
        label: &str,
        unit: Unit,
        kept: Kept,
    ) -> Result<Parts, Cause> {
        let wants_copy = match self.keep {
            Keep::Nothing => false,
            Keep::Streams => matches!(kept, Kept::Nowhere),
            Keep::Everything => true,
        };
        let mut bytes = Copying::new(bytes, wants_copy);
        let options = Options { unit, max_input: self.max_input };
        let profiles = flameline_formats::read(&mut bytes, &options, &self.progress)?;
        let kept = bytes.copy.map_or(kept, |copy| Kept::Copy(Mutex::new(copy)));
        let original = Arc::new(Original::new(label, unit, kept));
        let run = |profile, part| Loaded::new(profile, original.clone(), part);
        let part = profiles.baseline.is_some().then_some(Which::Current);
        Ok(Parts {
            baseline: profiles.baseline.map(|baseline| run(baseline, Some(Which::Baseline))),
            current: run(profiles.current, part),
            if_one_side: profiles.if_one_side,
        })
    }
}
