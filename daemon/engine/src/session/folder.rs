//! A workspace folder: its settings, and the active comparison that they describe.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_load::settings::{self, Parsed, Problem, Settings};
use flameline_store::pin::Pin;
use flameline_store::recording::{self, DEFAULT_FOLDER, Description};

use super::overrides::{BASELINE, BASELINE_THREAD, CASE, CURRENT, MATCH, Overrides, THREAD};
use super::trust::{FetchQuestion, Trust};
use crate::error::{Error, Result};
use crate::live::{Live, Shared};
use crate::spec::{Keys, Spec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FolderRoot {
    /// Also the id of the folder's active comparison.
    pub id: String,
    /// `None` in a window with no folder, where nothing is read from or written to a workspace.
    pub path: Option<PathBuf>,
}

pub struct Folder {
    pub root: FolderRoot,
    /// The last good `flameline.toml`.
    pub file: Parsed,
    /// What is wrong with the file as it is now.
    pub problem: Option<Problem>,
    /// Why the file is polled.
    pub polling: Option<String>,
    /// The client's options.
    pub options: Settings,
    pub overrides: Overrides,
    pub pin: Option<Pin>,
    /// Another baseline has taken the pin's place, and its copy is still there.
    pub is_pin_set_aside: bool,
    /// A command shows it, so it reads pipes, and writes nothing to the workspace.
    pub is_of_command: bool,
    /// The last recording was made after the profiles that the file names.
    is_recording_newer: bool,
    pub question: Option<FetchQuestion>,
    pub live: Live,
}

impl Folder {
    pub fn new(root: FolderRoot, overrides: Overrides, shared: &Arc<Shared>) -> Self {
        let pin = root.path.as_deref().and_then(Pin::read);
        let (file, options) = (Parsed::default(), Settings::default());
        let live = Live::start(Spec::new(Path::new(""), &options, &options), None, shared);
        let mut folder = Self {
            root,
            file,
            problem: None,
            polling: None,
            options,
            overrides,
            pin,
            is_pin_set_aside: false,
            is_of_command: false,
            is_recording_newer: false,
            question: None,
            live,
        };
        folder.read_settings();
        folder
    }

    /// The root, for something that has to be remembered there.
    pub fn storage(&self) -> Result<&Path> {
        self.root.path.as_deref().ok_or(Error::NoFolder)
    }

    /// Reads `flameline.toml`, and looks at the last recording. The newest goes first: a new recording takes the place
    /// of the sides that were chosen before it, unless a baseline is pinned.
    pub fn read_settings(&mut self) {
        let Some(root) = &self.root.path.clone() else { return };
        match settings::read(root) {
            Ok(file) => {
                self.overrides.drop_edited(&file.settings);
                self.question = FetchQuestion::of(root, &file.settings);
                (self.file, self.problem) = (file, None);
            }
            Err(problem) => self.problem = Some(problem),
        }
        let recording = Description::read(&last_recording(root)).ok().flatten();
        let is_new = self.overrides.note_recording(recording.map(|it| it.started));
        if !self.is_pinned() {
            if is_new && !Spec::new(root, &self.given(), &Settings::default()).names_last_recording() {
                self.overrides.drop_sides();
            }
            self.is_recording_newer = self.spec_of_file().has_newer_recording();
        }
    }

    /// The comparison that `flameline.toml` alone describes.
    pub fn spec_of_file(&self) -> Spec {
        Spec::new(
            self.root.path.as_deref().unwrap_or(Path::new("")),
            &Settings::default(),
            &self.file.settings,
        )
    }

    /// The baseline that is set, whether or not a pin stands in for it.
    pub fn baseline_setting(&self) -> Vec<String> {
        self.given().over(&self.file_in_force()).baseline.unwrap_or_default()
    }

    pub fn spec(&self, trust: Trust) -> Spec {
        let root = self.root.path.clone().or_else(std::env::home_dir).unwrap_or_default();
        let mut spec = Spec::new(&root, &self.given(), &self.file_in_force());
        spec.chosen.extend(self.overrides.choices());
        if self.is_pinned() {
            (spec.baseline, spec.pinned) = (Pin::side(), true);
        }
        let network = match trust {
            Trust::Ask => self.question_for(&spec).is_none_or(|question| question.answer == Some(true)),
            trust => trust == Trust::Granted,
        };
        Spec { swapped: self.overrides.swapped, network, pipes: self.is_of_command, ..spec }
    }

    /// The question, if `spec` would fetch a URL that only the workspace names.
    pub fn question_for(&self, spec: &Spec) -> Option<&FetchQuestion> {
        let is_own =
            |url| self.options.baseline.iter().chain(&self.options.current).flatten().any(|own| own == url);
        let mut named = spec.baseline.iter().chain(&spec.current).filter(|url| !is_own(*url));
        self.question.as_ref().filter(|question| named.any(|url| question.arguments.contains(url)))
    }

    /// A side that is `None` stays as it is shown, unless it is what the other side becomes. Choices that were
    /// made for a side's old profile go with it.
    pub fn set_sides(&mut self, baseline: Option<Vec<String>>, current: Option<Vec<String>>) -> Result<()> {
        let spec = self.live.spec().clone();
        let [old_baseline, old_current] = spec.named_sides();
        let vacated = |new: &Option<Vec<String>>, other: &[String]| {
            new.as_ref().filter(|new| !new.is_empty() && spec.is_same_side(new, other)).map(|_| Vec::new())
        };
        let (baseline, current) = (
            baseline.clone().or_else(|| vacated(&current, old_baseline)),
            current.or_else(|| vacated(&baseline, old_current)),
        );
        self.name_sides_as_shown();
        if baseline.is_some() && current.is_some() && std::mem::take(&mut self.overrides.match_of_sides) {
            self.overrides.remove(MATCH);
        }
        if let Some(baseline) = baseline {
            self.overrides.remove(BASELINE_THREAD);
            if spec.is_same_side(&baseline, &Pin::side()) {
                let pin = Pin { instead_of: self.baseline_setting() };
                pin.apply(self.storage()?)?;
                self.set_pin(pin);
            } else {
                self.is_pin_set_aside = self.lift_pin()?;
                self.choose(BASELINE, baseline);
            }
        }
        if let Some(current) = current {
            if !spec.is_same_side(&current, old_current) {
                [THREAD, CASE, "weight", "unit"].into_iter().for_each(|key| self.overrides.remove(key));
            }
            self.choose(CURRENT, current);
        }
        self.overrides.swapped = false;
        Ok(())
    }

    /// Before one of two swapped sides is replaced, the other takes the place where the user sees it.
    pub fn name_sides_as_shown(&mut self) {
        if self.live.spec().swaps_named_sides() {
            let [baseline, current] = self.live.spec().named_sides().map(<[_]>::to_vec);
            self.choose(BASELINE, baseline);
            self.choose(CURRENT, current);
            self.overrides.swapped = false;
        }
    }

    /// The choices apply even when the file that should remember the pairing cannot be written.
    pub fn set_choices(&mut self, choices: Keys) -> Result<()> {
        let from_snapshot = self.live.outcome().is_some_and(|outcome| outcome.sides.saved.is_some());
        let mut remembered = Ok(());
        if let (Some(pairing), Some(root), false) =
            (choices.get(MATCH), &self.root.path, from_snapshot || self.is_of_command)
        {
            remembered = settings::set(root, MATCH, pairing.as_str());
            self.overrides.match_of_sides = false;
            self.read_settings();
        }
        choices.into_iter().for_each(|(key, value)| self.choose(&key, value));
        Ok(remembered?)
    }

    pub fn set_pin(&mut self, pin: Pin) {
        (self.pin, self.is_pin_set_aside) = (Some(pin), false);
    }

    /// A copy that is not the baseline now is not the one that the user means, so it stays.
    pub fn unpin(&mut self) -> Result<()> {
        if self.lift_pin()? { Ok(Pin::remove_copy(self.storage()?)?) } else { Ok(()) }
    }

    pub fn choose(&mut self, key: &str, value: impl Into<serde_json::Value>) {
        self.overrides.set(key, value, &self.file.settings);
    }

    fn is_pinned(&self) -> bool {
        self.pin.as_ref().is_some_and(|pin| pin.instead_of == self.baseline_setting())
    }

    /// Gives whether the pin was in force.
    fn lift_pin(&mut self) -> Result<bool> {
        let was_pinned = self.is_pinned();
        if self.pin.is_some() {
            Pin::lift(self.storage()?)?;
            self.pin = None;
        }
        Ok(was_pinned)
    }

    /// The file's settings, without its sides if the last recording goes before those.
    fn file_in_force(&self) -> Settings {
        let file = self.file.settings.clone();
        match self.is_recording_newer && self.given().current.is_none() {
            true => Settings { baseline: None, current: None, ..file },
            false => file,
        }
    }

    /// The sides chosen in the editor, over the client's options.
    fn given(&self) -> Settings {
        let (baseline, current) = (self.overrides.side(BASELINE), self.overrides.side(CURRENT));
        Settings { baseline, current, ..Settings::default() }.over(&self.options)
    }
}

/// The folder of its current side.
pub fn last_recording(root: &Path) -> PathBuf {
    root.join(DEFAULT_FOLDER).join(recording::CURRENT)
}
