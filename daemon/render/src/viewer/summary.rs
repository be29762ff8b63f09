//! What is compared.

use flameline_analysis::{Comparison, Offer, RowId, Side, Which};
use flameline_model::ALLOCATED;

use super::functions::{FULL_COST, brief};
use super::{Context, Named, SideSummary, Summary, Viewer};
use crate::palette::FILLS;
use crate::{cases, headline, words};

impl Viewer {
    pub(super) fn summary(&self) -> Summary {
        let (comparison, context) = (&self.functions.comparison, &self.functions.context);
        let run = &comparison.current().runs()[0];
        let describe = |which, side| describe(side, comparison.thread_offers(which));
        let headline = comparison.baseline().map(|_| headline::of(&self.answer));
        Summary {
            baseline: comparison.baseline().map(|side| describe(Which::Baseline, side)),
            current: describe(Which::Current, comparison.current()),
            dimension: comparison.dimension(),
            value_type: run.value_type.clone(),
            value_types: value_type_offers(comparison, context),
            case: comparison.alone().map(|it| it.case.name.clone()),
            cases: case_offers(&context.cases),
            matching: comparison.matching(),
            basis: context.basis,
            metric: context.metric,
            normalize: comparison.normalize,
            named: self.named_in(headline.as_deref().unwrap_or_default()),
            headline,
            warnings: comparison.warnings.clone(),
            unprofiled: comparison.measured().and_then(|measured| measured.unprofiled.clone()),
            time: run.time_extent(),
            saturation: FULL_COST,
            fills: FILLS.iter().map(|fill| (fill.light, fill.dark)).collect(),
            modules: self.functions.palette().legend().to_vec(),
        }
    }

    fn named_in(&self, headline: &str) -> Vec<Named> {
        let comparison = &self.functions.comparison;
        let culprits = comparison.changes().into_iter().flat_map(|changes| &changes.culprits);
        let named = |row: RowId| {
            let text = words::subject(comparison, Some(row));
            Some((headline.find(&text)?, Named { text, key: self.functions.key(row), row: row.0 }))
        };
        let mut found: Vec<_> = culprits.filter_map(|culprit| named(culprit.function?)).collect();
        found.sort_by_key(|&(at, _)| at);
        found.into_iter().map(|(_, named)| named).collect()
    }
}

/// Of several runs, the first names the format and the threads.
fn describe(side: &Side, threads: Vec<Offer>) -> SideSummary {
    let run = &side.runs()[0];
    SideSummary {
        label: side.label.clone(),
        format: run.profile.format,
        runs: side.runs().len(),
        total: side.total(),
        unattributed: side.unattributed(),
        duration_ms: side.duration_ms(),
        thread: side.thread().map(|thread| brief(&thread)),
        threads: threads.into_iter().map(|offer| Offer { name: brief(&offer.name), ..offer }).collect(),
        selected_threads: run.threads.clone(),
    }
}

/// A recording's allocations are runs of their own, with other threads.
fn value_type_offers(comparison: &Comparison, context: &Context) -> Vec<Offer> {
    let offer = |name: &str, weight: Option<&str>| Offer {
        key: name.to_owned(),
        name: name.to_owned(),
        choices: [("weight", weight.map(String::from)), ("thread", None), ("baseline_thread", None)].into(),
    };
    let mut offers = comparison.value_type_offers();
    match (context.has_allocations, comparison.current().runs()[0].value_type == ALLOCATED) {
        (true, true) => offers = vec![offer("time", None), offer(ALLOCATED, Some(ALLOCATED))],
        (true, false) => offers.push(offer(ALLOCATED, Some(ALLOCATED))),
        _ => {}
    }
    offers
}

fn case_offers(names: &[String]) -> Vec<Offer> {
    let offer = |case: Option<&String>| Offer {
        key: case.cloned().unwrap_or_default(),
        name: case.map_or("all cases".to_owned(), |name| cases::shown(name)),
        choices: [("case", case.cloned())].into(),
    };
    names.first().map(|_| None).into_iter().chain(names.iter().map(Some)).map(offer).collect()
}
