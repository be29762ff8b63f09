//! The one owner of folders and tabs: it decides which comparison each of them shows.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_analysis::Choices;
use flameline_load::Argument;
use flameline_load::settings::{Parsed, Problem, Settings};

use super::folder::Folder;
use super::overrides::Overrides;
use super::trust::Trust;
use crate::error::{Error, Result};
use crate::live::{Condition, Live, Shared};
use crate::outcome::Outcome;
use crate::spec::{Keys, Spec};

#[derive(Default)]
pub struct State {
    /// Never empty once the folders have been set.
    pub folders: Vec<Folder>,
    pub tabs: Vec<Tab>,
    /// The text of the files that are open in an editor.
    pub buffers: HashMap<PathBuf, String>,
    /// Counts the changes on the disk to files that have hints.
    pub source_edits: u64,
    pub trust: Trust,
    /// The client's last good options, and what is wrong with its latest.
    pub options: Parsed,
    pub options_problem: Option<Problem>,
    /// What the editor stored for folders that are not open yet.
    pub stored_overrides: Keys,
}

/// A comparison of its own, or a window on its folder's active one.
pub struct Tab {
    pub id: String,
    pub folder: String,
    pub baseline: Vec<String>,
    pub current: Vec<String>,
    /// Its own choices, which apply while it does not show the active comparison.
    pub overrides: Overrides,
    /// `None` while it shows the active comparison.
    pub own: Option<Live>,
}

impl State {
    pub fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    /// The tab `id`, if it has a comparison of its own to change.
    pub fn detached_tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id && !tab.overrides.attached)
    }

    /// The folder `id`, or the folder of the tab `id`.
    pub fn folder(&self, id: &str) -> Result<&Folder> {
        Ok(&self.folders[self.folder_index(id)?])
    }

    pub fn folder_mut(&mut self, id: &str) -> Result<&mut Folder> {
        let index = self.folder_index(id)?;
        Ok(&mut self.folders[index])
    }

    /// All folders, the innermost of those that hold `path` first.
    pub fn folders_for(&self, path: &Path) -> Vec<&Folder> {
        let mut folders: Vec<_> = self.folders.iter().collect();
        folders.sort_by_key(|folder| {
            std::cmp::Reverse(folder.root.path.as_ref().filter(|root| path.starts_with(root)))
        });
        folders
    }

    pub fn live(&self, id: &str) -> Result<&Live> {
        match self.tab(id).and_then(|tab| tab.own.as_ref()) {
            Some(own) => Ok(own),
            None => Ok(&self.folder(id)?.live),
        }
    }

    pub fn lives(&self) -> impl Iterator<Item = &Live> {
        let own = self.tabs.iter().filter_map(|tab| tab.own.as_ref());
        self.folders.iter().map(|folder| &folder.live).chain(own)
    }

    /// A tab is never shown a result that the active comparison has kept from other profiles.
    pub fn condition(&self, id: &str) -> Result<Condition> {
        let mut condition = self.live(id)?.condition();
        condition.outcome.take_if(|outcome| self.tab(id).is_some_and(|tab| !tab.is_part_of(&outcome.spec)));
        Ok(condition)
    }

    pub fn outcome(&self, id: &str) -> Result<Arc<Outcome>> {
        let Condition { outcome, error, .. } = self.condition(id)?;
        outcome.ok_or_else(|| error.map_or(Error::NotLoaded, Error::LastLoad))
    }

    /// When the current side becomes the `baseline`, the profile that was opened last takes its place.
    pub fn next_current(&self, id: &str, baseline: &[String]) -> Option<Vec<String>> {
        let Folder { root, live, .. } = self.folder(id).ok()?;
        let (spec, current) = (live.spec(), live.spec().named_sides()[1]);
        let is_one_side = |tab: &Tab| {
            let outcome = tab.own.as_ref().map(Live::outcome);
            outcome.is_some_and(|outcome| outcome.is_none_or(|it| it.sides.baseline.is_none()))
        };
        let is_free = !baseline.is_empty() && (current.is_empty() || spec.is_same_side(baseline, current));
        let mut tabs = self.tabs.iter().rev().filter(|tab| is_free && tab.folder == root.id);
        tabs.find(|tab| is_one_side(tab) && !spec.is_same_side(&tab.current, baseline))
            .map(|tab| tab.current.clone())
    }

    /// Has every comparison follow its settings, and every tab join or leave the active comparison.
    pub fn reconcile(&mut self, shared: &Arc<Shared>) {
        for (index, folder) in self.folders.iter_mut().enumerate() {
            // The client's options can name only one pair of sides, and that is the first folder's.
            let options = self.options.settings.clone();
            folder.options =
                if index == 0 { options } else { Settings { baseline: None, current: None, ..options } };
            let spec = folder.spec(self.trust);
            // Tabs come first, while the result that one has been showing is still there to carry over.
            for tab in self.tabs.iter_mut().filter(|tab| tab.folder == folder.root.id) {
                tab.reconcile(&folder.live, &spec, shared);
            }
            folder.live.follow(spec);
        }
    }

    /// Clients differ in how they escape a URI, so a folder's id is compared as a path too.
    fn folder_index(&self, id: &str) -> Result<usize> {
        let id = self.tab(id).map_or(id, |tab| &tab.folder);
        let path = path_in(id);
        let is_it = |Folder { root, .. }: &Folder| root.id == id || root.path.as_ref() == Some(&path);
        self.folders.iter().position(is_it).ok_or_else(|| Error::UnknownId(id.to_owned()))
    }
}

/// The path that a profile argument or a folder's id names, which is empty for a URL.
pub fn path_in(text: &str) -> PathBuf {
    Argument::parse(text, Path::new("")).path().map(Path::to_owned).unwrap_or_default()
}

impl Tab {
    /// `active` is the folder's comparison, and `next` the spec that it is about to follow.
    fn reconcile(&mut self, active: &Live, next: &Spec, shared: &Arc<Shared>) {
        // A tab stays attached through a swap, but a baseline that is merely opened is shown alone.
        self.overrides.attached = self.is_part_of(next)
            && (self.overrides.attached
                || !self.baseline.is_empty()
                || next.is_same_side(next.named_sides()[1], &self.current));
        let outcome = active.outcome().filter(|outcome| self.is_part_of(&outcome.spec));
        if self.overrides.attached {
            let failed = active.spec() == next && !active.condition().is_busy();
            self.own.take_if(|_| outcome.is_some() || failed);
            return;
        }
        let spec = self.own_spec(next);
        match &mut self.own {
            Some(own) => own.follow(spec),
            None => self.own = Some(Live::start(spec, outcome, shared)),
        }
    }

    /// Whether each of its sides is a side of `spec`.
    fn is_part_of(&self, spec: &Spec) -> bool {
        let has = |side| spec.is_same_side(&spec.current, side) || spec.is_same_side(&spec.baseline, side);
        !spec.current.is_empty() && has(&self.current) && (self.baseline.is_empty() || has(&self.baseline))
    }

    /// Threads and value types belong to one profile, so the folder's are not inherited.
    fn own_spec(&self, active: &Spec) -> Spec {
        let Choices { matching, basis, metric, unit, .. } = active.settings.choices;
        let choices = Choices { matching, basis, metric, unit, ..Choices::default() };
        let inherited = Settings { choices, ..active.settings.clone() };
        Spec {
            baseline: self.baseline.clone(),
            current: self.current.clone(),
            previous: false,
            swapped: self.overrides.swapped,
            chosen: self.overrides.choices(),
            network: active.network,
            ..Spec::new(&active.root, &Settings::default(), &inherited)
        }
    }
}
