//! One load: from a spec to an outcome, off the async runtime.

use std::sync::{Arc, Weak};

use flameline_model::Progress;
use flameline_source::Sources;
use flameline_workspace::{Choices, Input, Keep, LoadError, Loader, Sides};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::history::History;
use super::{LoadFailure, Outcome, Spec};
use crate::failure::Failure;
use crate::watch::Watcher;

/// What all the comparisons of a daemon have in common.
pub struct Shared {
    pub watcher: Arc<Watcher>,
    /// Signalled whenever the client may need to be told something.
    pub changed: Notify,
    sources: Mutex<Arc<Sources>>,
    /// Every input that some outcome holds, so that no comparison reads it again.
    inputs: Mutex<Vec<Weak<Input>>>,
}

impl Shared {
    pub fn new() -> Self {
        Self {
            watcher: Arc::new(Watcher::new()),
            changed: Notify::new(),
            sources: Mutex::new(Arc::new(Sources::new(Vec::new()))),
            inputs: Mutex::default(),
        }
    }

    pub fn sources(&self) -> Arc<Sources> {
        self.sources.lock().clone()
    }

    pub fn set_sources(&self, sources: Sources) {
        *self.sources.lock() = Arc::new(sources);
    }

    fn known(&self) -> Vec<Arc<Input>> {
        self.inputs.lock().iter().filter_map(Weak::upgrade).collect()
    }

    fn remember(&self, sides: &Sides) {
        let new: Vec<_> = sides
            .baseline
            .iter()
            .chain([&sides.current])
            .flat_map(|runs| runs.inputs())
            .map(Arc::downgrade)
            .collect();
        let mut inputs = self.inputs.lock();
        inputs.retain(|old| old.strong_count() > 0 && !new.iter().any(|input| input.ptr_eq(old)));
        // The newest comes first, so it is the one that is found of two fetches of a URL.
        inputs.splice(0..0, new);
    }
}

pub(super) struct Load {
    pub spec: Arc<Spec>,
    pub shared: Arc<Shared>,
    pub progress: Arc<Progress>,
    pub last: Option<Arc<Outcome>>,
    pub history: History,
    /// Whether to read even what seems unchanged.
    pub afresh: bool,
}

pub(super) enum Loaded {
    Good(Arc<Outcome>, Box<History>),
    Failed(LoadFailure),
    /// A file changed while it was read.
    Torn,
}

impl Load {
    pub fn run(mut self) -> Loaded {
        let mut sides = match self.read() {
            Ok(sides) => sides,
            Err(error) if error.is_changed() => return Loaded::Torn,
            Err(error) => {
                return Loaded::Failed(LoadFailure {
                    message: error.to_string(),
                    missing: error.is_missing(),
                });
            }
        };
        if self.progress.is_cancelled() {
            return Loaded::Torn;
        }
        self.shared.remember(&sides);
        self.arrange(&mut sides);
        match Outcome::new(self.spec, sides, self.shared.sources(), self.last.as_deref()) {
            Ok(outcome) => Loaded::Good(Arc::new(outcome), Box::new(self.history)),
            Err(failure) => failure.into(),
        }
    }

    fn read(&self) -> Result<Sides, LoadError> {
        let Spec { root, baseline, current, settings, trusted, .. } = &*self.spec;
        let loader = Loader {
            unit: self.spec.choices(None).unit,
            unit_override: self.spec.choices(Some(&Choices::default())).unit,
            network: *trusted,
            keep: Keep::Everything,
            known: if self.afresh { Vec::new() } else { self.shared.known() },
            progress: self.progress.clone(),
            ..Loader::new(root, settings)
        };
        loader.load((!baseline.is_empty()).then_some(baseline), current)
    }

    fn arrange(&mut self, sides: &mut Sides) {
        if self.spec.previous {
            self.history.advance(&sides.current);
            if sides.baseline.is_none() {
                sides.baseline = self.history.previous().cloned();
                sides.baseline.iter_mut().for_each(|runs| runs.label = format!("previous {}", runs.label));
            }
        }
        if let (true, Some(baseline)) = (self.spec.swapped, &mut sides.baseline) {
            std::mem::swap(baseline, &mut sides.current);
        }
    }
}

impl From<Failure> for Loaded {
    fn from(failure: Failure) -> Self {
        Self::Failed(LoadFailure { message: failure.0, missing: false })
    }
}
