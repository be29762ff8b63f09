//! The gate's report as a pull-request comment.

use std::io::{self, Write};

use flameline_analysis::{Culprit, Decision, Gate, Side};
use flameline_blame::Answer;
use flameline_model::Dimension;

use super::wording;
use crate::headline;
use crate::report::Ranking;
use crate::report::markdown::{escaped, sentence};
use crate::report::text::{Page, timed_totals};
use crate::report::{blame, cases};
use crate::{format, measured, words};

/// A recorded path is as long as the CI machine made it.
const LONGEST_LOCATION: usize = 48;

/// The guilty hunks come first, then the functions over the limit, and then the other changes beyond noise.
pub fn markdown(out: &mut dyn Write, ranking: Ranking<'_>, gate: &Gate, page: Page<'_>) -> io::Result<()> {
    let answer = ranking.answer;
    let mark = match gate.decision() {
        Decision::Passed => "✅",
        Decision::Failed => "❌",
        Decision::Undecided { .. } => "❓",
    };
    writeln!(out, "### {mark} Flameline check\n")?;
    writeln!(out, "**{}:** {}\n", wording::outcome(gate), sentence(&wording::reason(answer, gate)))?;
    writeln!(out, "{}\n", sentence(&headline::of(answer)))?;
    blame::markdown::hunks(out, answer, page)?;
    cases::markdown(out, answer, page)?;
    let listed = wording::listed(answer, gate);
    if !listed.is_empty() {
        table(out, answer, &listed, page)?;
    }
    writeln!(out, "{}\n", totals(answer))?;
    words::filter(answer).iter().try_for_each(|filter| writeln!(out, "{}\n", sentence(filter)))?;
    for warning in &answer.warnings {
        writeln!(out, "> ⚠️ {}\n", escaped(&warning.message))?;
    }
    // A recording's own words on why it has no profiles may come from anyone.
    let is_unprofiled = answer.measured().is_some_and(|timed| timed.unprofiled.is_some());
    let notes = wording::notes(answer);
    writeln!(
        out,
        "_{} {}_",
        escaped(&words::sides(answer)),
        if is_unprofiled { sentence(&notes) } else { notes }
    )
}

/// Such as "Total: 3.79 s → 4.28 s. Ran for: 10 s → 30 s."
fn totals(answer: &Answer) -> String {
    if let Some(timed) = timed_totals(answer) {
        return measured::totals(timed);
    }
    let [baseline, current] = [answer.totals.baseline, answer.totals.current]
        .map(|total| format::weight(total, answer.dimension()));
    let scaled = if answer.baseline_scale == 1.0 { "" } else { " (scaled)" };
    let [ran_before, ran_now] = [answer.baseline(), Some(answer.current())]
        .map(|side| Some(format::weight(side?.duration_ms()?, Dimension::Milliseconds)));
    let durations = ran_before.zip(ran_now).map(|(before, now)| format!(" Ran for: {before} → {now}."));
    let threads = match [answer.baseline().and_then(Side::thread), answer.current().thread()] {
        [Some(before), Some(now)] if before != now => format!(" of {before} → {now}"),
        [before, now] => now.or(before).map(|thread| format!(" of {thread}")).unwrap_or_default(),
    };
    format!("Total{}: {baseline}{scaled} → {current}.{}", escaped(&threads), durations.unwrap_or_default())
}

fn table(
    out: &mut dyn Write,
    answer: &Answer,
    rows: &[(Culprit, &str, bool)],
    page: Page<'_>,
) -> io::Result<()> {
    writeln!(out, "| function | {} | finding | location |", wording::NUMBER_HEADINGS.join(" | "))?;
    writeln!(out, "|---|--:|--:|--:|---|---|")?;
    for (culprit, finding, _) in page.first(rows) {
        let [name, location] = wording::name_and_location(answer, culprit, page);
        writeln!(
            out,
            "| {} | {} | {finding} | {} |",
            escaped(&name),
            wording::numbers(answer, culprit).join(" | "),
            escaped(format::shorten_path(&location, LONGEST_LOCATION)),
        )?;
    }
    match rows.len() - page.first(rows).len() {
        0 => writeln!(out),
        more => writeln!(out, "\n… and {}.\n", format::count(more, "more function")),
    }
}
