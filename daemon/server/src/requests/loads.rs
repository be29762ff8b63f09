//! `flameline/cancel` and `flameline/reload`.

use std::sync::Arc;

use super::Handle;
use crate::daemon::Daemon;
use crate::failure::Fallible;
use crate::live::Live;
use crate::protocol::{CancelParams, ComparisonStatus, ReloadParams};

impl Handle for CancelParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        daemon.change_comparison(&self.id, |state| state.live(&self.id).map(Live::cancel))
    }
}

impl Handle for ReloadParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ComparisonStatus> {
        daemon.change_comparison(&self.id, |state| state.live(&self.id).map(Live::reload))
    }
}
