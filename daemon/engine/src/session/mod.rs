//! The comparisons of a program that keeps running.
//!
//! Each workspace folder has one active comparison, which feeds the hints and has the folder's id. A tab
//! opens one more, under an id of the caller's choosing. Where only a folder makes sense, a tab's id stands
//! for its folder.

mod folder;
mod overrides;
mod recording;
mod settings_watch;
mod state;
mod status;
mod trust;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use flameline_analysis::Matching;
use flameline_blame::hints::Jump;
use flameline_load::settings::{self, Settings};
use flameline_source::{Sources, path_map_entry};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;

use crate::error::{Error, Result, blocking};
use crate::live::{Command, Shared};
use crate::memory;
use crate::outcome::Outcome;
use crate::recorder::Recorder;
use crate::request::Request;
use crate::spec::Keys;
use flameline_load::Loader;
use flameline_store::pin::Pin;
use folder::Folder;
pub use folder::FolderRoot;
use overrides::{MATCH, Overrides};
pub use recording::RecordingEvent;
use state::{State, Tab, path_in};
pub use status::{ComparisonStatus, LoadingStatus, ResultStatus, SettingsReport, SideStatus};
pub use trust::{FetchQuestion, Trust};

/// How often a load's progress is looked at.
pub const PROGRESS_TICK: Duration = Duration::from_millis(100);

/// It needs a tokio runtime, and [`Session::set_folders`] before any comparison. A call that changes a
/// comparison returns at once with its status, and the load follows.
pub struct Session {
    /// Never held during a load or across an `await`.
    state: Mutex<State>,
    shared: Arc<Shared>,
    recorder: Arc<Recorder>,
}

pub struct NewTab {
    pub id: String,
    pub baseline: Option<Vec<String>>,
    pub current: Vec<String>,
    /// By default, the folder that holds the profile, or else the first.
    pub folder: Option<String>,
    /// The tab's last [`ComparisonStatus::overrides`], after a restart.
    pub overrides: Option<Value>,
}

/// Setting up.
impl Session {
    pub fn new() -> Arc<Self> {
        memory::configure();
        Arc::new(Self { state: Mutex::default(), shared: Arc::new(Shared::new()), recorder: Arc::default() })
    }

    /// Follows the sides of a command, and gives the id of their comparison once it has loaded. Only a profile that
    /// `flameline.toml` names may be missing.
    pub async fn of_command(request: &Request) -> Result<(Arc<Self>, String)> {
        let root = std::path::absolute(request.resolve()?.0.root)?;
        let (session, settings, id) = (Self::new(), request.settings()?, root.display().to_string());
        let is_typed = settings.current.is_some();
        session.change(|state| {
            (state.options.settings, state.trust) = (settings, Trust::Granted);
            session.replace_folders(state, vec![FolderRoot { id: id.clone(), path: Some(root) }]);
            state.folders[0].is_of_command = true;
            state.folders[0].pin.take_if(|_| is_typed);
        });
        session.first_loads().await;
        match session.outcome(&id) {
            Err(Error::LastLoad(error)) if is_typed || !error.is_missing() => Err(Error::LastLoad(error)),
            _ => Ok((session, id)),
        }
    }

    /// Keys of `flameline.toml`, which win over the file. Bad ones are reported in the statuses.
    pub fn set_options(&self, options: &Value) {
        self.change(|state| match settings::from_json(options) {
            Ok(options) => (state.options, state.options_problem) = (options, None),
            Err(problem) => state.options_problem = Some(problem),
        });
    }

    /// Whether URLs may be fetched. At first they may not.
    pub fn set_trust(&self, trust: Trust) {
        self.change(|state| state.trust = trust);
    }

    /// Under [`Trust::Ask`], what keeps a folder from fetching: a question that is open, or was refused.
    pub fn fetch_questions(&self) -> Vec<(String, FetchQuestion)> {
        let state = self.state.lock();
        let held_up = state.folders.iter().filter(|it| state.trust == Trust::Ask && !it.live.spec().network);
        held_up
            .filter_map(|it| Some((it.root.id.clone(), it.question_for(it.live.spec())?.clone())))
            .collect()
    }

