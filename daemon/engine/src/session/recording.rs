//! Records a folder's command, and makes the recording its active comparison.

use std::sync::Arc;

use flameline_record::{self as record, Observer};
use serde::Serialize;
use tokio::sync::mpsc;
use ts_rs::TS;

use super::{ComparisonStatus, Session, Trust};
use crate::error::{Error, Result, blocking};
use crate::recorder::Recorder;

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
#[ts(export, rename = "RecordingProgress")]
pub enum RecordingEvent {
    /// A step begins, after `done` of `total`. The total grows when runs are added.
    Step { done: usize, total: usize, message: String },
    /// The headline as far as it is known. Its proof follows.
    Answer { headline: String },
    /// What the command or its build printed, or a note of the recorder's.
    Output { line: String },
}

struct Listener {
    recorder: Arc<Recorder>,
    events: mpsc::Sender<RecordingEvent>,
}

impl Session {
    /// Runs `what` in the folder, whatever folder it names. It resolves once the result has loaded, or with `None`
    /// once a cancelled recording has cleaned up. Dropping the receiver of `events` cancels it too.
    pub async fn record(
        &self,
        id: &str,
        what: record::Request,
        events: mpsc::Sender<RecordingEvent>,
    ) -> Result<Option<ComparisonStatus>> {
        let folder = self.change(|state| match state.trust {
            Trust::Refused => Err(Error::Untrusted),
            _ => Ok(state.folder(id)?.storage()?.to_owned()),
        })?;
        let (recorder, what) = (self.recorder.clone(), record::Request { folder, ..what });
        let listener = Arc::new(Listener { recorder: recorder.clone(), events });
        let recorded = match blocking(move || Ok(recorder.record(&what, listener))).await? {
            Err(record::Error::Cancelled) => return Ok(None),
            recorded => recorded?,
        };
        let side = |path: &std::path::PathBuf| path.to_string_lossy().into_owned();
        self.set_sides(
            id,
            Some(Vec::from_iter(recorded.baseline.as_ref().map(side))),
            Some(vec![side(&recorded.current)]),
            None,
        )?;
        // The sides may be the same folders as before, with files that no scan has seen yet.
        self.reload(id)?;
        let loaded = self.state.lock().live(id)?.until(|now| !now.is_busy());
        loaded.await;
        self.state.lock().status(id).map(Some)
    }

    /// Cancels a recording that is under way, and blocks until it has cleaned up.
    pub fn stop_recording(&self) {
        self.recorder.stop();
    }
}

/// An event that finds the channel full is dropped, so that a slow client never holds up the command that is timed.
impl Observer for Listener {
    fn step(&self, done: usize, total: usize, message: &str) {
        _ = self.events.try_send(RecordingEvent::Step { done, total, message: message.to_owned() });
    }

    fn note(&self, message: &str) {
        self.output(message.as_bytes());
    }

    fn first_answer(&self, headline: &str) {
        _ = self.events.try_send(RecordingEvent::Answer { headline: headline.to_owned() });
    }

    fn output(&self, line: &[u8]) {
        _ = self
            .events
            .try_send(RecordingEvent::Output { line: String::from_utf8_lossy(line).trim_end().to_owned() });
    }

    fn is_cancelled(&self) -> bool {
        self.recorder.is_stopping() || self.events.is_closed()
    }
}
