//! From a command's arguments to the engine's outcome, with progress and warnings on standard error.

use std::sync::Arc;

pub use flameline_engine::Baseline;
use flameline_engine::Outcome;

use crate::options::{ComparisonOptions, OneProfile, TwoSides};
use crate::{Result, progress, terminal};

pub struct Request(pub flameline_engine::Request);

impl TwoSides {
    pub fn request(&self, baseline: Baseline) -> Request {
        let arguments = self.first.iter().chain(&self.second).chain(&self.surplus).cloned().collect();
        Request::new(arguments, self.options.clone(), baseline)
    }
}

impl OneProfile {
    pub fn request(&self, baseline: Baseline) -> Request {
        let arguments = self.profile.iter().chain(&self.surplus).cloned().collect();
        Request::new(arguments, self.options.clone().into(), baseline)
    }
}

impl Request {
    pub fn new(arguments: Vec<String>, options: ComparisonOptions, baseline: Baseline) -> Self {
        let request = flameline_engine::Request::new(arguments, baseline);
        Self(flameline_engine::Request { flags: options.settings(), root: options.profile.root, ..request })
    }

    /// For a command that reports hashes or saves the inputs.
    pub fn keeping_inputs(self, needs_inputs: bool) -> Self {
        Self(flameline_engine::Request { needs_inputs, ..self.0 })
    }

    /// The result is leaked: the process ends sooner than it could free large tables.
    pub fn load(&self) -> Result<&'static Outcome> {
        let (spec, ignored) = self.0.resolve()?;
        ignored.iter().for_each(terminal::warning);
        let progress = Arc::default();
        let outcome = progress::showing(&progress, || spec.open(&progress))?;
        terminal::warnings(&outcome.comparison.warnings);
        Ok(Box::leak(Box::new(outcome)))
    }
}
