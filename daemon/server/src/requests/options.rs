//! `flameline/setOptions`.

use std::sync::Arc;

use super::Handle;
use crate::daemon::Daemon;
use crate::daemon::overrides::checked_choices;
use crate::failure::Fallible;
use crate::protocol::{ComparisonStatus, SetOptionsParams};

impl Handle for SetOptionsParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        let choices = checked_choices(self.options)?;
        daemon.change_comparison(&self.id, |state| match state.detached_tab_mut(&self.id) {
            Some(tab) => {
                tab.set_choices(choices);
                Ok(())
            }
            None => state.folder_mut(&self.id)?.set_choices(choices),
        })
    }
}
