//! The priced diff, and what is said of it everywhere.

pub(super) mod markdown;
mod text;

use std::io::{self, Write};
use std::ops::Range;

use flameline_analysis::{Cause, Comparison, Cost, Difference, EditMap, PricedHunks, Prices, RowId, Weights};
use flameline_model::Warning;
use serde::Serialize;
use ts_rs::TS;

pub use markdown::markdown;
pub use text::text;

use crate::{answer, format};

const MOST_SUSPECTS: usize = 5;

/// An array of two holds the baseline's and then the current side's.
#[derive(Clone, Debug)]
pub struct Report {
    /// The dearest first.
    pub hunks: Vec<BlamedHunk>,
    /// The part of the whole that no hunk explains.
    pub elsewhere: Difference,
    unexplained: Vec<Cause>,
    /// What may be behind `elsewhere`: a path and, for a hunk, its line.
    pub suspects: Vec<Suspect>,
    /// The changed files that have no hunks.
    pub unread: Vec<String>,
    /// The root's path within its repository.
    prefix: String,
    pub warnings: Vec<Warning>,
}

/// One hunk, or the span of several that the profile cannot tell apart.
#[derive(Clone, Debug)]
pub struct BlamedHunk {
    /// Indices into the diff's hunks.
    pub parts: Vec<usize>,
    /// From the root, and `None` where there is no such file.
    pub paths: [Option<String>; 2],
    /// From 0.
    pub lines: [Range<u32>; 2],
    pub function: Option<String>,
    /// The functions whose own change it explains.
    pub owners: Vec<RowId>,
    pub difference: Difference,
    /// Empty where the source is not at hand.
    pub excerpt: Vec<ExcerptLine>,
}

#[derive(Clone, Debug)]
pub struct ExcerptLine {
    pub mark: Mark,
    /// From 1. That of a removed line is the baseline's.
    pub line: u32,
    pub text: String,
    /// For the same work, with all that it calls.
    pub weights: Option<Weights>,
    /// Its cost changed.
    pub is_marked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "DiffMark")]
pub enum Mark {
    Same,
    Added,
    Removed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Suspect {
    pub path: String,
    pub line: Option<u32>,
}

impl Report {
    pub fn new(map: &EditMap, prices: Prices, unread: Vec<String>, prefix: String) -> Self {
        let Prices { hunks, elsewhere, unexplained, suspects } = prices;
        let span = |PricedHunks { hunks: parts, function, owners, difference }| {
            let (first, last) = (&map.hunks[parts[0]], &map.hunks[parts[parts.len() - 1]]);
            let lines = [0, 1].map(|side| first.lines[side].start..last.lines[side].end);
            BlamedHunk {
                parts,
                paths: first.paths.clone(),
                lines,
                function,
                owners,
                difference,
                excerpt: Vec::new(),
            }
        };
        let hunk = |&at: &usize| {
            let hunk = &map.hunks[at];
            Suspect {
                path: hunk.paths.iter().flatten().last().cloned().unwrap_or_default(),
                line: Some(header_start(&hunk.lines[1])),
            }
        };
        let files = unread
            .iter()
            .filter(|_| elsewhere.stands_out)
            .map(|path| Suspect { path: path.clone(), line: None });
        let suspects = suspects.iter().map(hunk).chain(files).collect();
        Self {
            hunks: hunks.into_iter().map(span).collect(),
            elsewhere,
            unexplained,
            suspects,
            unread,
            prefix,
            warnings: Vec::new(),
        }
    }

    /// A path from the root as one from the repository's root, which is how a pull request names it.
    pub fn in_repository(&self, path: &str) -> String {
        let below = path.trim_start_matches("../");
        let folders = Vec::from_iter(self.prefix.split_inclusive('/'));
        folders[..folders.len().saturating_sub((path.len() - below.len()) / 3)].concat() + below
    }

    /// The hunks whose cost is beyond noise: those that rose, the dearest first, and then the largest gains.
    pub fn standing(&self) -> impl Iterator<Item = &BlamedHunk> + Clone {
        let standing = self.hunks.iter().filter(|hunk| hunk.difference.stands_out);
        standing
            .clone()
            .filter(|it| it.difference.rose())
            .chain(standing.rev().filter(|it| !it.difference.rose()))
    }

