//! The programs that make up one run of a side.

use std::ops::Deref;
use std::process::{Command, Stdio};
use std::sync::Arc;

use flameline_model::Usage;

use crate::cases::{Plan, Reported};
use crate::command::CommandLine;
use crate::error::{At, Error};

/// One program of a run.
#[derive(Clone)]
pub(crate) struct Step {
    pub command: CommandLine,
    /// Present for a compiled program of tests or benchmarks.
    pub harness: Option<Arc<dyn Harness>>,
    /// The rounds that the plan gives its one benchmark, if the harness will choose others.
    rounds: Option<u64>,
}

/// How a compiled program is told which cases to run, and how it tells of them.
pub(crate) trait Harness: Send + Sync {
    /// The command that follows the plan. `None` if that leaves it nothing to do.
    fn following(&self, command: CommandLine, plan: &Plan) -> Option<CommandLine>;

    /// The cases of a run that printed `output`, and used so much.
    fn cases(&self, output: &str, usage: &Usage) -> Vec<Reported>;

    /// The name of its one benchmark, if it cannot be told how many rounds to make.
    fn chooses_rounds_of(&self) -> Option<&str> {
        None
    }

    /// Whether the time that it reports is wrong on a shared core, in a way that [`as_if_alone`] cannot correct.
    fn needs_own_core(&self) -> bool {
        false
    }
}

impl Step {
    pub fn plain(command: CommandLine) -> Self {
        Self { command, harness: None, rounds: None }
    }

    pub fn with(command: CommandLine, harness: impl Harness + 'static) -> Self {
        Self { command, harness: Some(Arc::new(harness)), rounds: None }
    }

    pub fn following(&self, plan: &Plan) -> Option<Self> {
        let Self { command, harness, .. } = self.clone();
        let command = match &harness {
            Some(harness) => harness.following(command, plan)?,
            None => command,
        };
        let rounds = harness.as_ref().and_then(|it| plan.rounds.get(it.chooses_rounds_of()?)).copied();
        Some(Self { command, harness, rounds })
    }

    pub fn chooses_rounds(&self) -> bool {
        self.rounds.is_some()
    }

    /// The cases of a run of it, and the factor that turns the run's time into that of the planned rounds.
    pub fn cases(&self, output: &str, usage: &Usage) -> (Vec<Reported>, f64) {
        let cases = self.harness.as_ref().map(|it| it.cases(output, usage)).unwrap_or_default();
        let made = cases.first().and_then(|case| case.own_rounds).filter(|&rounds| rounds > 0.0);
        (cases, self.rounds.zip(made).map_or(1.0, |(planned, made)| planned as f64 / made))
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

/// A regular expression that only this name matches.
pub(crate) fn only_pattern(name: &str) -> String {
    let escaped = |letter: char| match r"\.+*?()|[]{}^$".contains(letter) {
        true => format!("\\{letter}"),
        false => letter.into(),
    };
    format!("^{}$", name.chars().map(escaped).collect::<String>())
}

/// The standard output of a program that only lists something.
pub(crate) fn printed_by(list: &mut Command) -> Result<String, Error> {
    let output = list.stdin(Stdio::null()).output().at(list.get_program())?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
