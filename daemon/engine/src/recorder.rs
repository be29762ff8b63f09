//! Recording in a program that keeps running.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use flameline_record::{self as record, Observer, Recorded};
use parking_lot::Mutex;

use crate::request::Request;
use crate::spec::Baseline;

/// Lets one recording run at a time, since two would slow each other and write to one folder.
#[derive(Default)]
pub struct Recorder {
    turn: Mutex<()>,
    is_stopping: AtomicBool,
}

impl Recorder {
    /// Blocks. The observer has to be cancelled while the recorder [is stopping](Self::is_stopping).
    pub fn record(
        &self,
        what: &record::Request,
        observer: Arc<dyn Observer>,
    ) -> Result<Recorded, record::Error> {
        let _turn = self.turn.lock();
        let asked = Request::new(Vec::new(), Baseline::Required);
        Request { root: Some(what.folder.clone()), ..asked }.record(what, observer)
    }

    /// Cancels a recording that is under way, and blocks until it has cleaned up.
    pub fn stop(&self) {
        self.is_stopping.store(true, Relaxed);
        let _turn = self.turn.lock();
        self.is_stopping.store(false, Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }
}
