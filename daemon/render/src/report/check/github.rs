//! The gate's report as GitHub's workflow commands, which annotate a pull request's lines.

use std::io::{self, Write};
use std::path::Path;

use flameline_analysis::{Decision, Gate};

use super::wording;
use crate::headline;
use crate::report::Ranking;
use crate::report::blame;
use crate::report::text::Page;
use crate::{format, words};

/// The guilty hunks are annotated or, where they are not known, the functions over the limit.
pub fn github(out: &mut dyn Write, ranking: Ranking<'_>, gate: &Gate, page: Page<'_>) -> io::Result<()> {
    let answer = ranking.answer;
    let level = match gate.decision() {
        Decision::Passed => "notice",
        Decision::Failed => "error",
        Decision::Undecided { .. } => "warning",
    };
    let in_repository = |path: &str| {
        answer
            .blame
            .as_ref()
            .ok()
            .filter(|_| Path::new(path).is_relative())
            .map_or(path.to_owned(), |it| it.in_repository(path))
    };
    let guilty: Vec<_> = answer.hunks().filter(|it| it.difference.rose()).collect();
    for hunk in page.first(&guilty) {
        let (first, count) = (hunk.line().max(1), hunk.lines[1].len().max(1) as u32);
        let file = in_repository(hunk.path());
        let place =
            [("file", file), ("line", first.to_string()), ("endLine", (first + count - 1).to_string())];
        let is_certain = answer.is_certain(hunk);
        let (likely, cost) =
            (if is_certain { "" } else { "likely " }, format::share(hunk.difference.cost.percent));
        // An error accuses the line, which a guess must not do.
        let (title, level) = (
            format!("This edit {likely}costs {cost}"),
            if !is_certain && level == "error" { "warning" } else { level },
        );
        command(out, level, &place, &title, &blame::sentence(answer, hunk))?;
    }
    for excess in page.first(&gate.functions).iter().filter(|it| guilty.is_empty() && it.finding.fails()) {
        let Some(row) = excess.culprit.function else { continue };
        let identity = answer.identity(row);
        let Some(file) = identity.file.map(page.local_path).filter(|file| !file.is_empty()) else { continue };
        let place = [("file", in_repository(&file)), ("line", identity.line.unwrap_or(1).max(1).to_string())];
        let title = format!(
            "{} costs {}",
            words::subject(answer, excess.culprit.function),
            format::share(excess.culprit.difference.cost.percent)
        );
        command(
            out,
            level,
            &place,
            &title,
            &words::of_change(answer, row, flameline_analysis::Change::Own(excess.culprit.difference)),
        )?;
    }
    let summary = format!(
        "{}: {} {} {}",
        wording::outcome(gate),
        wording::reason(answer, gate),
        headline::of(answer),
        words::sides(answer)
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
