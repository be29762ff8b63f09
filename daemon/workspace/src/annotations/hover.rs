//! Everything behind a hint, as Markdown.

use flameline_analysis::{Basis, Matching, Side, Weights, Which};
use flameline_model::Identity;
use flameline_render::{answer, format};
use flameline_source::Step;
use flameline_symbols::names;

use super::site::{Site, Standing};
use super::{Annotation, Annotations};

/// A longer name is cut, in characters.
const LONGEST_NAME: usize = 300;
/// VS Code draws a hover's table with no room between its cells.
const GAP: &str = "&emsp;";

impl Annotations {
    /// For an annotation of this value. Nothing from a profile or a source file becomes markup or a link.
    pub fn hover(&self, annotation: &Annotation) -> String {
        let Some(site) = self.sites.get(annotation.site.index()) else { return String::new() };
        let tidied = names::tidy(&annotation.name);
        let is_tidied = tidied != annotation.name && !annotation.name.is_empty();
        let paragraphs = [
            Some(code(&tidied)),
            self.change(site),
            Some(self.table(site)),
            annotation.stale.then(|| "**Stale:** this function was edited after it was profiled.".into()),
            self.standing(site),
            site.has_delta()
                .then(|| escape(&answer::grounds(&self.comparison, site.row(), self.options.basis))),
            self.pairing(site),
            is_tidied.then(|| format!("Recorded as {}.", code(&annotation.name))),
            Some(self.origin(site)),
        ];
        paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    fn table(&self, site: &Site) -> String {
        let (totals, dimension) = (self.comparison.totals, self.comparison.dimension());
        let side = |weights: Weights, side: Which| {
            let share = format::share_of(weights.of(side), totals.of(side));
            format!("{} · {share}", format::precise_weight(weights.of(side), dimension))
        };
        let row = |(name, basis): (&str, Basis)| {
            let weights = site.weights(basis);
            let current = side(weights, Which::Current);
            if !site.has_delta() {
                return format!("\n| {name} | {GAP}{current} |");
            }
            let points = weights.share_delta(totals).map_or(format::UNAVAILABLE.into(), format::points);
            let delta = format::precise_delta(weights.delta(), dimension);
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

    fn standing(&self, site: &Site) -> Option<String> {
        let text = match site.standing {
            Standing::Alone | Standing::Compared => return None,
            Standing::Newly => "Newly observed: the baseline has no samples in this function.",
            Standing::NoLonger => "No longer observed: the current side has no samples in this function.",
            Standing::Moved => {
                "Moved: the baseline has this function at another place. Match with `follow` to see its delta."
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
        let Identity { name, file, line, .. } =
            self.comparison.paired_with(site.row()).filter(|_| site.has_delta())?;
        let line = line.map_or(String::new(), |line| format!(":{line}"));
        let place = file
            .filter(|file| !file.is_empty())
            .map_or(String::new(), |file| format!(" at {}", code(&format!("{file}{line}"))));
        let name = if name.is_empty() { names::ANONYMOUS } else { name };
        Some(format!("Paired by `{matching}` with {}{place}.", code(name)))
    }

    fn origin(&self, site: &Site) -> String {
        let side = |side: &Side| match side.runs().len() {
            1 => code(&side.label),
            runs => format!("{} (the mean of {runs} runs)", code(&side.label)),
        };
        let sides = match self.comparison.baseline() {
            Some(baseline) => {
                format!("Baseline {}, current {}.", side(baseline), side(self.comparison.current()))
            }
            None => format!("Profile {}.", side(self.comparison.current())),
        };
        let step = match site.found.step {
            Step::PathMap => "the path map",
            Step::RecordedPath => "its recorded path",
            Step::Suffix => "the end of its recorded path",
            Step::Name => "its name",
        };
        let map = if site.found.is_source_mapped() { " and a source map" } else { "" };
        let has_drifted = !site.found.lines_agree && !site.found.is_source_mapped();
        let drift = if has_drifted { "; the file's lines have changed since the recording" } else { "" };
        format!("{sides} Found by {step}{map}{drift}.")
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
