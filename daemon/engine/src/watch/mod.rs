//! Tells when files have changed.
//!
//! Whether anything changed is always decided by comparing two [`Scan`]s. The system's events only say when
//! to take the next one, and a timer does too, so a lost event or a refused watch merely costs time.

mod interest;
mod system;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use flameline_load::Stamp;
use tokio::sync::Notify;

use interest::Interest;
pub use interest::Target;
pub use system::Watcher;

/// For file systems that accept a watch and send nothing, as network mounts do.
const IDLE_POLL: Duration = Duration::from_secs(2);
/// For when the system refuses a watch.
const FALLBACK_POLL: Duration = Duration::from_millis(250);
/// Lets a burst of events end before the files are looked at.
const SETTLE: Duration = Duration::from_millis(20);

/// The files of some targets at one moment.
#[derive(Clone, Debug, Default)]
pub struct Scan {
    pub files: Vec<(PathBuf, Stamp)>,
    /// Whether no file is in the middle of being written, as far as can be told.
    pub settled: bool,
    /// Why the system would not watch them all.
    pub refusal: Option<String>,
}

/// One party's watches, which end when it is dropped.
pub struct Watch {
    watcher: Arc<Watcher>,
    wake: Arc<Notify>,
}

impl Watch {
    pub fn new(watcher: Arc<Watcher>) -> Self {
        Self { watcher, wake: Arc::default() }
    }

    /// Watches `targets` in place of the last ones, and then looks at them. It blocks.
    pub fn scan(&self, targets: &[Target]) -> Scan {
        let refusal = self.watcher.subscribe(&self.wake, Interest::in_targets(targets));
        let paths = targets.iter().flat_map(|target| &target.files);
        let files: Vec<_> =
            paths.filter_map(|path| Some((path.clone(), Stamp::of(&path.metadata().ok()?)))).collect();
        let settled = files.iter().all(|(_, stamp)| stamp.unsettled_for().is_zero())
            && !self.watcher.is_writing(files.iter().map(|(path, _)| path.as_path()));
        Scan { files, settled, refusal }
    }

    /// Resolves when it is time for the scan after `last`.
    pub async fn due(&self, last: &Scan) {
        if !last.settled {
            return tokio::time::sleep(SETTLE).await;
        }
        let poll = if last.refusal.is_some() { FALLBACK_POLL } else { IDLE_POLL };
        if tokio::time::timeout(poll, self.wake.notified()).await.is_ok() {
            tokio::time::sleep(SETTLE).await;
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.watcher.unsubscribe(&self.wake);
    }
}

#[cfg(test)]
mod tests;
