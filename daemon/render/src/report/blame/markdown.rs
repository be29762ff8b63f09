//! The priced diff as a pull-request comment.

use std::io::{self, Write};

use flameline_analysis::Comparison;

use super::Report;
use crate::report::markdown::{escaped, sentence};
use crate::report::text::Page;
use crate::{answer, format};

pub fn markdown(
    out: &mut dyn Write,
    comparison: &Comparison,
    report: &Report,
    page: Page<'_>,
) -> io::Result<()> {
    writeln!(out, "**{}**\n", sentence(&report.headline(comparison)))?;
    hunks(out, comparison, report, page)?;
    let caveat =
        answer::caveat(comparison).map(|caveat| format!(" {}", sentence(caveat))).unwrap_or_default();
    writeln!(out, "_{} From {}.{caveat}_", escaped(&answer::sides(comparison)), answer::evidence(comparison))
}

/// The hunks whose cost is beyond noise, and what they leave unexplained.
pub(in crate::report) fn hunks(
    out: &mut dyn Write,
    comparison: &Comparison,
    report: &Report,
    page: Page<'_>,
) -> io::Result<()> {
    let standing: Vec<_> = report.standing().collect();
    for hunk in page.first(&standing) {
        let place = escaped(&format!("{}:{}", report.in_repository(hunk.path()), hunk.main_line()));
        writeln!(
            out,
            "{} **{place}** {}\n",
            answer::arrow(hunk.difference.rose()),
            sentence(&hunk.sentence(comparison))
        )?;
        if !hunk.excerpt.is_empty() {
            writeln!(out, "{}\n", hunk.as_diff(comparison))?;
        }
    }
    if let more @ 1.. = standing.len() - page.first(&standing).len() {
        writeln!(out, "… and {}.\n", format::count(more, "more edit"))?;
    }
    report.rest(comparison).iter().try_for_each(|rest| writeln!(out, "{}\n", sentence(rest)))?;
    report.warnings.iter().try_for_each(|warning| writeln!(out, "> ⚠️ {}\n", escaped(&warning.message)))
}
