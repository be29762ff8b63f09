//! `flameline/record`, and its progress.

use flameline_engine::{Error, blocking, record};
use tokio::sync::mpsc;
use tower_lsp::lsp_types::notification::Notification;

use crate::context::{Context, Failure, Fallible};
use crate::protocol::{CancelRecordingParams, ComparisonStatus, RecordParams};
use crate::requests::Handle;

/// So many lines of output may wait for a slow client.
const MOST_WAITING: usize = 4096;

enum Progress {}

impl Notification for Progress {
    type Params = serde_json::Value;
    const METHOD: &str = "flameline/recording";
}

impl Handle for RecordParams {
    async fn handle(self, context: &Context) -> Fallible<Option<ComparisonStatus>> {
        let Self { id, command, against, out, build, profiler, runs } = self;
        let plain = record::Request::new(vec![command], Default::default());
        let what = record::Request { against: Some(against), out, build, profiler, runs, ..plain };
        let (sender, mut events) = mpsc::channel(MOST_WAITING);
        let report = async {
            while let Some(event) = events.recv().await {
                context.peer.send_notification::<Progress>(serde_json::json!(event)).await;
            }
        };
        match tokio::join!(context.session.record(&id, what, sender), report).0 {
            Err(Error::Record(error)) => Err(Failure(error.with_names(setting_for))),
            status => Ok(status?),
        }
    }
}

impl Handle for CancelRecordingParams {
    async fn handle(self, context: &Context) -> Fallible<()> {
        let session = context.session.clone();
        let stop = move || {
            session.stop_recording();
            Ok(())
        };
        Ok(blocking(stop).await?)
    }
}

fn setting_for(flag: &str) -> Option<String> {
    match flag {
        "against" => Some("comparing with a revision".to_owned()),
        "build" | "profiler" => Some(format!("the setting `flameline.record.{flag}`")),
        _ => None,
    }
}
