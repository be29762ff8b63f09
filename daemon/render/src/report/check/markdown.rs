//! The gate's report as a pull-request comment.

use std::io::{self, Write};

use flameline_analysis::{Cause, Comparison, Decision, Gate, Side};
use flameline_model::Dimension;

use super::wording;
use crate::report::Ranking;
use crate::report::text::Page;
use crate::{answer, format};

/// A recorded path is as long as the CI machine made it.
const LONGEST_LOCATION: usize = 48;

/// Functions over the limit come first, and then the other changes that are beyond noise.
pub fn markdown(out: &mut dyn Write, ranking: Ranking<'_>, gate: &Gate, page: Page<'_>) -> io::Result<()> {
    let comparison = ranking.comparison;
    let mark = match gate.decision() {
        Decision::Passed => "✅",
        Decision::Failed => "❌",
        Decision::Undecided { .. } => "❓",
    };
    writeln!(out, "### {mark} Flameline check\n")?;
    writeln!(out, "**{}:** {}\n", wording::outcome(gate), sentence(&wording::reason(comparison, gate)))?;
    writeln!(out, "{}\n", sentence(&answer::headline(comparison)))?;
    let listed = wording::listed(comparison, gate);
    if !listed.is_empty() {
        table(out, comparison, &listed, page)?;
    }
    writeln!(out, "{}\n", totals(comparison))?;
    answer::filter(comparison).iter().try_for_each(|filter| writeln!(out, "{}\n", sentence(filter)))?;
    for warning in &comparison.warnings {
        writeln!(out, "> ⚠️ {}\n", escaped(&warning.message))?;
    }
    writeln!(out, "_{}_", wording::notes(comparison))
}

/// Such as "Total: 3.79 s → 4.28 s. Ran for: 10 s → 30 s."
fn totals(comparison: &Comparison) -> String {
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

/// One of our sentences. Its names are escaped like any other text, so they lose their backticks.
fn sentence(text: &str) -> String {
    escaped(&text.replace('`', ""))
}

/// Text that GitHub shows as it is: no markup, table cell, formula, link, mention or emoji comes of it.
fn escaped(text: &str) -> String {
    const BREAK: &str = "&#8203;";
    let letters: Vec<char> = format::printable(text).chars().collect();
    let is_word =
        |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|letter| letter.is_alphanumeric());
    let mut escaped = String::with_capacity(text.len());
    for (at, &letter) in letters.iter().enumerate() {
        let (before, after) = (&letters[..at], &letters[at + 1..]);
        match letter {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Within a word an underscore is no markup, and left alone it keeps the name searchable.
            '_' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => escaped.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', letter]),
            // These are found after escapes are undone, so only an invisible space stops them.
            '@' => escaped.extend(["@", BREAK]),
            '#' => escaped.extend(["#", BREAK]),
            ':' if after.starts_with(&['/']) || opens_emoji(after) => escaped.extend([":", BREAK]),
            '.' if before.ends_with(&['w'; 3]) => escaped.extend([BREAK, "."]),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// Whether the text after a colon would make one, as `:thread:` does in `std::thread::spawn`.
fn opens_emoji(after: &[char]) -> bool {
    let in_code = |letter: &&char| matches!(letter, 'a'..='z' | '0'..='9' | '_' | '+' | '-');
    let length = after.iter().take_while(in_code).count();
    length > 0 && after.get(length) == Some(&':')
}

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn names_stay_text() {
        assert_eq!(escaped("parse_line"), "parse_line");
        assert_eq!(escaped("__init__ <T as A|B>"), r"\_\_init\_\_ &lt;T as A\|B&gt;");
        assert_eq!(escaped("![x](http://a) `b`\n"), r"!\[x\](http:&#8203;//a) \`b\`\\n");
        assert_eq!(escaped("@team #12 www.a.b"), "@&#8203;team #&#8203;12 www&#8203;.a.b");
        assert_eq!(escaped("std::thread::spawn a.rs:12"), "std::&#8203;thread::spawn a.rs:12");
    }
}