    /// "31% slower (27 to 35%). One of 14 edits explains it."
    pub fn headline(&self, comparison: &Comparison) -> String {
        let Some(changes) = comparison.changes().filter(|it| {
            !it.is_work_unknown() && !comparison.ran_same_program() && comparison.blind_spot().is_none()
        }) else {
            return answer::headline(comparison);
        };
        let is_unprofiled = comparison.measured().is_some_and(|it| it.unprofiled.is_some());
        if is_unprofiled
            || (changes.is_measured && !changes.whole.stands_out && self.standing().next().is_none())
        {
            return answer::headline(comparison);
        }
        let whole = changes.whole;
        let all: usize = self.hunks.iter().map(|hunk| hunk.parts.len()).sum();
        let counts = |hunk: &&BlamedHunk| !whole.stands_out || hunk.difference.rose() == whole.rose();
        let found: usize = self.standing().filter(counts).map(|hunk| hunk.parts.len()).sum();
        let subject = match (found, all) {
            (_, 0) if self.unread.is_empty() => {
                return format!("{}. Both sides have the same source.", answer::whole(comparison, changes));
            }
            (0, _) if changes.is_measured && whole.stands_out => {
                return format!("{}. The profiles point to no edit.", answer::whole(comparison, changes));
            }
            (0, ..=1) => "No edit".to_owned(),
            (0, _) => format!("None of {all} edits"),
            (1, 1) => "The one edit".to_owned(),
            (1, _) => format!("One of {all} edits"),
            _ => format!("{found} of {all} edits"),
        };
        let is_partly =
            found > 0 && self.elsewhere.stands_out && self.elsewhere.cost.percent / whole.cost.percent > 0.25;
        let verb = match (whole.stands_out, found > 1) {
            (true, is_plural) => format!(
                "explain{} {}it",
                if is_plural { "" } else { "s" },
                if is_partly { "part of " } else { "" }
            ),
            (false, _) if found == 0 => "stands out".to_owned(),
            (false, _) => "changed what the code costs".to_owned(),
        };
        format!("{}. {subject} {verb}.{}", answer::whole(comparison, changes), answer::origin(comparison))
    }

    /// What no hunk explains, and its suspects. `None` if that is within noise.
    pub fn rest(&self, comparison: &Comparison) -> Option<String> {
        let causes: Vec<&Cause> =
            self.unexplained.iter().filter(|it| it.difference.rose() == self.elsewhere.rose()).collect();
        let unsampled = comparison.changes().and_then(|it| it.unsampled.as_ref()).map(answer::unsampled);
        let listed = (!causes.is_empty()).then(|| answer::list(comparison, &causes, 2));
        let reason = listed.or(unsampled).map(|reason| format!(": {reason}")).unwrap_or_default();
        let mut names: Vec<_> = self
            .suspects
            .iter()
            .take(MOST_SUSPECTS)
            .map(|it| format!("`{}`", format::location(&it.path, it.line.map(u64::from)).replace('`', "'")))
            .collect();
        names.extend(
            (self.suspects.len() > MOST_SUSPECTS)
                .then(|| format!("and {} more", self.suspects.len() - MOST_SUSPECTS)),
        );
        let suspects = match names.len() {
            0 => String::new(),
            1 => format!(" The suspect is {}.", names[0]),
            _ => format!(" The suspects are {}.", names.join(", ")),
        };
        // Without samples of it, the cost may well be in the edited code.
        let is_unseen = comparison.changes().is_some_and(|it| it.is_measured && self.unexplained.is_empty());
        let place = if is_unseen { "is not traced to an edit" } else { "lies outside the edited code" };
        self.elsewhere
            .stands_out
            .then(|| format!("{} {place}{reason}.{suspects}", answer::cost(self.elsewhere.cost)))
    }
}

impl BlamedHunk {
    /// The current side's, unless the file was deleted.
    pub fn path(&self) -> &str {
        self.paths.iter().flatten().last().map_or("", String::as_str)
    }

    /// As `git diff -U0` numbers it: its first new line or, if it has none, the line before it.
    pub fn line(&self) -> u32 {
        header_start(&self.lines[1])
    }

    /// The line to show it by, from 1: that of its changed lines whose cost changed most.
    pub fn main_line(&self) -> u32 {
        let added = self.excerpt.iter().filter(|it| it.mark == Mark::Added && it.is_marked);
        let size = |it: &&ExcerptLine| it.weights.map_or(0.0, |it| it.delta().abs());
        added.max_by(|a, b| size(a).total_cmp(&size(b))).map_or(self.line().max(1), |it| it.line)
    }

