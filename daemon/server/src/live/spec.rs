//! What a comparison is asked to show.

use std::path::PathBuf;

use flameline_analysis::Matching;
use flameline_workspace::Argument;
use flameline_workspace::settings::{Choices, Settings};
use serde_json::{Map, Value};

use crate::watch::Target;

/// Settings by their keys in `flameline.toml`. Unlike a missing key, `null` hides a lower layer's value.
pub type Keys = Map<String, Value>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    /// Where relative paths start.
    pub root: PathBuf,
    pub baseline: Vec<String>,
    /// Without it there is nothing to load.
    pub current: Vec<String>,
    /// An empty baseline is whatever the current side last held.
    pub previous: bool,
    /// The sides change places once they are loaded. It is for sides that are not named apart.
    pub swapped: bool,
    /// The path map, the limits, and the choices that give way to a snapshot's. Its sides are not read.
    pub settings: Settings,
    /// The choices that win over a snapshot's.
    pub chosen: Keys,
    pub trusted: bool,
}

/// Every key of `choices`, with `null` for those that were not made.
pub fn keys_of(choices: &Choices) -> Keys {
    match serde_json::to_value(choices) {
        Ok(Value::Object(keys)) => keys,
        _ => unreachable!("choices are a struct of words"),
    }
}

impl Spec {
    /// The choices in force, given those that a snapshot saved.
    pub fn choices(&self, saved: Option<&Choices>) -> Choices {
        let lower = saved.unwrap_or(&self.settings.choices);
        let mut keys = keys_of(lower);
        keys.extend(self.chosen.clone());
        let mut choices: Choices = serde_json::from_value(keys.into()).unwrap_or_else(|_| lower.clone());
        if self.previous {
            choices.matching.get_or_insert(Matching::Follow);
        }
        choices
    }

    pub fn arguments<'a>(&'a self, side: &'a [String]) -> impl Iterator<Item = Argument> + 'a {
        side.iter().map(|text| Argument::parse(text, &self.root))
    }

    /// Whether `side` is `other`, however either is spelled.
    pub fn is_same_side(&self, side: &[String], other: &[String]) -> bool {
        self.arguments(side).eq(self.arguments(other))
    }

    /// Whether `side` is its baseline or its current side.
    pub fn has_side(&self, side: &[String]) -> bool {
        self.is_same_side(&self.current, side) || self.is_same_side(&self.baseline, side)
    }

    /// What to watch. It reads folders.
    pub(super) fn targets(&self) -> Vec<Target> {
        let arguments = self.arguments(&self.baseline).chain(self.arguments(&self.current));
        let allowed = arguments.filter(|argument| self.trusted || !argument.needs_network(&self.root));
        let target =
            |argument: Argument| Some(Target { path: argument.path()?.to_owned(), files: argument.files() });
        allowed.filter(|_| !self.current.is_empty()).filter_map(target).collect()
    }
}
