//! The complete exports of a comparison. The command line and the editor write the same bytes.

use std::io::{self, Write};
use std::sync::Arc;

use flameline_analysis::{Basis, Comparison, Metric};
use flameline_render::report::{self, Hashes, Ranking};
pub use flameline_render::svg::Options as SvgOptions;

use crate::load::in_parallel;
use crate::{Choices, Runs, Sides};

/// What `delta --json` prints or, with no baseline, `hotspots --json`.
pub fn json(
    out: &mut dyn Write,
    sides: &Sides,
    comparison: &Comparison,
    choices: &Choices,
) -> io::Result<()> {
    let ranking = ranking(comparison, choices);
    match &hashes(sides)?[..] {
        [baseline, current] => report::json::delta(out, ranking, [baseline, current]),
        _ => report::json::hotspots(out, ranking),
    }
}

pub fn csv(out: &mut dyn Write, comparison: &Comparison, choices: &Choices) -> io::Result<()> {
    report::csv::write(out, ranking(comparison, choices))
}

/// The graph is differential if there is a baseline, unless the options say otherwise.
pub fn svg(
    out: &mut dyn Write,
    comparison: &Arc<Comparison>,
    choices: &Choices,
    options: &SvgOptions,
) -> io::Result<()> {
    let colouring =
        Ranking { basis: choices.basis.unwrap_or(Basis::Inclusive), ..ranking(comparison, choices) };
    flameline_render::svg::write(out, comparison, colouring.basis, colouring.metric, options)
}

/// The order of a table: by self weight and share, unless chosen otherwise.
pub fn ranking<'a>(comparison: &'a Comparison, choices: &Choices) -> Ranking<'a> {
    Ranking {
        comparison,
        basis: choices.basis.unwrap_or(Basis::SelfWeight),
        metric: choices.metric.unwrap_or(Metric::default_for(comparison.dimension())),
    }
}

/// Only a comparison of two sides is reported with hashes.
fn hashes(sides: &Sides) -> io::Result<Vec<Hashes>> {
    let both: Vec<&Runs> = sides.baseline.iter().flat_map(|baseline| [baseline, &sides.current]).collect();
    in_parallel(&both, 2, |runs| runs.hashes()).into_iter().collect()
}
