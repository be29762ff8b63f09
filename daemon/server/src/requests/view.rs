//! `flameline/view`.

use std::sync::Arc;

use super::Handle;
use crate::daemon::Daemon;
use crate::failure::{Fallible, blocking};
use crate::protocol::{ViewParams, ViewResult};

impl Handle for ViewParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<ViewResult> {
        let outcome = daemon.outcome(&self.id)?;
        blocking(move || {
            Ok(ViewResult { generation: outcome.generation, response: outcome.viewer.answer(self.request)? })
        })
        .await
    }
}
