//! The folders and tabs, and which comparison an id leads to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_workspace::settings::{Parsed, Problem, Settings};

use super::{Folder, Tab};
use crate::documents::{Document, parse_path};
use crate::failure::{Failure, Fallible};
use crate::live::{Condition, Keys, Live, Outcome, Shared};

pub type Documents = HashMap<PathBuf, Document>;

#[derive(Default)]
pub struct State {
    /// Never empty once the client has initialized.
    pub folders: Vec<Folder>,
    pub tabs: Vec<Tab>,
    pub documents: Documents,
    /// Counts the changes on the disk to files that have hints.
    pub source_edits: u64,
    pub trusted: bool,
    /// The client's last good options, and what is wrong with its latest.
    pub options: Parsed,
    pub options_problem: Option<Problem>,
    /// What the editor stored for folders that are not open yet.
    pub stored_overrides: Keys,
}

impl State {
    pub fn set_options(&mut self, options: &serde_json::Value) {
        match flameline_workspace::settings::from_json(options) {
            Ok(options) => (self.options, self.options_problem) = (options, None),
            Err(problem) => self.options_problem = Some(problem),
        }
    }

    pub fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    /// The tab `id`, if it has a comparison of its own to change.
    pub fn detached_tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id && !tab.overrides.attached)
    }

    /// The folder `id`, or the folder of the tab `id`.
    pub fn folder(&self, id: &str) -> Fallible<&Folder> {
        Ok(&self.folders[self.folder_index(id)?])
    }

    pub fn folder_mut(&mut self, id: &str) -> Fallible<&mut Folder> {
        let index = self.folder_index(id)?;
        Ok(&mut self.folders[index])
    }

    /// All folders, the innermost of those that hold `path` first.
    pub fn folders_for(&self, path: &Path) -> Vec<&Folder> {
        let mut folders: Vec<_> = self.folders.iter().collect();
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.holds(path).then_some(&folder.root)));
        folders
    }

    pub fn live(&self, id: &str) -> Fallible<&Live> {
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
    pub fn condition(&self, id: &str) -> Fallible<Condition> {
        let mut condition = self.live(id)?.condition();
        condition.outcome.take_if(|outcome| self.tab(id).is_some_and(|tab| !tab.is_shown_by(&outcome.spec)));
        Ok(condition)
    }

    pub fn outcome(&self, id: &str) -> Fallible<Arc<Outcome>> {
        let Condition { outcome, error, .. } = self.condition(id)?;
        outcome.ok_or_else(|| {
            Failure::new(error.map_or("no profile is loaded yet".into(), |error| error.message))
        })
    }

    pub(super) fn reconcile(&mut self, shared: &Arc<Shared>) {
        for (index, folder) in self.folders.iter_mut().enumerate() {
            // The client's options can name only one pair of sides, and that is the first folder's.
            let options = self.options.settings.clone();
            folder.client =
                if index == 0 { options } else { Settings { baseline: None, current: None, ..options } };
            let spec = folder.spec(self.trusted);
            for tab in self.tabs.iter_mut().filter(|tab| tab.folder == folder.id) {
                tab.reconcile(folder, &spec, shared);
            }
            folder.live.follow(spec);
        }
    }

    /// Clients differ in how they escape a URI, so a folder's id is compared as a path.
    fn folder_index(&self, id: &str) -> Fallible<usize> {
        let id = self.tab(id).map_or(id, |tab| &tab.folder);
        let path = parse_path(id);
        let index =
            self.folders.iter().position(|folder| folder.id == id || folder.root.as_ref() == Some(&path));
        index.ok_or_else(|| Failure::new(format!("no comparison has the id `{id}`")))
    }
}
