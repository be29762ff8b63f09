//! Verdicts in words. The text is plain, and may hold names from a profile.

use flameline_symbols::names;

use super::{ConfidenceInterval, Verdict};
use crate::{Basis, Comparison, Metric, Normalize, RowId};

/// How many functions a headline names in each direction.
const NAMED: usize = 2;
/// Without a verdict, a smaller change of its own, in percentage points, explains nothing.
const LEAST_UNJUDGED_POINTS: f64 = 1.0;
/// A demangled template can run to pages.
const LONGEST_NAME: usize = 60;

impl Comparison {
    /// One sentence on how the total moved and which functions explain it. Empty without a baseline.
    pub fn headline(&self) -> String {
        match (self.baseline(), self.totals.baseline > 0.0, self.totals.current > 0.0) {
            (None, ..) => String::new(),
            (_, false, false) => "Neither side has samples.".into(),
            (_, false, true) => "The baseline has no samples.".into(),
            (_, true, false) => "The current side has no samples.".into(),
            (_, true, true) => format!("{}; {}.", self.total_clause(), self.functions_clause()),
        }
    }

    /// A row's verdict, its interval, the runs and samples behind it, and what they cannot show.
    pub fn explain(&self, row: RowId, basis: Basis) -> String {
        if self.baseline().is_none() {
            return String::new();
        }
        let (judgement, evidence) = (self.judgement(row, basis), self.evidence());
        let share_moved = judgement.share_interval.is_some_and(|share| share.low > 0.0 || share.high < 0.0);
        let own_moved = judgement.own_interval.is_some_and(|own| own.low > 0.0 || own.high < 0.0);
        let mut sentences = vec![String::from(match judgement.verdict {
            Verdict::Increased => "Increased beyond noise.",
            Verdict::Decreased => "Decreased beyond noise.",
            Verdict::Noise if share_moved && !own_moved => {
                "Noise: its share moved because other functions changed."
            }
            Verdict::Noise if own_moved => {
                "Noise: too small, or too likely by chance among this many functions."
            }
            Verdict::Noise => "Noise: chance explains a change of this size.",
            Verdict::Unknown if self.row(row).moved => "No verdict: it moved, and only `follow` pairs it.",
            Verdict::Unknown if own_moved => "No verdict: a machine of another speed would look the same.",
            Verdict::Unknown => "No verdict.",
        })];
        if let (Some(share), Some(own)) = (judgement.share_interval, judgement.own_interval) {
            sentences.push(format!("95% interval of the {basis} share delta: {share} pp;"));
            sentences.push(format!("without the changes of other functions: {own} pp."));
        }
        sentences.push(format!("From {}.", evidence.summary()));
        sentences.extend(evidence.caveat().map(String::from));
        sentences.join(" ")
    }

    fn total_clause(&self) -> String {
        let percent = self.totals.delta_percent().unwrap_or(0.0);
        let subject = match self.options.normalize {
            Some(Normalize::Total) => return "The totals are scaled to be equal".into(),
            Some(Normalize::Duration) => "For equal durations, the total",
            None => "The total",
        };
        if percent.abs() < 0.05 {
            return format!("{subject} is unchanged");
        }
        let doubt = match self.total_judgement().verdict {
            Verdict::Increased | Verdict::Decreased => "",
            Verdict::Noise => ", which is within noise",
            Verdict::Unknown => ", which may be noise",
        };
        format!("{subject} {} {:.1}%{doubt}", if percent > 0.0 { "rose" } else { "fell" }, percent.abs())
    }

    fn functions_clause(&self) -> String {
        let mut changed: Vec<(f64, RowId)> =
            self.row_ids().filter_map(|row| Some((self.explaining_change(row)?, row))).collect();
        changed.sort_unstable_by(|(a, a_row), (b, b_row)| {
            b.abs().total_cmp(&a.abs()).then_with(|| self.compare_identities(*a_row, *b_row))
        });
        let (grew, shrank): (Vec<_>, Vec<_>) = changed.into_iter().partition(|&(change, _)| change > 0.0);
        let mut groups = [(grew, "grew"), (shrank, "shrank")];
        if self.totals.delta() < 0.0 {
            groups.reverse();
        }
        let groups = groups.iter().filter(|(rows, _)| !rows.is_empty());
        let clauses: Vec<_> = groups.map(|(rows, verb)| format!("{} {verb}", self.list(rows))).collect();
        match (clauses.is_empty(), self.evidence().can_judge()) {
            (false, true) => clauses.join(", while "),
            (false, false) => format!("{} (noise cannot be judged)", clauses.join(", while ")),
            (true, _) if self.rows().iter().any(|row| row.moved) => {
                "functions moved, and only `follow` can compare them".into()
            }
            (true, true) => "no function stands out from noise".into(),
            (true, false) => "no function stands out".into(),
        }
    }

    /// The row's own change in self weight, if the headline may name it.
    fn explaining_change(&self, row: RowId) -> Option<f64> {
        let basis = Basis::SelfWeight;
        let change = || self.corrected(row, self.row(row).self_weight).delta();
        match self.verdict(row, basis) {
            Verdict::Increased | Verdict::Decreased => Some(change()),
            Verdict::Unknown if !self.evidence().can_judge() && !self.row(row).moved => {
                let shown = self.row(row).self_weight.share_delta(self.totals)?;
                let agrees = !self.is_quiet(row, basis, Metric::Share) && shown * change() > 0.0;
                (agrees && change().abs() >= LEAST_UNJUDGED_POINTS).then(change)
            }
            Verdict::Unknown | Verdict::Noise => None,
        }
    }

    /// Such as "parse (+12.4 pp), lex (+3.0 pp) and 2 more".
    fn list(&self, rows: &[(f64, RowId)]) -> String {
        let mut items: Vec<String> =
            rows.iter().take(NAMED).map(|&(change, row)| self.item(row, change)).collect();
        if rows.len() > NAMED {
            items.push(format!("{} more", rows.len() - NAMED));
        }
        let last = items.pop().unwrap_or_default();
        if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
    }

    /// With the share delta that tables show, unless that points the other way than the function went.
    fn item(&self, row: RowId, change: f64) -> String {
        let identity = self.identity(row);
        let mut name = names::tidy(identity.name).into_owned();
        if let Some((cut, _)) = name.char_indices().nth(LONGEST_NAME) {
            name.replace_range(cut.., "…");
        }
        if let ("", Some(file), Some(line)) = (identity.name, identity.file, identity.line) {
            name = format!("{name} at {}:{line}", file.rsplit(['/', '\\']).next().unwrap_or(file));
        }
        match self.row(row).self_weight.share_delta(self.totals) {
            Some(points) if points * change.signum() >= 0.05 => format!("{name} ({points:+.1} pp)"),
            _ => name,
        }
    }
}

impl std::fmt::Display for ConfidenceInterval {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:+.1} to {:+.1}", self.low, self.high)
    }
}
