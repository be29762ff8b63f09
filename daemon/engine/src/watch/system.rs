//! The daemon's one connection to the system's file events.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, ModifyKind};
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::interest::Interest;

/// How long a writer may pause, with the file open, before what it has written is taken as a version.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Only inotify reports that a writer has closed a file.
const REPORTS_CLOSE: bool = cfg!(target_os = "linux");

pub struct Watcher {
    system: Mutex<System>,
    /// Taken by the thread that delivers events, so it is never held during a call to the system.
    listeners: Arc<Mutex<Listeners>>,
}

impl Watcher {
    pub fn new() -> Self {
        Self::of_kind::<RecommendedWatcher>()
    }

    pub(super) fn of_kind<Kind: notify::Watcher + Send + 'static>() -> Self {
        let listeners = Arc::new(Mutex::new(Listeners::default()));
        let hearing = listeners.clone();
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let events = match Kind::new(move |event| hearing.lock().hear(event), config) {
            Ok(events) => Ok(Box::new(events) as Box<dyn notify::Watcher + Send>),
            Err(error) => Err(error.to_string()),
        };
        Self { system: Mutex::new(System { events, watched: HashMap::new() }), listeners }
    }

    /// Replaces the interest of whoever waits on `wake`. Returns why it cannot be watched in full.
    pub(super) fn subscribe(&self, wake: &Arc<Notify>, interest: Interest) -> Option<String> {
        let own: HashSet<_> = interest.folders().map(Path::to_owned).collect();
        let mut system = self.system.lock();
        let (wanted, gone) = {
            let mut listeners = self.listeners.lock();
            listeners.remove(wake);
            listeners.interests.push((wake.clone(), interest));
            (listeners.folders(), std::mem::take(&mut listeners.gone))
        };
        system.keep(|folder| wanted.contains(folder) && !gone.contains(folder));
        own.iter().filter_map(|folder| system.watch(folder).err()).last()
    }

    /// Its folders are released by the next scan.
    pub(super) fn unsubscribe(&self, wake: &Arc<Notify>) {
        self.listeners.lock().remove(wake);
    }

    /// Whether a writer has changed one of `files` lately, and not closed it.
    pub(super) fn is_writing<'a>(&self, mut files: impl Iterator<Item = &'a Path>) -> bool {
        if !REPORTS_CLOSE {
            return false;
        }
        self.system.lock().deliver_pending();
        let writing: HashSet<_> = {
            let mut listeners = self.listeners.lock();
            listeners.writing.retain(|_, written| written.elapsed() < LONGEST_PAUSE);
            listeners.writing.keys().cloned().collect()
        };
        !writing.is_empty() && files.any(|file| file.canonicalize().is_ok_and(|file| writing.contains(&file)))
    }
}

struct System {
    events: Result<Box<dyn notify::Watcher + Send>, String>,
    /// Each with its time of birth, which tells it from a later folder of the same name.
    watched: HashMap<PathBuf, Option<SystemTime>>,
}

impl System {
    fn watch(&mut self, folder: &Path) -> Result<(), String> {
        let born = folder.metadata().and_then(|metadata| metadata.created()).ok();
        if self.watched.get(folder) == Some(&born) {
            return Ok(());
        }
        self.keep(|watched| watched != folder);
        let events = self.events.as_mut().map_err(|cause| cause.clone())?;
        match events.watch(folder, RecursiveMode::NonRecursive) {
            Ok(()) => _ = self.watched.insert(folder.to_owned(), born),
            Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                return Err("the system's limit on watches is reached".to_owned());
            }
            Err(error) if folder.exists() => return Err(error.to_string()),
            Err(_) => {}
        }
        Ok(())
    }

    fn keep(&mut self, wanted: impl Fn(&Path) -> bool) {
        let Ok(events) = &mut self.events else { return };
        for (folder, _) in self.watched.extract_if(|folder, _| !wanted(folder)) {
            // The system has already dropped the watch of a folder that was removed.
            _ = events.unwatch(&folder);
        }
    }

    /// The thread that answers these calls also delivers the events. Once it has answered a second time, it
    /// has handled all that were pending at the first.
    fn deliver_pending(&self) {
        if let Ok(events) = &self.events {
            _ = (events.watched_paths(), events.watched_paths());
        }
    }
}

#[derive(Default)]
struct Listeners {
    interests: Vec<(Arc<Notify>, Interest)>,
    /// The files that a writer has open, with the time of its last write.
    writing: HashMap<PathBuf, Instant>,
    /// The paths that were removed or renamed. A watch on one of them is worthless.
    gone: HashSet<PathBuf>,
}

impl Listeners {
    fn hear(&mut self, event: notify::Result<Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            return self.interests.iter().for_each(|(wake, _)| wake.notify_one());
        };
        for path in event.paths {
            let concerned = self.interests.iter().filter(|(_, interest)| interest.concerns(&path));
            if concerned.map(|(wake, _)| wake.notify_one()).count() == 0 {
                continue;
            }
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if REPORTS_CLOSE => {
                    self.writing.insert(path, Instant::now());
                }
                EventKind::Access(AccessKind::Close(_)) => _ = self.writing.remove(&path),
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.writing.remove(&path);
                    self.gone.insert(path);
                }
                _ => {}
            }
        }
    }

    fn remove(&mut self, wake: &Arc<Notify>) {
        self.interests.retain(|(other, _)| !Arc::ptr_eq(other, wake));
    }

    fn folders(&self) -> HashSet<PathBuf> {
        self.interests.iter().flat_map(|(_, interest)| interest.folders()).map(Path::to_owned).collect()
    }
}
