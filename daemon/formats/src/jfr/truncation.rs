//! Stacks that lack their outermost frames.
//!
//! JFR marks a stack so when it is deeper than the recording's limit, and also when the walk met a frame that it could
//! not read. Only the first can be mended, and only up to JFR's own largest limit.

use flameline_model::Warning;

const LARGEST_LIMIT: usize = 2048;

#[derive(Default)]
pub(super) struct Truncation {
    stacks: usize,
    deepest: usize,
    /// The depth of each that is cut.
    cut: Vec<usize>,
}

impl Truncation {
    pub fn note(&mut self, depth: usize, is_cut: bool) {
        (self.stacks, self.deepest) = (self.stacks + 1, self.deepest.max(depth));
        self.cut.extend(is_cut.then_some(depth));
    }

    pub fn warning(&self) -> Option<Warning> {
        let is_by_limit = self.deepest < LARGEST_LIMIT && self.cut.contains(&self.deepest);
        let advice =
            if is_by_limit { "; record with `-XX:FlightRecorderOptions:stackdepth=2048`" } else { "" };
        let message =
            format!("{} of {} stacks lack their outermost frames{advice}", self.cut.len(), self.stacks);
        // A few stacks that nothing can mend change no figure.
        (is_by_limit || 100 * self.cut.len() > self.stacks).then(|| Warning::new("truncated-stacks", message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_limit_is_advised_only_where_it_would_help() {
        let said = |cut_depth: usize, cut: usize| {
            let mut truncation = Truncation::default();
            (0..200).for_each(|at| truncation.note(if at < cut { cut_depth } else { 60 }, at < cut));
            truncation.warning().map(|it| it.message.contains("stackdepth"))
        };
        assert_eq!(
            [said(64, 1), said(9, 1), said(9, 3), said(2048, 3)],
            [Some(true), None, Some(false), Some(false)]
        );
    }
}