    /// `+30.2% · +212 ms`
    pub fn price(&self, comparison: &Comparison) -> [String; 2] {
        [
            answer::cost(self.difference.cost),
            format::delta(self.difference.weights.delta(), comparison.dimension()),
        ]
    }

    /// "This edit costs 30.2% of the baseline's total (+27.0 to +33.4%): +212 ms in `countStops`."
    pub fn sentence(&self, comparison: &Comparison) -> String {
        let Difference { cost, .. } = self.difference;
        let (subject, verb) = match (self.parts.len(), self.difference.rose()) {
            (1, rose) => ("This edit".to_owned(), if rose { "costs" } else { "saves" }),
            (count, rose) => (format!("These {count} edits together"), if rose { "cost" } else { "save" }),
        };
        let interval = cost
            .interval
            .filter(|_| !comparison.evidence().is_exact)
            .map(|_| format!(" ({})", answer::interval(cost)));
        let function = self.function.as_ref().map(|name| format!(" in `{}`", name.replace('`', "'")));
        let [_, delta] = self.price(comparison);
        let size = format::share(cost.percent.abs());
        format!(
            "{subject} {verb} {size} of the baseline's total{}: {delta}{}.",
            interval.unwrap_or_default(),
            function.unwrap_or_default()
        )
    }

    /// The excerpt as the lines of a diff, with the figures of those whose cost changed or, failing any, of all.
    pub fn as_diff(&self, comparison: &Comparison) -> String {
        let has_marked = self.excerpt.iter().any(|it| it.is_marked);
        let line = |(it, text): (&ExcerptLine, String)| {
            let figures = it
                .weights
                .filter(|_| it.is_marked || !has_marked)
                .map(|it| format!("    ◂ {}", format::change(it, comparison.dimension())));
            format!("{} {}{}", it.mark.sign(), format::shorten(&text, 120), figures.unwrap_or_default())
        };
        format::code_block("diff", &self.unindented().map(line).collect::<Vec<_>>())
    }

    /// Each line of the excerpt, with its text less the indentation that they all have.
    pub fn unindented(&self) -> impl Iterator<Item = (&ExcerptLine, String)> {
        let texts = self.excerpt.iter().map(|it| it.text.replace('\t', "    "));
        let shared =
            texts.clone().map(|text| text.len() - text.trim_start_matches(' ').len()).min().unwrap_or(0);
        self.excerpt.iter().zip(texts.map(move |text| text[shared..].trim_end().to_owned()))
    }
}

impl Mark {
    fn sign(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Added => '+',
            Self::Removed => '-',
        }
    }
}

/// Lines count from 1 in a hunk's header, and an empty range is given by the line before it.
fn header_start(lines: &Range<u32>) -> u32 {
    lines.start + u32::from(!lines.is_empty())
}

pub fn json(out: &mut dyn Write, comparison: &Comparison, report: &Report) -> io::Result<()> {
    super::json::write(out, &data(comparison, report))
}

/// What `blame --json` prints.
pub fn data<'a>(comparison: &'a Comparison, report: &'a Report) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Data<'a> {
        cost: Option<Cost>,
        measured: Option<super::json::Timed>,
        headline: String,
        hunks: Vec<Hunk<'a>>,
        elsewhere: Cost,
        suspects: &'a [Suspect],
        warnings: Vec<&'a Warning>,
    }
    #[derive(Serialize)]
    struct Hunk<'a> {
        path: &'a str,
        line: u32,
        lines: usize,
        baseline_path: Option<&'a str>,
        baseline_line: u32,
        baseline_lines: usize,
        function: Option<&'a str>,
        cost: Cost,
    }
    let hunk = |it: &'a BlamedHunk| Hunk {
        path: it.path(),
        line: it.line(),
        lines: it.lines[1].len(),
        baseline_path: it.paths[0].as_deref(),
        baseline_line: header_start(&it.lines[0]),
        baseline_lines: it.lines[0].len(),
        function: it.function.as_deref(),
        cost: it.difference.cost,
    };
    Data {
        cost: comparison.changes().map(|changes| changes.whole.cost),
        measured: super::json::measured(comparison),
        headline: report.headline(comparison),
        hunks: report.hunks.iter().map(hunk).collect(),
        elsewhere: report.elsewhere.cost,
        suspects: &report.suspects,
        warnings: comparison.warnings.iter().chain(&report.warnings).collect(),
    }
}
