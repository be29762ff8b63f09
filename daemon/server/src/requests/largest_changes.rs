//! `flameline/largestChanges`.

use std::sync::Arc;

use flameline_analysis::names;
use flameline_workspace::annotations::Annotation;

use super::Handle;
use super::locate::place;
use crate::daemon::Daemon;
use crate::failure::{Fallible, blocking};
use crate::protocol::{LargestChange, LargestChangesParams, LargestChangesResult};

const DEFAULT_LIMIT: usize = 50;

impl Handle for LargestChangesParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<LargestChangesResult> {
        let Some(outcome) = daemon.read(|state| state.condition(&self.id))?.outcome else {
            return Ok(LargestChangesResult::default());
        };
        blocking(move || {
            let largest = outcome.annotations.largest_changes(self.limit.unwrap_or(DEFAULT_LIMIT));
            let changes = largest.into_iter().map(change).collect::<Fallible<_>>()?;
            Ok(LargestChangesResult { generation: outcome.generation, changes })
        })
        .await
    }
}

fn change(annotation: Annotation) -> Fallible<LargestChange> {
    Ok(LargestChange {
        name: names::tidy(&annotation.name).into_owned(),
        place: place(&annotation.path, annotation.name_range.start)?,
        label: annotation.label,
        tone: annotation.tone,
        row: annotation.row.0,
    })
}
