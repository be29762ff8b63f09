//! What the recorder's experiments showed of each hunk. It goes before anything that the profiles suggest.

use flameline_model::{EditPlace, Findings, Taken};
use rustc_hash::FxHashMap;

use super::EditMap;
use crate::{Comparison, ConfidenceInterval, Cost, Difference, Verdict, Weights};

/// What undoing a hunk, with the rest of its group, took back.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    /// In per cent of the baseline's time or peak memory. It stands out unless the hunk was cleared.
    pub difference: Difference,
    /// Of the rise that was to be explained, where 1 is all of it.
    pub part: f64,
    /// The hunk holds the cost, and was not merely undone along with the one that does.
    pub holds: bool,
    /// From 1. Present if several edits were undone together.
    pub group: Option<usize>,
    /// The other edits of its group: those that cost nothing without each other, and those that must go with them.
    pub partners: usize,
    pub along: usize,
    /// Nothing tells which of the group holds the cost.
    pub is_guess: bool,
    /// Whether the rise was that of some cases, and not of the whole command.
    pub is_of_cases: bool,
    /// The cases that it made slower, as indices into the comparison's.
    pub cases: Vec<usize>,
}

/// A changed file with no hunks, such as a binary one, that holds a cost.
#[derive(Clone, Debug, PartialEq)]
pub struct ProvenFile {
    /// From the repository's root.
    pub path: String,
    pub proof: Proof,
}

/// About the time, or about peak memory.
#[derive(Default)]
pub(super) struct Proven {
    pub by_hunk: FxHashMap<usize, Proof>,
    pub files: Vec<ProvenFile>,
    /// The sum of what the causes took back.
    pub delta: f64,
    /// No other hunk has a part in the rise.
    pub is_complete: bool,
}

impl Proven {
    /// Gives those about the time, and then those about peak memory.
    pub fn new(comparison: &Comparison, map: &EditMap) -> [Self; 2] {
        let Some((measured, proofs)) =
            comparison.as_recorded().and_then(|it| Some((it, it.proofs.as_ref()?)))
        else {
            return Default::default();
        };
        let time = proofs.time.as_ref().map(|findings| {
            let risen = comparison.cases().iter().filter(|it| findings.cases.contains(&it.case.name));
            let of_cases = risen
                .filter_map(|it| Some(it.change()?.weights.delta() * it.case.rounds.unwrap_or(1) as f64));
            let whole = measured.whole().weights;
            let rise = if findings.cases.is_empty() { whole.delta() } else { of_cases.sum() };
            Self::of(findings, (whole.baseline, rise), 0, comparison, map)
        });
        let groups = proofs.time.as_ref().map_or(0, |findings| findings.causes.len());
        let memory =
            proofs.memory.as_ref().zip(measured.peak_memory).map(|(findings, Difference { weights, .. })| {
                Self::of(findings, (weights.baseline, weights.delta()), groups, comparison, map)
            });
        [time, memory].map(Option::unwrap_or_default)
    }

    /// The `rise` is that from the `baseline`'s total. Its groups are numbered after so many `others`.
    fn of(
        findings: &Findings,
        (baseline, rise): (f64, f64),
        others: usize,
        comparison: &Comparison,
        map: &EditMap,
    ) -> Self {
        let cleared = |Taken { part, margin }: Taken| {
            let percent = |part: f64| 100.0 * part * rise / baseline;
            let interval =
                Some(ConfidenceInterval { low: percent(part - margin), high: percent(part + margin) });
            let cost = Cost { percent: percent(part), interval, verdict: Verdict::Noise };
            Proof {
                difference: Difference {
                    cost,
                    weights: Weights { baseline, current: baseline + part * rise },
                    stands_out: false,
                },
                part,
                holds: false,
                group: None,
                partners: 0,
                along: 0,
                is_guess: false,
                is_of_cases: !findings.cases.is_empty(),
                cases: Vec::new(),
            }
        };
        let find = map.finder();
        let mut proven = Self { is_complete: findings.is_complete, ..Self::default() };
        findings.cleared.iter().for_each(|(place, taken)| proven.add(find(place), place, cleared(*taken)));
        for (at, cause) in findings.causes.iter().enumerate() {
            let mut proof = cleared(cause.taken);
            (proof.difference.stands_out, proof.difference.cost.verdict) =
                (true, Verdict::of(cause.taken.part, true));
            (proof.partners, proof.along) = (cause.holders.len().saturating_sub(1), cause.along.len());
            (proof.group, proof.is_guess) =
                ((proof.partners + proof.along > 0).then_some(others + at + 1), cause.is_guess);
            proven.delta += proof.difference.weights.delta();
            cause.along.iter().for_each(|place| proven.add(find(place), place, proof.clone()));
            let cases =
                comparison.cases().iter().enumerate().filter(|(_, it)| cause.cases.contains(&it.case.name));
            let held = Proof { holds: true, cases: cases.map(|(at, _)| at).collect(), ..proof };
            cause.holders.iter().for_each(|place| proven.add(find(place), place, held.clone()));
        }
        proven
    }

    /// A hunk that holds one cost may have been undone along with another.
    fn add(&mut self, hunk: Option<usize>, place: &EditPlace, proof: Proof) {
        match hunk {
            Some(hunk) if self.holds(hunk) => {}
            Some(hunk) => drop(self.by_hunk.insert(hunk, proof)),
            None => self.files.extend(proof.holds.then(|| ProvenFile { path: place.path.clone(), proof })),
        }
    }

    pub fn holds(&self, hunk: usize) -> bool {
        self.by_hunk.get(&hunk).is_some_and(|proof| proof.holds)
    }

    /// The cost of some hunks for which the profiles suggest `inferred`. A proven hunk is alone.
    pub fn correct(&self, hunks: &[usize], inferred: Difference) -> Difference {
        let noise = |it: Difference| Difference {
            stands_out: false,
            cost: Cost { verdict: Verdict::Noise, ..it.cost },
            ..it
        };
        let is_of_cases = self.by_hunk.values().any(|proof| proof.is_of_cases);
        match self.by_hunk.get(&hunks[0]) {
            Some(proof) if proof.holds => proof.difference,
            // The cases that got faster were no part of the experiments.
            _ if is_of_cases && !inferred.rose() => inferred,
            Some(proof) if !proof.difference.stands_out => proof.difference,
            None if !self.is_complete => inferred,
            _ if inferred.stands_out => {
                let weights = Weights { current: inferred.weights.baseline, ..inferred.weights };
                noise(Difference {
                    cost: Cost { percent: 0.0, interval: None, ..inferred.cost },
                    weights,
                    ..inferred
                })
            }
            _ => inferred,
        }
    }
}
