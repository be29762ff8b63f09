//! What the source says of one comparison. Each part is worked out when it is first asked for, so a graph does
//! not wait for the hints.

use std::sync::{Arc, OnceLock};

use flameline_analysis::Choices;
use flameline_analysis::{Comparison, Which};
use flameline_blame::Provenance;
use flameline_blame::hints::{self, Hints};
use flameline_blame::{Answer, Blame, NoDiff, Versions};
use flameline_load::Sides;
use flameline_model::Warning;
use flameline_source::Sources;

use crate::spec::Spec;

pub(crate) type Diffed<T> = Result<T, Arc<NoDiff>>;

pub(crate) struct InSource {
    pub spec: Arc<Spec>,
    pub choices: Choices,
    pub comparison: Arc<Comparison>,
    pub sides: Sides,
    /// Both sides' source, where something names the baseline's.
    pub versions: Arc<Diffed<Option<Versions>>>,
    pub sources: Arc<Sources>,
    pub known: Known,
}

#[derive(Default)]
pub(crate) struct Known {
    answer: OnceLock<Arc<Answer>>,
    provenance: OnceLock<Arc<Provenance>>,
    hints: OnceLock<Arc<Hints>>,
}

impl InSource {
    pub fn hints(&self) -> &Arc<Hints> {
        let mut is_first = false;
        let hints = self.known.hints.get_or_init(|| {
            let Self { choices, spec, sources, .. } = self;
            let side_in_tree = if spec.swapped { Which::Baseline } else { Which::Current };
            let options = hints::Options::of(self.answer(), choices, &spec.root, &spec.settings);
            let (options, profiled) =
                (hints::Options { side_in_tree, ..options }, self.provenance(None).profiled.clone());
            is_first = true;
            Arc::new(Hints::new(self.answer().clone(), sources.clone(), options, profiled))
        });
        if is_first {
            self.remember_sources();
        }
        hints
    }

    pub fn answer(&self) -> &Arc<Answer> {
        let price = || {
            let versions = self.versions.as_ref().as_ref().map_err(Arc::clone)?.as_ref();
            let stored = self.sides.edits.as_deref().filter(|_| !self.spec.names_baseline_source());
            let selection = |it: &Choices| (it.thread.clone(), it.baseline_thread.clone(), it.weight.clone());
            let holds = |saved: &Choices| {
                selection(saved) == selection(&self.choices)
                    && (saved.filter.is_empty() || saved.filter == self.choices.filter)
            };
            let blame = match stored.and(self.sides.saved.as_ref()) {
                Some(saved) if !holds(saved) => Err(NoDiff::OtherChoices),
                _ => Blame::new(&self.comparison, versions, stored),
            };
            blame.map_err(Arc::new)
        };
        self.known
            .answer
            .get_or_init(|| Arc::new(Answer { comparison: self.comparison.clone(), blame: price() }))
    }

    /// `last` is what this one replaces. It knows what the files held before any edits.
    pub fn provenance(&self, last: Option<&Self>) -> &Provenance {
        let (Self { sides, spec, .. }, earlier) = (self, last.and_then(|last| last.known.provenance.get()));
        self.known
            .provenance
            .get_or_init(|| Provenance::of(&sides.current, &spec.root, spec.network, earlier))
    }

    /// Works out the hints, and notes the text of every profiled file before anyone edits it.
    pub fn read_sources(&self) {
        self.hints().note_light_files();
        self.remember_sources();
    }

    /// None until the hints have been worked out. It never blocks.
    pub fn known_warnings(&self) -> Vec<Warning> {
        self.known.hints.get().map(|it| it.warnings()).unwrap_or_default()
    }

    fn remember_sources(&self) {
        if let Err(error) = self.provenance(None).remember() {
            tracing::warn!("cannot note which source the profile belongs to: {error}");
        }
    }
}