    /// The answer applies even if it cannot be stored.
    pub fn answer(&self, question: &FetchQuestion, allowed: bool) -> Result<()> {
        let stored = question.remember(allowed);
        self.change(|state| {
            let open = state.folders.iter_mut().filter_map(|folder| folder.question.as_mut());
            open.filter(|open| *open == question).for_each(|open| open.answer = Some(allowed));
        });
        Ok(stored?)
    }

    /// The last [`ComparisonStatus::overrides`] of folders that are yet to be set, by id.
    pub fn restore(&self, overrides: Keys) {
        self.state.lock().stored_overrides = overrides;
    }

    pub fn folders(&self) -> Vec<FolderRoot> {
        self.state.lock().folders.iter().map(|folder| folder.root.clone()).collect()
    }

    /// Folders that it has already are kept. With none, there is one without a path, whose id is `""`.
    pub fn set_folders(self: &Arc<Self>, mut roots: Vec<FolderRoot>) {
        if roots.is_empty() {
            roots.push(FolderRoot::default());
        }
        self.change(|state| self.replace_folders(state, roots));
    }
}

/// Choosing what is compared.
impl Session {
    /// A new tab's profile becomes the current side of a folder that has none.
    pub fn open(&self, tab: NewTab) -> Result<ComparisonStatus> {
        let NewTab { id, baseline, current, folder, overrides } = tab;
        self.change_comparison(&id.clone(), |state| {
            let first = current.first().ok_or(Error::EmptySide)?;
            if state.tab(&id).is_none() && state.folder(&id).is_ok() {
                return Err(Error::IdOfFolder(id));
            }
            let folder = folder.unwrap_or_else(|| state.folders_for(&path_in(first))[0].root.id.clone());
            let folder = state.folder_mut(&folder)?;
            let active = folder.live.spec();
            let is_the_baseline = baseline.is_none() && active.is_same_side(&active.baseline, &current);
            if overrides.is_none() && active.current.is_empty() && !is_the_baseline {
                folder.set_sides(baseline.clone(), Some(current.clone()))?;
            }
            let (folder, overrides) = (folder.root.id.clone(), Overrides::restore(overrides.as_ref()));
            state.tabs.retain(|old| old.id != id);
            let baseline = baseline.unwrap_or_default();
            state.tabs.push(Tab { id, folder, baseline, current, overrides, own: None });
            Ok(())
        })
    }

    pub fn close(&self, id: &str) {
        self.change(|state| state.tabs.retain(|tab| tab.id != id));
    }

    /// Sets a folder's sides. `None` leaves one, and an empty list removes it. `matching` goes with these sides.
    pub fn set_sides(
        &self,
        id: &str,
        baseline: Option<Vec<String>>,
        current: Option<Vec<String>>,
        matching: Option<Matching>,
    ) -> Result<ComparisonStatus> {
        // A slip of the hand must not cost the user a comparison that works.
        if let Some(outcome) = self.state.lock().folder(id)?.live.outcome() {
            let loader = Loader::new(&outcome.spec.root, &outcome.spec.settings);
            baseline.iter().chain(&current).flatten().try_for_each(|side| loader.require_profile(side))?;
        }
        self.change_comparison(id, |state| {
            let current = current.or_else(|| state.next_current(id, baseline.as_deref()?));
            let folder = state.folder_mut(id)?;
            folder.set_sides(baseline, current)?;
            if let Some(matching) = matching {
                folder.choose(MATCH, matching.as_str());
                folder.overrides.match_of_sides = true;
            }
            Ok(())
        })
    }

    /// Sets keys such as `basis` or `thread`. `null` returns one to its default.
    pub fn set_choices(&self, id: &str, choices: Keys) -> Result<ComparisonStatus> {
        let choices = overrides::checked_choices(choices)?;
        self.change_comparison(id, |state| {
            let Some(tab) = state.detached_tab_mut(id) else {
                return state.folder_mut(id)?.set_choices(choices);
            };
            choices.into_iter().for_each(|(key, value)| tab.overrides.set(&key, value, &Settings::default()));
            Ok(())
        })
    }

