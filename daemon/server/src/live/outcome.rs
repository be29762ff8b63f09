//! One immutable result, from which every answer about a comparison is read.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flameline_analysis::{Comparison, RowId};
use flameline_model::Warning;
use flameline_render::viewer::{Context, Viewer};
use flameline_source::Sources;
use flameline_workspace::Sides;
use flameline_workspace::annotations::{self, Annotations};
use flameline_workspace::settings::Choices;

use super::Spec;
use crate::failure::{Failure, Fallible};
use crate::memory::Returned;

static LAST_SERIAL: AtomicU64 = AtomicU64::new(0);

pub struct Outcome {
    /// Unique in the daemon.
    pub serial: u64,
    /// The serial of the first outcome with these numbers. Finding the sources again keeps it.
    pub generation: u64,
    pub spec: Arc<Spec>,
    pub sides: Sides,
    pub choices: Choices,
    pub comparison: Arc<Comparison>,
    pub annotations: Arc<Annotations>,
    pub viewer: Viewer,
    pub headline: String,
    pub warnings: Vec<Warning>,
    _memory: Returned,
}

impl Outcome {
    /// Blocks. What `last` has already computed from the same sides is kept.
    pub(super) fn new(
        spec: Arc<Spec>,
        sides: Sides,
        sources: Arc<Sources>,
        last: Option<&Self>,
    ) -> Fallible<Self> {
        let choices = spec.choices(sides.saved.as_ref());
        let same_rows = last.filter(|last| last.has_rows_of(&sides, &choices));
        let comparison = match same_rows {
            Some(last) => last.comparison.clone(),
            None => Arc::new(sides.compare(&choices)?),
        };
        let serial = LAST_SERIAL.fetch_add(1, Relaxed) + 1;
        let generation = match same_rows {
            Some(last) if last.choices == choices => last.generation,
            _ => serial,
        };
        let options = annotations::Options::of(&comparison, &choices, &spec.root, &spec.settings);
        let metric = options.metric;
        let earlier = last.map(|last| &*last.annotations);
        let annotations = Arc::new(Annotations::new(comparison.clone(), sources, options, earlier));
        let extra_warnings: Vec<_> =
            annotations.warnings().iter().cloned().chain(annotations.ambiguity()).collect();
        let warnings = [&comparison.warnings[..], &extra_warnings].concat();
        let places = annotations.clone();
        let context = Context {
            basis: choices.basis,
            metric,
            in_workspace: Box::new(move |row| places.in_workspace(row)),
            extra_warnings,
        };
        let (viewer, headline) = (Viewer::new(comparison.clone(), context), comparison.headline());
        Ok(Self {
            serial,
            generation,
            spec,
            sides,
            choices,
            comparison,
            annotations,
            viewer,
            headline,
            warnings,
            _memory: Returned,
        })
    }

    /// Checks a row that a client names.
    pub fn row(&self, generation: u64, row: u32) -> Fallible<RowId> {
        if generation != self.generation {
            return Err(Failure::new("the comparison has changed meanwhile; try again"));
        }
        let known = (row as usize) < self.comparison.rows().len();
        known.then_some(RowId(row)).ok_or_else(|| Failure::new(format!("the comparison has no row {row}")))
    }

    fn has_rows_of(&self, sides: &Sides, choices: &Choices) -> bool {
        let of_rows = |choices: &Choices| Choices { basis: None, metric: None, ..choices.clone() };
        let identity = |sides: &Sides| {
            [sides.baseline.as_ref(), Some(&sides.current)].map(|side| {
                side.map(|runs| {
                    (runs.label.clone(), runs.inputs().iter().map(Arc::as_ptr).collect::<Vec<_>>())
                })
            })
        };
        of_rows(&self.choices) == of_rows(choices) && identity(&self.sides) == identity(sides)
    }
}
