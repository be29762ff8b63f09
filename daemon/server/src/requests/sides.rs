//! `flameline/setSides`, `flameline/swap` and `flameline/clear`.

use std::sync::Arc;

use super::Handle;
use crate::daemon::Daemon;
use crate::daemon::overrides::MATCH;
use crate::failure::Fallible;
use crate::protocol::{ClearParams, ComparisonStatus, SetSidesParams, SwapParams};

impl Handle for SetSidesParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        daemon.change_comparison(&self.id, |state| {
            let folder = state.folder_mut(&self.id)?;
            folder.set_sides(self.baseline, self.current)?;
            if let Some(matching) = self.matching {
                folder.choose(MATCH, matching.as_str());
                folder.overrides.match_of_sides = true;
            }
            Ok(())
        })
    }
}

impl Handle for SwapParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        daemon.change_comparison(&self.id, |state| match state.detached_tab_mut(&self.id) {
            Some(tab) => tab.swap(),
            None => state.folder_mut(&self.id)?.swap(),
        })
    }
}

impl Handle for ClearParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        daemon.change_comparison(&self.id, |state| {
            state.folder_mut(&self.id)?.set_sides(Some(Vec::new()), Some(Vec::new()))
        })
    }
}
