//! `flameline/export` and `flameline/saveSnapshot`.

use std::path::PathBuf;
use std::sync::Arc;

use flameline_analysis::Width;
use flameline_workspace::export::{self, SvgOptions};
use flameline_workspace::{atomic, snapshot};

use super::Handle;
use crate::daemon::Daemon;
use crate::documents::parse_path;
use crate::failure::{Fallible, blocking};
use crate::live::Outcome;
use crate::protocol::{ExportFormat, ExportParams, ExportWidths, SaveSnapshotParams};

impl Handle for ExportParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<()> {
        let outcome = daemon.outcome(&self.id)?;
        blocking(move || {
            let Outcome { sides, comparison, choices, .. } = &*outcome;
            Ok(atomic::write(&destination(&outcome, &self.path), |out| match self.format {
                ExportFormat::Json => export::json(out, sides, comparison, choices),
                ExportFormat::Csv => export::csv(out, comparison, choices),
                ExportFormat::Svg => export::svg(out, comparison, choices, &svg_options(&self)),
            })?)
        })
        .await
    }
}

impl Handle for SaveSnapshotParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<()> {
        let outcome = daemon.outcome(&self.id)?;
        blocking(move || {
            Ok(snapshot::save(&destination(&outcome, &self.path), &outcome.sides, &outcome.choices)?)
        })
        .await
    }
}

fn destination(outcome: &Outcome, path: &str) -> PathBuf {
    outcome.spec.root.join(parse_path(path))
}

/// The viewer shows every frame, so its export has no limit of depth.
fn svg_options(params: &ExportParams) -> SvgOptions {
    let widths = match params.widths {
        Some(ExportWidths::Combined) => Width::Combined,
        Some(ExportWidths::Current) | None => Width::Current,
    };
    SvgOptions {
        differential: params.differential.unwrap_or(true),
        widths,
        max_depth: 0,
        ..SvgOptions::default()
    }
}
