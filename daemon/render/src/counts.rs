//! How counts of calls and of executions are spelled.

use flameline_model::CountPair;

use crate::format;

/// `800 → 4,000`
pub(crate) fn both(counts: CountPair) -> String {
    format!("{}{} → {}", about(counts), number(counts.baseline, counts), number(counts.current, counts))
}

/// "4,000 times instead of 800"
pub(crate) fn instead(counts: CountPair) -> String {
    format!("{} instead of {}", times(counts.current, counts), number(counts.baseline, counts))
}

/// "is called 4,000 times instead of 800"
pub(crate) fn called(calls: CountPair) -> String {
    match (calls.baseline, calls.current) {
        (_, 0) => "is no longer called".to_owned(),
        (0, now) => format!("is now called {}", times(now, calls)),
        _ => format!("is called {}", instead(calls)),
    }
}

fn times(count: u64, counts: CountPair) -> String {
    if count == 1 && !counts.is_approximate() {
        "once".into()
    } else {
        format!("{}{} times", about(counts), number(count, counts))
    }
}

pub(crate) fn about(counts: CountPair) -> &'static str {
    if counts.is_approximate() { "about " } else { "" }
}

/// An approximate count keeps three digits.
fn number(count: u64, counts: CountPair) -> String {
    let step = if counts.is_approximate() { 10u64.pow(count.max(1).ilog10().saturating_sub(2)) } else { 1 };
    format::grouped((count as f64 / step as f64).round() * step as f64, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_that_differs_between_runs_is_shown_as_approximate() {
        let counts = |spread| CountPair { baseline: 812, current: 40_271, spread };
        assert_eq!([0, 30].map(|spread| both(counts(spread))), ["812 → 40,271", "about 812 → 40,300"]);
    }
}
