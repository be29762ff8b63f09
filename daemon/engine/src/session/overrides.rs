//! The choices made in the editor, which lie over the settings until the file changes under them.

use flameline_load::settings::{self, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::live::Live;
use crate::spec::{Keys, keys_of};

pub const BASELINE: &str = "baseline";
pub const CURRENT: &str = "current";
pub const MATCH: &str = "match";
pub const THREAD: &str = "thread";
pub const BASELINE_THREAD: &str = "baseline-thread";
pub const CASE: &str = "case";
/// Stands for both sides, on which a swap depends.
const SIDES: &str = "sides";

/// Editors store this, so the serialized form is kept for ever.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    values: Keys,
    /// What the file said of each key when it was overridden. That shows an edit made while no daemon ran.
    file: Keys,
    /// The sides change places once they are loaded.
    pub swapped: bool,
    /// The `match` came with the sides, and goes with them.
    pub match_of_sides: bool,
    /// The tab shows the active comparison, or will once that has loaded.
    pub attached: bool,
    /// When the folder's last recording began, as last seen. It is empty if there was none.
    recording: Option<String>,
}

impl Overrides {
    /// What cannot be read is forgotten: it only ever saved the user a few clicks.
    pub fn restore(stored: Option<&Value>) -> Self {
        stored.and_then(|stored| Self::deserialize(stored).ok()).unwrap_or_default()
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>, file: &Settings) {
        self.values.insert(key.to_owned(), value.into());
        self.file.insert(key.to_owned(), value_in(file, key));
    }

    pub fn remove(&mut self, key: &str) {
        self.values.remove(key);
        self.file.remove(key);
        self.swapped &= key != SIDES;
    }

    pub fn drop_edited(&mut self, file: &Settings) {
        let edited = self.file.iter().filter(|(key, old)| value_in(file, key) != **old);
        for key in edited.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.remove(&key);
        }
    }

    /// Notes when the last recording began, and gives whether it is a new one.
    pub fn note_recording(&mut self, started: Option<String>) -> bool {
        let seen = self.recording.replace(started.clone().unwrap_or_default());
        let is_new = seen.zip(started).is_some_and(|(seen, started)| seen != started);
        if is_new {
            // Other cases may have changed in it.
            self.remove(CASE);
        }
        is_new
    }

    /// Forgets the sides, and the choices that were made for them.
    pub fn drop_sides(&mut self) {
        [BASELINE, CURRENT, SIDES, THREAD, BASELINE_THREAD, CASE, "weight", "unit"]
            .into_iter()
            .for_each(|key| self.remove(key));
    }

    pub fn side(&self, key: &str) -> Option<Vec<String>> {
        Vec::deserialize(self.values.get(key)?).ok()
    }

    pub fn choices(&self) -> Keys {
        let mut choices = self.values.clone();
        choices.retain(|key, _| key != BASELINE && key != CURRENT);
        choices
    }

    /// Exchanges the sides of `live`, each with its thread. One `thread` for both stays as it is.
    pub fn swap(&mut self, live: &Live, file: &Settings) -> Result<()> {
        let outcome = live.outcome();
        let sides = outcome.as_ref().map(|outcome| &outcome.sides);
        if live.spec().baseline.is_empty() && sides.is_none_or(|sides| sides.baseline.is_none()) {
            return Err(Error::NothingToSwap);
        }
        let choices = live.spec().choices(sides.and_then(|sides| sides.saved.as_ref()));
        if let Some(baseline_thread) = choices.baseline_thread {
            let shown =
                outcome.as_ref().and_then(
                    |outcome| match outcome.comparison.current().runs()[0].threads[..] {
                        [only] => Some(only.to_string()),
                        _ => None,
                    },
                );
            self.set(THREAD, baseline_thread, file);
            self.set(BASELINE_THREAD, choices.thread.or(shown).unwrap_or("all".to_owned()), file);
        }
        self.swapped ^= true;
        self.file.insert(SIDES.to_owned(), value_in(file, SIDES));
        Ok(())
    }
}

/// Checks a client's options, and writes their keys and values as the file does.
pub fn checked_choices(options: Keys) -> Result<Keys> {
    let options: Keys = options.into_iter().map(|(key, value)| (key.replace('_', "-"), value)).collect();
    let mut choices = keys_of(&settings::from_json(&options.clone().into())?.settings.choices);
    if let Some(unknown) = options.keys().find(|key| !choices.contains_key(*key)) {
        return Err(Error::UnknownChoice { key: unknown.clone(), known: choices.keys().cloned().collect() });
    }
    choices.retain(|key, _| options.contains_key(key));
    Ok(choices)
}

fn value_in(settings: &Settings, key: &str) -> Value {
    match key {
        BASELINE => settings.baseline.clone().into(),
        CURRENT => settings.current.clone().into(),
        SIDES => json!([settings.baseline, settings.current]),
        _ => keys_of(&settings.choices).remove(key).unwrap_or_default(),
    }
}
