//! What the source says of one comparison. Each part is worked out when it is first asked for, so a graph waits
//! for none of it.

use std::sync::{Arc, OnceLock};

use flameline_analysis::Comparison;
use flameline_model::Warning;
use flameline_source::Sources;
use flameline_workspace::annotations::{self, Annotations};
use flameline_workspace::blame::{Blame, NoDiff, Versions};
use flameline_workspace::{Choices, Provenance, Sides};

use crate::error::{Error, Result};
use crate::spec::Spec;

pub(crate) type Diffed<T> = std::result::Result<T, Arc<NoDiff>>;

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
    blame: OnceLock<Diffed<Arc<Blame>>>,
    provenance: OnceLock<Arc<Provenance>>,
    annotations: OnceLock<Arc<Annotations>>,
}

impl InSource {
    pub fn annotations(&self) -> &Arc<Annotations> {
        let mut is_first = false;
        let annotations = self.known.annotations.get_or_init(|| {
            let Self { comparison, choices, spec, sources, .. } = self;
            let options = annotations::Options::of(comparison, choices, &spec.root, &spec.settings);
            let (profiled, blame) = (self.provenance(None).profiled.clone(), self.blame().ok().cloned());
            is_first = true;
            Arc::new(Annotations::new(comparison.clone(), sources.clone(), options, profiled, blame))
        });
        if is_first {
            self.remember_sources();
        }
        annotations
    }

    pub fn blame(&self) -> Result<&Arc<Blame>> {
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
            blame.map(Arc::new).map_err(Arc::new)
        };
        self.known.blame.get_or_init(price).as_ref().map_err(|cause| Error::NoDiff(cause.clone()))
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
        self.annotations().note_light_files();
        self.remember_sources();
    }

    /// None until the hints have been worked out. It never blocks.
    pub fn known_warnings(&self) -> Vec<Warning> {
        self.known.annotations.get().map(|it| it.warnings()).unwrap_or_default()
    }

    fn remember_sources(&self) {
        if let Err(error) = self.provenance(None).remember() {
            tracing::warn!("cannot note which source the profile belongs to: {error}");
        }
    }
}
