//! Tells the client whatever differs from what it was last told.
//!
//! It is the only sender of news, so the news is in order, and a burst of changes is one message.

mod diagnostics;
mod messages;
mod progress;
mod questions;

use std::collections::HashMap;
use std::sync::Arc;

use flameline_engine::PROGRESS_TICK;
use serde_json::{Value, json};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Notification;

use crate::context::{ClientKind, Context};
use crate::protocol::{AnnotationsChangedParams, ComparisonStatus};
use diagnostics::Diagnostics;
use messages::Messages;
use progress::ProgressBar;
use questions::Questions;

pub async fn run(context: Arc<Context>, client: Client) {
    let (kind, session) = (context.client(), &context.session);
    let mut changes = session.changes();
    let mut told: HashMap<String, ComparisonStatus> = HashMap::new();
    let mut hints = (0, Vec::new());
    let (mut diagnostics, mut messages, mut bar) =
        (Diagnostics::default(), Messages::default(), ProgressBar::default());
    let mut questions = Questions::default();
    loop {
        let (new_hints, mut statuses) = (session.hints_version(), session.statuses());
        if kind.is_editor {
            for status in statuses.iter().filter(|status| told.get(&status.id) != Some(status)) {
                client.send_notification::<Status>(json!(status)).await;
            }
        } else {
            // A load that was refused for want of an answer is no failure to report.
            for (folder, question) in session.fetch_questions() {
                questions.ask(&question, session, &client);
                statuses
                    .iter_mut()
                    .filter(|status| status.id == folder)
                    .for_each(|status| status.error = None);
            }
            for (severity, message) in messages.news(&statuses) {
                client.show_message(severity, message).await;
            }
            if kind.shows_progress {
                bar.show(&client, statuses.iter().find_map(|status| status.loading.as_ref())).await;
            }
        }
        for (uri, diagnostics) in diagnostics.changes(&session.settings_reports()) {
            client.publish_diagnostics(uri, diagnostics, None).await;
        }
        if hints != new_hints {
            hints = new_hints;
            refresh(kind, &client).await;
        }
        let loading = statuses.iter().any(|status| status.loading.is_some());
        told = statuses.into_iter().map(|status| (status.id.clone(), status)).collect();
        tokio::select! {
            _ = changes.changed() => {}
            () = tokio::time::sleep(PROGRESS_TICK), if loading => {}
        }
    }
}

/// A refresh is a request, and a client may answer it late or never, so nothing waits for it.
async fn refresh(kind: ClientKind, client: &Client) {
    if kind.is_editor {
        client.send_notification::<AnnotationsChanged>(json!(AnnotationsChangedParams {})).await;
    }
    if kind.refreshes_hints && !kind.draws_decorations {
        let client = client.clone();
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }
    if kind.refreshes_lenses {
        let client = client.clone();
        tokio::spawn(async move { client.code_lens_refresh().await });
    }
}

enum Status {}

impl Notification for Status {
    const METHOD: &str = "flameline/status";
    type Params = Value;
}

enum AnnotationsChanged {}

impl Notification for AnnotationsChanged {
    const METHOD: &str = "flameline/annotationsChanged";
    type Params = Value;
}