    pub fn swap(&self, id: &str) -> Result<ComparisonStatus> {
        self.change_comparison(id, |state| {
            if let Some(Tab { overrides, own: Some(own), .. }) = state.detached_tab_mut(id) {
                return overrides.swap(own, &Settings::default());
            }
            let Folder { overrides, live, file, .. } = state.folder_mut(id)?;
            overrides.swap(live, &file.settings)
        })
    }

    /// Keeps a copy of a folder's baseline (with none, of its current side) as the baseline from now on.
    pub async fn pin(&self, id: &str) -> Result<ComparisonStatus> {
        let (root, outcome, pin) = self.change(|state| -> Result<_> {
            let outcome = state.outcome(&state.folder(id)?.root.id)?;
            let folder = state.folder_mut(id)?;
            folder.name_sides_as_shown();
            Ok((folder.storage()?.to_owned(), outcome, Pin { instead_of: folder.baseline_setting() }))
        })?;
        let pin = blocking(move || outcome.pin(&pin, &root).map(|()| pin)).await?;
        self.change_comparison(id, |state| state.folder_mut(id).map(|folder| folder.set_pin(pin)))
    }

    pub fn unpin(&self, id: &str) -> Result<ComparisonStatus> {
        self.change_comparison(id, |state| state.folder_mut(id)?.unpin())
    }

    /// Stops a load. The last good result stays.
    pub fn cancel(&self, id: &str) -> Result<ComparisonStatus> {
        self.change_comparison(id, |state| state.live(id).map(|live| live.send(Command::Cancel)))
    }

    /// Reads and fetches everything again.
    pub fn reload(&self, id: &str) -> Result<ComparisonStatus> {
        self.change_comparison(id, |state| state.live(id).map(|live| live.send(Command::Reload)))
    }
}

/// Reading.
impl Session {
    /// Wakes whenever a status, the hints or a settings report may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.shared.changed.subscribe()
    }

    /// The folders' come first.
    pub fn statuses(&self) -> Vec<ComparisonStatus> {
        let mut state = self.state.lock();
        // A tab joins the active comparison once that has loaded.
        state.reconcile(&self.shared);
        state.statuses()
    }

    /// Waits until a comparison's status is another than `last`.
    pub async fn next_status(&self, id: &str, last: Option<&ComparisonStatus>) -> Result<ComparisonStatus> {
        let mut changes = self.changes();
        loop {
            let status = self.state.lock().status(id)?;
            if last != Some(&status) {
                return Ok(status);
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = tokio::time::sleep(PROGRESS_TICK), if status.loading.is_some() => {}
            }
        }
    }

    pub fn settings_reports(&self) -> Vec<SettingsReport> {
        self.state.lock().settings_reports()
    }

    /// The last good result, which answers every question about the comparison.
    pub fn outcome(&self, id: &str) -> Result<Arc<Outcome>> {
        self.state.lock().outcome(id)
    }

    /// Each folder's id and active result. The innermost folder that holds `path` comes first.
    pub fn outcomes_for(&self, path: &Path) -> Vec<(String, Arc<Outcome>)> {
        let state = self.state.lock();
        let folders = state.folders_for(path).into_iter();
        folders.filter_map(|folder| Some((folder.root.id.clone(), folder.live.outcome()?))).collect()
    }

    /// Resolves once each folder has a result, or has nothing left to load.
    pub async fn first_loads(&self) {
        let until_loaded = |folder: &Folder| folder.live.until(|now| now.outcome.is_some() || !now.is_busy());
        let loads: Vec<_> = self.state.lock().folders.iter().map(until_loaded).collect();
        for load in loads {
            load.await;
        }
    }

    /// Differs whenever the hints of some file may, other than through [`Session::edit_buffer`].
    pub fn hints_version(&self) -> (u64, Vec<u64>) {
        let state = self.state.lock();
        let outcomes = state.folders.iter().filter_map(|folder| folder.live.outcome());
        (state.source_edits, outcomes.map(|outcome| outcome.serial).collect())
    }
}

