//! The programs that make up one run of a side.

use std::ops::Deref;
use std::sync::Arc;

use flameline_model::Usage;

use crate::cases::{Plan, Reported};
use crate::command::CommandLine;

/// One program of a run.
#[derive(Clone)]
pub(crate) struct Step {
    pub command: CommandLine,
    /// Present for a compiled program of tests or benchmarks.
    pub harness: Option<Arc<dyn Harness>>,
}

/// How a compiled program is told which cases to run, and how it tells of them.
pub(crate) trait Harness: Send + Sync {
    /// The command that follows the plan. `None` if that leaves it nothing to do.
    fn following(&self, command: CommandLine, plan: &Plan) -> Option<CommandLine>;

    /// The cases of a run that printed `output`, and used so much.
    fn cases(&self, output: &str, usage: &Usage) -> Vec<Reported>;
}

impl Step {
    pub fn plain(command: CommandLine) -> Self {
        Self { command, harness: None }
    }

    pub fn with(command: CommandLine, harness: impl Harness + 'static) -> Self {
        Self { command, harness: Some(Arc::new(harness)) }
    }

    pub fn following(&self, plan: &Plan) -> Option<Self> {
        let Self { command, harness } = self.clone();
        let command = match &harness {
            Some(harness) => harness.following(command, plan)?,
            None => command,
        };
        Some(Self { command, harness })
    }
}

impl Deref for Step {
    type Target = CommandLine;

    fn deref(&self) -> &CommandLine {
        &self.command
    }
}

/// A harness reads the clock, which also runs while the other side has the core. This takes that part out.
pub(crate) fn as_if_alone(ms: f64, usage: &Usage) -> f64 {
    ms * (usage.elapsed_ms() / usage.wall_ms).min(1.0)
}

/// A case's name among those of several programs.
pub(crate) fn scoped(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}: {name}") }
}
