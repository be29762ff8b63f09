//! A workspace folder: its settings, and the active comparison that they describe.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_workspace::settings::{self, Parsed, Problem, Settings};

use super::overrides::{BASELINE, BASELINE_THREAD, CURRENT, MATCH, Overrides, THREAD};
use super::pin::Pin;
use crate::failure::{Failure, Fallible};
use crate::live::{Keys, Live, Shared, Spec, keys_of};

pub struct Folder {
    pub id: String,
    /// `None` in a window with no folder, where nothing is read from or written to a workspace.
    pub root: Option<PathBuf>,
    /// The last good `flameline.toml`.
    pub file: Parsed,
    /// What is wrong with the file as it is now.
    pub problem: Option<Problem>,
    /// Why the file is polled.
    pub polling: Option<String>,
    pub client: Settings,
    pub overrides: Overrides,
    pub pin: Option<Pin>,
    pub live: Live,
}

impl Folder {
    pub fn new(id: String, root: Option<PathBuf>, overrides: Overrides, shared: &Arc<Shared>) -> Self {
        let pin = root.as_deref().and_then(Pin::read);
        let live = Live::start(Spec::default(), None, shared);
        let (file, client) = (Parsed::default(), Settings::default());
        let mut folder = Self { id, root, file, problem: None, polling: None, client, overrides, pin, live };
        folder.read_settings();
        folder
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.root.as_ref().is_some_and(|root| path.starts_with(root))
    }

    /// The root, for something that has to be remembered there.
    pub fn storage(&self) -> Fallible<&Path> {
        self.root
            .as_deref()
            .ok_or_else(|| Failure::new("open a folder first: there is no workspace to keep that in"))
    }

    pub fn read_settings(&mut self) {
        let Some(root) = &self.root else { return };
        match settings::read(root) {
            Ok(file) => {
                self.overrides.drop_edited(&file.settings);
                (self.file, self.problem) = (file, None);
            }
            Err(problem) => self.problem = Some(problem),
        }
    }

    /// The file, under the client's options, under the editor's choice of sides.
    pub fn settings(&self) -> Settings {
        let sides = Settings {
            baseline: self.overrides.side(BASELINE),
            current: self.overrides.side(CURRENT),
            ..Settings::default()
        };
        sides.over(&self.client.over(&self.file.settings))
    }

    pub fn is_pinned(&self) -> bool {
        self.pin.as_ref().is_some_and(|pin| pin.instead_of == self.settings().baseline.unwrap_or_default())
    }

    pub fn spec(&self, trusted: bool) -> Spec {
        let mut settings = self.settings();
        let previous = settings.baseline_is_previous();
        let named = settings.baseline.take().filter(|_| !previous).unwrap_or_default();
        let mut chosen = keys_of(&self.client.choices);
        chosen.retain(|_, value| !value.is_null());
        chosen.extend(self.overrides.choices());
        Spec {
            root: self.root.clone().or_else(std::env::home_dir).unwrap_or_default(),
            baseline: if self.is_pinned() { Pin::side() } else { named },
            current: settings.current.take().unwrap_or_default(),
            previous,
            swapped: self.overrides.swapped,
            settings,
            chosen,
            trusted,
        }
    }

    /// A side that is `None` stays, unless it is what the other side becomes. Choices that were made for a
    /// side's old profile go with it.
    pub fn set_sides(&mut self, baseline: Option<Vec<String>>, current: Option<Vec<String>>) -> Fallible<()> {
        let spec = self.live.spec().clone();
        let vacated = |new: &Option<Vec<String>>, other: &[String]| {
            new.as_ref().filter(|new| !new.is_empty() && spec.is_same_side(new, other)).map(|_| Vec::new())
        };
        let (baseline, current) = (
            baseline.clone().or_else(|| vacated(&current, &spec.baseline)),
            current.or_else(|| vacated(&baseline, &spec.current)),
        );
        if baseline.is_some() && current.is_some() && std::mem::take(&mut self.overrides.match_of_sides) {
            self.overrides.remove(MATCH);
        }
        if let Some(baseline) = baseline {
            self.unpin()?;
            self.overrides.remove(BASELINE_THREAD);
            self.choose(BASELINE, baseline);
        }
        if let Some(current) = current {
            if !spec.is_same_side(&current, &spec.current) {
                [THREAD, "weight", "unit"].into_iter().for_each(|key| self.overrides.remove(key));
            }
            self.choose(CURRENT, current);
        }
        self.overrides.swapped = false;
        Ok(())
    }

    /// The choices apply even when the file that should remember the pairing cannot be written.
    pub fn set_choices(&mut self, choices: Keys) -> Fallible<()> {
        let from_snapshot = self.live.outcome().is_some_and(|outcome| outcome.sides.saved.is_some());
        let mut remembered = Ok(());
        if let (Some(pairing), Some(root), false) = (choices.get(MATCH), &self.root, from_snapshot) {
            remembered = settings::set(root, MATCH, pairing.as_str());
            self.overrides.match_of_sides = false;
            self.read_settings();
        }
        choices.into_iter().for_each(|(key, value)| self.choose(&key, value));
        Ok(remembered?)
    }

    pub fn swap(&mut self) -> Fallible<()> {
        let spec = self.live.spec().clone();
        self.overrides.swap_threads(&self.live, &self.file.settings)?;
        if spec.baseline.is_empty() || self.is_pinned() {
            self.overrides.swapped ^= true;
        } else {
            self.choose(BASELINE, spec.current);
            self.choose(CURRENT, spec.baseline);
        }
        Ok(())
    }

    pub fn unpin(&mut self) -> Fallible<()> {
        if self.pin.is_some() {
            Pin::remove(self.storage()?)?;
            self.pin = None;
        }
        Ok(())
    }

    pub fn choose(&mut self, key: &str, value: impl Into<serde_json::Value>) {
        self.overrides.set(key, value, &self.file.settings);
    }
}