/// Source files.
impl Session {
    /// Changes the text that stands in for a file on the disk. A new buffer starts empty.
    pub fn edit_buffer(&self, path: &Path, edit: impl FnOnce(&mut String)) {
        let mut state = self.state.lock();
        let text = state.buffers.entry(path.to_owned()).or_default();
        edit(text);
        self.sources().set_buffer(path, text);
    }

    pub fn close_buffer(&self, path: &Path) {
        self.state.lock().buffers.remove(path);
        self.sources().close_buffer(path);
    }

    /// Files may have been made or removed, so functions may now be found elsewhere.
    pub async fn index_files(&self, paths: Vec<PathBuf>) {
        let sources = self.sources();
        if matches!(blocking(move || Ok(sources.files_changed(&paths))).await, Ok(true)) {
            self.state.lock().lives().for_each(|live| live.send(Command::Relocate));
        }
    }

    /// Files were saved, made or removed, as by a branch switch.
    pub async fn files_changed(&self, paths: Vec<PathBuf>) {
        self.index_files(paths.clone()).await;
        let outcomes = self.outcomes_for(Path::new(""));
        let have_hints = blocking(move || {
            let mut files = outcomes.iter().map(|(_, outcome)| outcome.hints().files());
            Ok(files.any(|files| paths.iter().any(|path| files.binary_search(path).is_ok())))
        });
        if matches!(have_hints.await, Ok(true)) {
            self.change(|state| state.source_edits += 1);
        }
    }

    /// Notes in the path map of `flameline.toml` that a row's function is in `file`, and locates it again.
    pub async fn pick_source(&self, id: &str, generation: u64, row: u32, file: &Path) -> Result<Jump> {
        let locate = async || {
            let outcome = self.outcome(id)?;
            blocking(move || outcome.locate(generation, row)).await
        };
        let recorded = match locate().await? {
            found @ (Jump::Found { .. } | Jump::Gone { .. }) => return Ok(found),
            Jump::Ambiguous { recorded, .. } => recorded,
            Jump::NotFound { recorded, .. } => recorded.ok_or(Error::NoRecordedPath)?,
        };
        self.change_comparison(id, |state| {
            let folder = state.folder_mut(id)?;
            let (from, to) = path_map_entry(&recorded, file, folder.storage()?);
            settings::set_path_map_entry(folder.storage()?, &from, &to)?;
            folder.read_settings();
            Ok(())
        })?;
        let loaded = self.state.lock().live(id)?.until(|now| !now.is_busy());
        loaded.await;
        locate().await
    }
}

impl Session {
    fn replace_folders(self: &Arc<Self>, state: &mut State, roots: Vec<FolderRoot>) {
        let sources = Sources::new(roots.iter().filter_map(|root| root.path.clone()).collect());
        state.buffers.iter().for_each(|(path, text)| sources.set_buffer(path, text));
        *self.shared.sources.lock() = Arc::new(sources);

        let mut old = std::mem::take(&mut state.folders);
        for root in roots {
            let kept = old.extract_if(.., |folder| folder.root == root).next();
            kept.iter().for_each(|folder| folder.live.send(Command::Relocate));
            state.folders.push(kept.unwrap_or_else(|| {
                if let Some(path) = &root.path {
                    tokio::spawn(self.clone().watch_settings(root.id.clone(), path.clone()));
                }
                let overrides = Overrides::restore(state.stored_overrides.remove(&root.id).as_ref());
                Folder::new(root, overrides, &self.shared)
            }));
        }
        for tab in state.tabs.iter_mut().filter(|tab| old.iter().any(|gone| gone.root.id == tab.folder)) {
            tab.folder.clone_from(&state.folders[0].root.id);
        }
    }

    fn sources(&self) -> Arc<Sources> {
        self.shared.sources.lock().clone()
    }

    /// Changes the state, and then has every comparison follow it.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        state.reconcile(&self.shared);
        self.shared.changed.send_replace(());
        result
    }

    fn change_comparison(
        &self,
        id: &str,
        change: impl FnOnce(&mut State) -> Result<()>,
    ) -> Result<ComparisonStatus> {
        self.change(change)?;
        self.state.lock().status(id)
    }
}
