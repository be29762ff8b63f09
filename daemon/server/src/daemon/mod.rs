//! Everything that the daemon knows: folders, tabs and open documents.

mod folder;
pub mod overrides;
mod pin;
mod settings_watch;
mod state;
mod status;
mod tab;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use flameline_source::Sources;
use flameline_workspace::settings::FILE_NAME;
use parking_lot::Mutex;

pub use folder::Folder;
use overrides::Overrides;
pub use pin::Pin;
pub use state::State;
pub use tab::Tab;

use crate::failure::Fallible;
use crate::live::{Outcome, Shared};
use crate::protocol::ComparisonStatus;

pub struct Daemon {
    /// Never held during a load or across an `await`.
    state: Mutex<State>,
    pub shared: Arc<Shared>,
    client: OnceLock<ClientKind>,
}

/// What the client can do and wants, resolved once.
#[derive(Clone, Copy, Default)]
pub struct ClientKind {
    /// It speaks `flameline/…`, so it gets statuses and reports failures itself.
    pub is_editor: bool,
    pub draws_decorations: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub shows_progress: bool,
    pub watches_files: bool,
}

impl Daemon {
    pub fn new() -> Self {
        Self { state: Mutex::default(), shared: Arc::new(Shared::new()), client: OnceLock::new() }
    }

    pub fn client(&self) -> ClientKind {
        self.client.get().copied().unwrap_or_default()
    }

    pub fn meet(&self, client: ClientKind) {
        _ = self.client.set(client);
    }

    pub fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.state.lock())
    }

    /// Changes the state, and then has every comparison follow it.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        state.reconcile(&self.shared);
        self.shared.changed.notify_one();
        result
    }

    /// Makes a change that a request asks of the comparison `id`, and gives the status that it leaves.
    pub fn change_comparison(
        &self,
        id: &str,
        change: impl FnOnce(&mut State) -> Fallible<()>,
    ) -> Fallible<ComparisonStatus> {
        self.change(change)?;
        self.read(|state| state.status(id))
    }

    /// Reads the state once the tabs have caught up with the loads that ended.
    pub fn read_settled<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        let mut state = self.state.lock();
        state.reconcile(&self.shared);
        read(&state)
    }

    pub fn outcome(&self, id: &str) -> Fallible<Arc<Outcome>> {
        self.read(|state| state.outcome(id))
    }

    /// Changes the documents, which no comparison has to follow.
    pub fn edit<T>(&self, edit: impl FnOnce(&mut state::Documents, &Sources) -> T) -> T {
        edit(&mut self.state.lock().documents, &self.shared.sources())
    }

    /// Makes `wanted`, each an id and a root, the workspace's folders. Those that it has already are kept.
    pub fn set_folders(self: &Arc<Self>, state: &mut State, mut wanted: Vec<(String, Option<PathBuf>)>) {
        if wanted.is_empty() {
            wanted.push((String::new(), None));
        }
        let sources = Sources::new(wanted.iter().filter_map(|(_, root)| root.clone()).collect());
        state.documents.iter().for_each(|(path, document)| sources.set_buffer(path, &document.text));
        self.shared.set_sources(sources);

        let mut old = std::mem::take(&mut state.folders);
        for (id, root) in wanted {
            let kept = old.extract_if(.., |folder| folder.id == id).next();
            kept.iter().for_each(|folder| folder.live.relocate());
            state.folders.push(kept.unwrap_or_else(|| {
                if let Some(root) = &root {
                    tokio::spawn(settings_watch::run(self.clone(), id.clone(), root.join(FILE_NAME)));
                }
                let overrides = Overrides::restore(state.stored_overrides.remove(&id).as_ref());
                Folder::new(id, root, overrides, &self.shared)
            }));
        }
        for tab in state.tabs.iter_mut().filter(|tab| old.iter().any(|gone| gone.id == tab.folder)) {
            tab.folder.clone_from(&state.folders[0].id);
        }
    }
}
