//! What is compared.

use flameline_analysis::Side;

use super::functions::{FULL_COST, brief};
use super::{SideSummary, Summary, Viewer};
use crate::answer;
use crate::palette::FILLS;

impl Viewer {
    pub(super) fn summary(&self) -> Summary {
        let (comparison, context) = (&self.functions.comparison, &self.functions.context);
        let run = &comparison.current().runs()[0];
        Summary {
            baseline: comparison.baseline().map(describe),
            current: describe(comparison.current()),
            dimension: comparison.dimension(),
            value_type: run.value_type.clone(),
            value_types: run.profile.value_types().into_iter().map(str::to_owned).collect(),
            matching: comparison.matching(),
            basis: context.basis,
            metric: context.metric,
            normalize: comparison.normalize,
            headline: comparison.baseline().map(|_| answer::headline(comparison)),
            warnings: comparison.warnings.iter().chain(&context.extra_warnings).cloned().collect(),
            time: run.time_extent(),
            saturation: FULL_COST,
            fills: FILLS.iter().map(|fill| (fill.light, fill.dark)).collect(),
            modules: self.functions.palette().legend().to_vec(),
        }
    }
}

/// Of several runs, the first names the format and the threads.
fn describe(side: &Side) -> SideSummary {
    let run = &side.runs()[0];
    SideSummary {
        label: side.label.clone(),
        format: run.profile.format,
        runs: side.runs().len(),
        total: side.total(),
        unattributed: side.unattributed(),
        duration_ms: side.duration_ms(),
        threads: run.profile.threads.iter().map(|thread| brief(&thread.name)).collect(),
        selected_threads: run.threads.clone(),
    }
}
