//! The gate's report as GitHub's workflow commands, which annotate a pull request's lines.

use std::io::{self, Write};
use std::path::Path;

use flameline_analysis::{Decision, Gate};

use super::wording;
use crate::report::Ranking;
use crate::report::blame::Report;
use crate::report::text::Page;
use crate::{answer, format};

/// The guilty hunks are annotated or, where they are not known, the functions over the limit.
pub fn github(
    out: &mut dyn Write,
    ranking: Ranking<'_>,
    gate: &Gate,
    hunks: Option<&Report>,
    page: Page<'_>,
) -> io::Result<()> {
    let comparison = ranking.comparison;
    let level = match gate.decision() {
        Decision::Passed => "notice",
        Decision::Failed => "error",
        Decision::Undecided { .. } => "warning",
    };
    let in_repository = |path: &str| {
        hunks.filter(|_| Path::new(path).is_relative()).map_or(path.to_owned(), |it| it.in_repository(path))
    };
    let guilty: Vec<_> =
        hunks.iter().flat_map(|report| report.standing()).filter(|it| it.difference.rose()).collect();
    for hunk in page.first(&guilty) {
        let (first, count) = (hunk.line().max(1), hunk.lines[1].len().max(1) as u32);
        let file = in_repository(hunk.path());
        let place =
            [("file", file), ("line", first.to_string()), ("endLine", (first + count - 1).to_string())];
        let title = format!("This edit costs {}", format::share(hunk.difference.cost.percent));
        command(out, level, &place, &title, &hunk.sentence(comparison))?;
    }
    for excess in page.first(&gate.functions).iter().filter(|it| guilty.is_empty() && it.finding.fails()) {
        let Some(identity) = excess.cause.function.map(|row| comparison.identity(row)) else { continue };
        let Some(file) = identity.file.map(page.local_path).filter(|file| !file.is_empty()) else { continue };
        let place = [("file", in_repository(&file)), ("line", identity.line.unwrap_or(1).max(1).to_string())];
        let title = format!(
            "{} costs {}",
            answer::subject(comparison, excess.cause.function),
            format::share(excess.cause.difference.cost.percent)
        );
        command(
            out,
            level,
            &place,
            &title,
            &answer::of_change(comparison, flameline_analysis::Change::Own(excess.cause.difference)),
        )?;
    }
    let summary = format!(
        "{}: {} {} {}",
        wording::outcome(gate),
        wording::reason(comparison, gate),
        answer::headline(comparison),
        answer::sides(comparison)
    );
    command(out, level, &[], "Flameline", &summary)
}

/// Nothing in a name or a path can end the command, or start another.
fn command(
    out: &mut dyn Write,
    level: &str,
    place: &[(&str, String)],
    title: &str,
    message: &str,
) -> io::Result<()> {
    let data = |text: &str| format::printable(text).replace('%', "%25");
    let property =
        |(key, value): (&str, &str)| format!("{key}={}", data(value).replace(':', "%3A").replace(',', "%2C"));
    let properties: Vec<_> = place
        .iter()
        .map(|(key, value)| (*key, value.as_str()))
        .chain([("title", title)])
        .map(property)
        .collect();
    writeln!(out, "::{level} {}::{}", properties.join(","), data(message))
}
