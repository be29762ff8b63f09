//! Everything behind a hint, as Markdown.

use flameline_analysis::{Basis, Matching, RowId, Weights, Which};
use flameline_model::Identity;
use flameline_render::{answer, format};
use flameline_source::Step;
use flameline_symbols::names;

use super::site::{Site, Standing};
use super::{Annotation, Annotations, Kind};

/// A longer name is cut, in characters.
const LONGEST_NAME: usize = 300;
/// VS Code draws a hover's table with no room between its cells.
const GAP: &str = "&emsp;";

impl Annotations {
    /// For an annotation of this value. Nothing from a profile or a source file becomes markup or a link.
    pub fn hover(&self, annotation: &Annotation) -> String {
        let parsed = self.with_file(&annotation.path);
        let Some(site) = parsed.sites.get(annotation.site.index()) else { return String::new() };
        let tidied = names::tidy(&annotation.name);
        let is_tidied = tidied != annotation.name && !annotation.name.is_empty();
        let paragraphs = [
            Some(match annotation.kind {
                Kind::Function => {
                    format!("{}: {}", code(&tidied), self.change(site).unwrap_or_else(|| self.weight(site)))
                }
                Kind::Line => self.line(annotation, &tidied),
            }),
            annotation.stale.then(|| "**Stale:** this function was edited after it was profiled.".into()),
            self.edit(site),
            Some(self.table(site)),
            self.scaling(site),
            self.standing(site),
            site.has_delta()
                .then(|| escape(&answer::grounds(&self.comparison, site.row(), self.options.basis))),
            self.pairing(site),
            is_tidied.then(|| format!("Recorded as {}.", code(&annotation.name))),
            doubt(site),
        ];
        paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    /// The hunk that is to blame for a function's own change.
    fn edit(&self, site: &Site) -> Option<String> {
        let (own, changes) = (site.change.own()?, self.comparison.changes()?);
        let is_shown = |row: &RowId| site.rows.contains(row) || site.stands_for == Some(*row);
        let owner =
            changes.causes.iter().find(|cause| cause.function.as_ref().is_some_and(is_shown))?.owner?;
        let mut hunks = self.blame.as_ref()?.report.standing();
        let hunk = hunks.find(|hunk| hunk.difference.rose() == own.rose() && hunk.owners.contains(&owner))?;
        let place = code(&format!("{}:{}", hunk.path(), hunk.main_line()));
        let diff = if hunk.excerpt.is_empty() {
            String::new()
        } else {
            format!("\n\n{}", hunk.as_diff(&self.comparison))
        };
        Some(format!("It comes from the edit at {place}.{diff}"))
    }

    fn weight(&self, site: &Site) -> String {
        let [all, own] = [site.inclusive.current, site.own.current].map(|weight| self.amount(weight));
        format!("It takes {all} with all that it calls. Its own work, with its libraries, is {own}.")
    }

    fn line(&self, line: &Annotation, function: &str) -> String {
        let dimension = self.comparison.dimension();
        let before = line
            .baseline
            .map(|weight| format!(", against {} in the baseline", format::weight(weight, dimension)));
        format!(
            "This line of {} takes {}{}.",
            code(function),
            self.amount(line.current),
            before.unwrap_or_default()
        )
    }

    /// `775 ms (31.0%)`
    fn amount(&self, weight: f64) -> String {
        let share = format::share_of(weight, self.comparison.totals.current);
        escape(&format!("{} ({share})", format::weight(weight, self.comparison.dimension())))
    }

    fn table(&self, site: &Site) -> String {
        let (totals, dimension) = (self.comparison.totals, self.comparison.dimension());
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
    fn scaling(&self, site: &Site) -> Option<String> {
        let (same_work, recorded) = (site.change.own()?.weights.delta(), site.own.delta());
        ((same_work - recorded).abs() > 0.1 * recorded.abs()).then(|| {
            "The table is as recorded. The hint is for the same work at the same speed of the machine.".into()
        })
    }

    fn standing(&self, site: &Site) -> Option<String> {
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

    /// Names are the only part of the sentence that stands in backticks.
    fn change(&self, site: &Site) -> Option<String> {
        let sentence = answer::of_change(&self.comparison, site.change);
        let part = |(at, part): (usize, &str)| {
            if at % 2 == 1 { code(part) } else { escape(&format::printable(part)) }
        };
        (site.has_delta() || site.change.own().is_some())
            .then(|| sentence.split('`').enumerate().map(part).collect())
    }

    fn pairing(&self, site: &Site) -> Option<String> {
        let matching = self.comparison.matching();
        if matching == Matching::Exact {
            return (site.rows.len() > 1)
                .then(|| format!("The sum of {} of the table.", format::count(site.rows.len(), "row")));
        }
        // That it moved within its file is no news after an edit.
        let Identity { name, file, .. } =
            self.comparison.paired_with(site.row()).filter(|_| site.has_delta())?;
        let now = self.comparison.identity(site.row());
        let other_file = file_name(file).filter(|&file| Some(file) != file_name(now.file));
        let place = other_file.map(|file| format!(" in {}", code(file))).unwrap_or_default();
        (name != now.name || other_file.is_some())
            .then(|| format!("In the baseline it is {}{place}.", code(&names::tidy(name))))
    }
}

fn file_name(path: Option<&str>) -> Option<&str> {
    path?.rsplit(['/', '\\']).next().filter(|name| !name.is_empty())
}

/// Why the hint may not belong here, or has no figures for its lines.
fn doubt(site: &Site) -> Option<String> {
    let has_drifted =
        !site.found.lines_agree && !site.found.is_source_mapped() && site.standing != Standing::NoLonger;
    let text = match site.found.step {
        Step::Name => "The profile has no path for it, so it was found by its name.",
        _ if has_drifted => "The recorded lines may no longer fit this file, so they have no figures.",
        _ => return None,
    };
    Some(text.into())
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
