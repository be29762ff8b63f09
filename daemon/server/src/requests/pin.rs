//! `flameline/pin`.

use std::sync::Arc;

use flameline_workspace::{Runs, Sides};

use super::Handle;
use crate::daemon::{Daemon, Pin};
use crate::failure::{Failure, Fallible, blocking};
use crate::live::Outcome;
use crate::protocol::{ComparisonStatus, PinParams};

impl Handle for PinParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        if !self.pinned {
            return daemon.change_comparison(&self.id, |state| state.folder_mut(&self.id)?.unpin());
        }
        let (root, outcome, pin) = daemon.read(|state| -> Fallible<_> {
            let folder = state.folder(&self.id)?;
            let pin = Pin { instead_of: folder.settings().baseline.unwrap_or_default() };
            Ok((folder.storage()?.to_owned(), state.outcome(&folder.id)?, pin))
        })?;
        let pin =
            blocking(move || pin.save(&root, to_keep(&outcome)?, &outcome.choices).map(|()| pin)).await?;
        daemon.change_comparison(&self.id, |state| {
            state.folder_mut(&self.id).map(|folder| folder.pin = Some(pin))
        })
    }
}

fn to_keep(outcome: &Outcome) -> Fallible<Runs> {
    let Sides { baseline, current, .. } = &outcome.sides;
    match baseline {
        None => Ok(current.clone()),
        Some(_) if outcome.spec.baseline.is_empty() && !outcome.spec.previous => {
            Err(Failure::new("this file holds its own baseline, so there is none to pin"))
        }
        Some(_) if outcome.spec.swapped => Ok(current.clone()),
        Some(baseline) => Ok(baseline.clone()),
    }
}
