//! The gate's report as a pull-request comment.

use std::io::{self, Write};

use flameline_analysis::{Cause, Comparison, Decision, Gate, Side};
use flameline_model::Dimension;

use super::wording;
use crate::report::Ranking;
use crate::report::blame::{self, Report};
use crate::report::markdown::{escaped, sentence};
use crate::report::text::{Page, timed_totals};
use crate::{answer, format, measured};

/// A recorded path is as long as the CI machine made it.
const LONGEST_LOCATION: usize = 48;

/// The guilty hunks come first, then the functions over the limit, and then the other changes beyond noise.
pub fn markdown(
    out: &mut dyn Write,
    ranking: Ranking<'_>,
    gate: &Gate,
    hunks: Option<&Report>,
    page: Page<'_>,
) -> io::Result<()> {
    let comparison = ranking.comparison;
    let mark = match gate.decision() {
        Decision::Passed => "✅",
        Decision::Failed => "❌",
        Decision::Undecided { .. } => "❓",
    };
    writeln!(out, "### {mark} Flameline check\n")?;
    writeln!(out, "**{}:** {}\n", wording::outcome(gate), sentence(&wording::reason(comparison, gate)))?;
    writeln!(out, "{}\n", sentence(&answer::headline(comparison)))?;
    hunks.iter().try_for_each(|report| blame::markdown::hunks(out, comparison, report, page))?;
    let listed = wording::listed(comparison, gate);
    if !listed.is_empty() {
        table(out, comparison, &listed, page)?;
    }
    writeln!(out, "{}\n", totals(comparison))?;
    answer::filter(comparison).iter().try_for_each(|filter| writeln!(out, "{}\n", sentence(filter)))?;
    for warning in &comparison.warnings {
        writeln!(out, "> ⚠️ {}\n", escaped(&warning.message))?;
    }
    // A recording's own words on why it has no profiles may come from anyone.
    let is_unprofiled = comparison.measured().is_some_and(|timed| timed.unprofiled.is_some());
    let notes = wording::notes(comparison);
    writeln!(
        out,
        "_{} {}_",
        escaped(&answer::sides(comparison)),
        if is_unprofiled { sentence(&notes) } else { notes }
    )
}

/// Such as "Total: 3.79 s → 4.28 s. Ran for: 10 s → 30 s."
fn totals(comparison: &Comparison) -> String {
    if let Some(timed) = timed_totals(comparison) {
        return measured::totals(timed);
    }
    let [baseline, current] = [comparison.totals.baseline, comparison.totals.current]
        .map(|total| format::weight(total, comparison.dimension()));
    let scaled = if comparison.baseline_scale == 1.0 { "" } else { " (scaled)" };
    let [ran_before, ran_now] = [comparison.baseline(), Some(comparison.current())]
        .map(|side| Some(format::weight(side?.duration_ms()?, Dimension::Milliseconds)));
    let durations = ran_before.zip(ran_now).map(|(before, now)| format!(" Ran for: {before} → {now}."));
    let threads = match [comparison.baseline().and_then(Side::thread), comparison.current().thread()] {
        [Some(before), Some(now)] if before != now => format!(" of {before} → {now}"),
        [before, now] => now.or(before).map(|thread| format!(" of {thread}")).unwrap_or_default(),
    };
    format!("Total{}: {baseline}{scaled} → {current}.{}", escaped(&threads), durations.unwrap_or_default())
}

fn table(
    out: &mut dyn Write,
    comparison: &Comparison,
    rows: &[(Cause, &str, bool)],
    page: Page<'_>,
) -> io::Result<()> {
    writeln!(out, "| function | {} | finding | location |", wording::NUMBER_HEADINGS.join(" | "))?;
    writeln!(out, "|---|--:|--:|--:|---|---|")?;
    for (cause, finding, _) in page.first(rows) {
        let [name, location] = wording::name_and_location(comparison, cause, page);
        writeln!(
            out,
            "| {} | {} | {finding} | {} |",
            escaped(&name),
            wording::numbers(comparison, cause).join(" | "),
            escaped(format::shorten_path(&location, LONGEST_LOCATION)),
        )?;
    }
    match rows.len() - page.first(rows).len() {
        0 => writeln!(out),
        more => writeln!(out, "\n… and {}.\n", format::count(more, "more function")),
    }
}
