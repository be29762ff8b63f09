//! Everything behind a hint, as Markdown.

use flameline_analysis::{Basis, Hunk, Matching, Weights, Which};
use flameline_blame::Answer;
use flameline_blame::hints::{Hint, Site, Standing};
use flameline_model::Identity;
use flameline_symbols::names;

use crate::report::blame::{self, as_diff};
use crate::{format, proof, words};

/// A longer name is cut, in characters.
const LONGEST_NAME: usize = 300;
const MOST_CASES: usize = 5;
/// VS Code draws a hover's table with no room between its cells.
const GAP: &str = "&emsp;";

/// Nothing from a profile or a source file becomes markup or a link.
pub fn of(answer: &Answer, hint: &Hint) -> String {
    let (site, name, recorded) = (&*hint.site, answer.name(hint.row()), answer.identity(hint.row()).name);
    let paragraphs = [
        Some(match hint.line {
            None => {
                format!("{}: {}", code(&name), change(answer, site).unwrap_or_else(|| weight(answer, site)))
            }
            Some(_) => line(answer, hint, &name),
        }),
        hint.stale.then(|| "**Stale:** this function was edited after it was profiled.".into()),
        edit(answer, site),
        Some(table(answer, site)),
        scaling(site),
        standing(site),
        site.has_delta().then(|| escape(&words::grounds(answer, site.row(), hint.basis))),
        pairing(answer, site),
        (name != recorded && !recorded.is_empty()).then(|| format!("Recorded as {}.", code(recorded))),
        caveat(site).map(String::from),
    ];
    paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// For a hunk's own line.
pub fn of_hunk(answer: &Answer, hunk: &Hunk) -> String {
    let diff = as_diff(answer, hunk).map(|diff| format!("\n\n{diff}")).unwrap_or_default();
    with_names(&blame::sentence(answer, hunk)) + &diff
}

/// For the definition of the cases at these indices, which all changed.
pub fn of_cases(answer: &Answer, cases: &[usize]) -> String {
    let of = |&at: &usize| {
        let (case, change) = (&answer.cases()[at].case, answer.cases()[at].change()?);
        let (label, interval) = (crate::cases::label(&change), words::interval(change.cost));
        Some(format!("{}: {}", code(&case.name), escape(&format!("{label} ({interval})"))))
    };
    let more = (cases.len() > MOST_CASES).then(|| format!("And {} more.", cases.len() - MOST_CASES));
    let hunk = cases.iter().find_map(|&at| answer.hunk_of_case(at)).map(|hunk| comes_from(answer, hunk));
    Vec::from_iter(cases.iter().take(MOST_CASES).filter_map(of).chain(more).chain(hunk)).join("\n\n")
}

fn change(answer: &Answer, site: &Site) -> Option<String> {
    (site.has_delta() || site.change.own().is_some())
        .then(|| with_names(&words::of_change(answer, site.row(), site.change)))
}

/// Names are the only part of the sentence that stands in backticks.
fn with_names(sentence: &str) -> String {
    let part =
        |(at, part): (usize, &str)| if at % 2 == 1 { code(part) } else { escape(&format::printable(part)) };
    sentence.split('`').enumerate().map(part).collect()
}

/// The hunk that is to blame for a function's own change.
fn edit(answer: &Answer, site: &Site) -> Option<String> {
    site.change.own()?;
    let hunk = site.rows.iter().chain(&site.stands_for).find_map(|&row| answer.hunk_behind(row))?;
    Some(comes_from(answer, hunk))
}

fn comes_from(answer: &Answer, hunk: &Hunk) -> String {
    let place = code(&format!("{}:{}", hunk.path(), hunk.main_line()));
    let diff = as_diff(answer, hunk).map(|diff| format!("\n\n{diff}")).unwrap_or_default();
    let likely = if answer.is_certain(hunk) { "" } else { "likely " };
    let proof = hunk.proven().map(|it| format!(" {}", escape(&proof::sentence(answer, it))));
    format!("It {likely}comes from the edit at {place}.{}{diff}", proof.unwrap_or_default())
}

fn weight(answer: &Answer, site: &Site) -> String {
    let [all, own] = [site.inclusive.current, site.own.current].map(|weight| amount(answer, weight));
    format!("It takes {all} with all that it calls. Its own work, with its libraries, is {own}.")
}

fn line(answer: &Answer, line: &Hint, function: &str) -> String {
    let dimension = answer.dimension();
    let (baseline, current) = line.weights();
    let before =
        baseline.map(|weight| format!(", against {} in the baseline", format::weight(weight, dimension)));
    format!(
        "This line of {} takes {}{}.",
        code(function),
        amount(answer, current),
        before.unwrap_or_default()
    )
}

/// `775 ms (31.0%)`
fn amount(answer: &Answer, weight: f64) -> String {
    let share = format::share_of(weight, answer.totals.current);
    escape(&format!("{} ({share})", format::weight(weight, answer.dimension())))
}

fn table(answer: &Answer, site: &Site) -> String {
    let (totals, dimension) = (answer.totals, answer.dimension());
    let side = |weights: Weights, side: Which| {
        let share = format::share_of(weights.of(side), totals.of(side));
        format!("{} · {share}", format::weight(weights.of(side), dimension))
    };
    let row = |(name, basis): (&str, Basis)| {
        let weights = site.weights(basis);
        let current = side(weights, Which::Current);
        if !site.has_delta() {
            return format!("\n| {name} | {GAP}{current} |");
        }
        let points = weights.share_delta(totals).map_or(format::UNAVAILABLE.into(), format::points);
        let delta = format::delta(weights.delta(), dimension);
        format!(
            "\n| {name} | {GAP}{} | {GAP}{current} | {GAP}{delta} · {points} |",
            side(weights, Which::Baseline)
        )
    };
    let head = if site.has_delta() {
        "| | baseline | current | delta |\n|:--|--:|--:|--:|"
    } else {
        "| | current |\n|:--|--:|"
    };
    head.to_owned() + &[("self", Basis::SelfWeight), ("inclusive", Basis::Inclusive)].map(row).concat()
}

/// Without this, the hint and the table would seem to disagree.
fn scaling(site: &Site) -> Option<String> {
    let (same_work, recorded) = (site.change.own()?.weights.delta(), site.own.delta());
    ((same_work - recorded).abs() > 0.1 * recorded.abs()).then(|| {
        "The table is as recorded. The hint is for the same work at the same speed of the machine.".into()
    })
}

fn standing(site: &Site) -> Option<String> {
    let text = match site.standing {
        Standing::Alone | Standing::Compared => return None,
        Standing::Newly => "Newly observed: the baseline has no samples in this function.",
        Standing::NoLonger => "No longer observed: the current side has no samples in this function.",
        Standing::Moved => {
            "Moved: the baseline has this function at another place, and the chosen matching does not pair them."
        }
        Standing::Merged => {
            "Merged locations: the matching cannot tell this function from others of its name, so it has no delta."
        }
    };
    Some(text.into())
}

fn pairing(answer: &Answer, site: &Site) -> Option<String> {
    let matching = answer.matching();
    if matching == Matching::Exact {
        return (site.rows.len() > 1)
            .then(|| format!("The sum of {} of the table.", format::count(site.rows.len(), "row")));
    }
    // That it moved within its file is no news after an edit.
    let Identity { name, file, .. } = answer.paired_with(site.row()).filter(|_| site.has_delta())?;
    let now = answer.identity(site.row());
    let other_file = file_name(file).filter(|&file| Some(file) != file_name(now.file));
    let place = other_file.map(|file| format!(" in {}", code(file))).unwrap_or_default();
    (name != now.name || other_file.is_some())
        .then(|| format!("In the baseline it is {}{place}.", code(&names::tidy(name))))
}

/// Why the hint may not belong here, or has no figures for its lines.
fn caveat(site: &Site) -> Option<&'static str> {
    match site.is_found_by_name() {
        true => Some("The profile has no path for it, so it was found by its name."),
        false => site
            .has_drifted()
            .then_some("The recorded lines may no longer fit this file, so they have no figures."),
    }
}

/// A code span, in which Markdown, HTML and bare URLs are all plain text.
fn code(text: &str) -> String {
    let cut = text.char_indices().nth(LONGEST_NAME).map(|(at, _)| format!("{}…", &text[..at]));
    let text = format::printable(cut.as_deref().unwrap_or(text));
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let space = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// For our own sentences, which may hold a `~` or a bracket.
fn escape(text: &str) -> String {
    let escaped = |letter: char| r"\`*_[]<>~|&".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(escaped).collect()
}

fn file_name(path: Option<&str>) -> Option<&str> {
    path?.rsplit(['/', '\\']).next().filter(|name| !name.is_empty())
}
