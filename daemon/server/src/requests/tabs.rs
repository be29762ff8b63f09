//! `flameline/open`, `flameline/release` and `flameline/comparisons`.

use std::sync::Arc;

use super::Handle;
use crate::daemon::overrides::Overrides;
use crate::daemon::{Daemon, State, Tab};
use crate::documents::parse_path;
use crate::failure::{Failure, Fallible};
use crate::protocol::{ComparisonStatus, ComparisonsParams, OpenParams, ReleaseParams};

impl Handle for OpenParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        daemon.change_comparison(&self.id.clone(), |state| open(state, self))
    }
}

impl Handle for ReleaseParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<()> {
        daemon.change(|state| state.tabs.retain(|tab| tab.id != self.id));
        Ok(())
    }
}

impl Handle for ComparisonsParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<Vec<ComparisonStatus>> {
        Ok(daemon.read(State::statuses))
    }
}

fn open(state: &mut State, params: OpenParams) -> Fallible<()> {
    let OpenParams { id, current, baseline, folder, overrides } = params;
    let first = current.first().ok_or_else(|| Failure::new("`current` names no profile"))?;
    if state.tab(&id).is_none() && state.folder(&id).is_ok() {
        return Err(Failure::new(format!("`{id}` is the id of a folder")));
    }
    let folder = folder.unwrap_or_else(|| state.folders_for(&parse_path(first))[0].id.clone());
    let folder = state.folder_mut(&folder)?;
    let active = folder.live.spec();
    let is_the_baseline = baseline.is_none() && active.is_same_side(&active.baseline, &current);
    if overrides.is_none() && active.current.is_empty() && !is_the_baseline {
        folder.set_sides(baseline.clone(), Some(current.clone()))?;
    }
    let overrides = Overrides::restore(overrides.as_ref());
    let tab = Tab {
        id,
        folder: folder.id.clone(),
        baseline: baseline.unwrap_or_default(),
        current,
        overrides,
        own: None,
    };
    state.tabs.retain(|old| old.id != tab.id);
    state.tabs.push(tab);
    Ok(())
}
