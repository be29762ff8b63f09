//! What a command always prints. A version that does not print it has done other work than the sides did.

use std::collections::BTreeSet;

/// The lines that every run of both sides ended with. A time or a date differs somewhere, and so drops out.
#[derive(Default)]
pub(crate) struct SteadyOutput(Option<BTreeSet<String>>);

/// Half of what is kept of a run's output.
const LAST_BYTES: usize = 8 * 1024;

impl SteadyOutput {
    pub fn note(&mut self, output: &str) {
        let lines = lines_of(output);
        let known = self.0.get_or_insert_with(|| lines.iter().map(|line| (*line).to_owned()).collect());
        known.retain(|line| lines.contains(&**line));
    }

    pub fn is_in(&self, output: &str) -> bool {
        let lines = BTreeSet::from_iter(output.lines());
        self.0.iter().flatten().all(|line| lines.contains(&**line))
    }
}

/// Only the end of a long output is kept, and where that begins differs from run to run.
fn lines_of(output: &str) -> BTreeSet<&str> {
    let mut bytes = 0;
    output
        .lines()
        .rev()
        .take_while(|line| {
            bytes += line.len() + 1;
            bytes <= LAST_BYTES
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_differs_between_runs_is_not_asked_for() {
        let mut steady = SteadyOutput::default();
        ["Scores\n40 rows\n1.2 s", "League\n40 rows\n1.9 s"]
            .into_iter()
            .for_each(|output| steady.note(output));
        assert_eq!(
            ["LEAGUE\n40 rows\n1.3 s", "League\n0 rows\n1.2 s"].map(|it| steady.is_in(it)),
            [true, false]
        );
    }
}
