//! The priced diff as a pull-request comment.

use std::io::{self, Write};

use flameline_blame::Answer;

use crate::headline;
use crate::report::cases;
use crate::report::markdown::{escaped, sentence};
use crate::report::text::Page;
use crate::{format, reasons, words};

pub fn markdown(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    writeln!(out, "**{}**\n", sentence(&headline::of(answer)))?;
    hunks(out, answer, page)?;
    cases::markdown(out, answer, page)?;
    let caveat = words::caveat(answer).map(|caveat| format!(" {}", sentence(caveat))).unwrap_or_default();
    writeln!(out, "_{} From {}.{caveat}_", escaped(&words::sides(answer)), words::evidence(answer))
}

/// The hunks whose cost is beyond noise, and what they leave unexplained.
pub(in crate::report) fn hunks(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    let Ok(blame) = &answer.blame else { return Ok(()) };
    let standing = super::shown(answer);
    for hunk in page.first(&standing) {
        let place = escaped(&format!("{}:{}", blame.in_repository(hunk.path()), hunk.main_line()));
        writeln!(
            out,
            "{} **{place}** {}\n",
            words::arrow(super::change(hunk).rose()),
            sentence(&super::sentence(answer, hunk))
        )?;
        super::as_diff(answer, hunk).iter().try_for_each(|diff| writeln!(out, "{diff}\n"))?;
    }
    if let more @ 1.. = standing.len() - page.first(&standing).len() {
        writeln!(out, "… and {}.\n", format::count(more, "more edit"))?;
    }
    super::rest(answer).iter().try_for_each(|rest| writeln!(out, "{}\n", sentence(rest)))?;
    reasons::reach(answer).iter().try_for_each(|reach| writeln!(out, "{}\n", sentence(reach)))?;
    blame.warnings.iter().try_for_each(|warning| writeln!(out, "> ⚠️ {}\n", escaped(&warning.message)))
}
