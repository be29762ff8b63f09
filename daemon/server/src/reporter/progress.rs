//! A long load, as LSP's own progress, for a client that gets no statuses.

use std::time::{Duration, Instant};

use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use flameline_engine::{LoadingStatus, PROGRESS_TICK};

/// A shorter load would only flicker.
const DELAY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct ProgressBar {
    loading_since: Option<Instant>,
    shown: Option<ProgressToken>,
    count: u32,
}

impl ProgressBar {
    pub async fn show(&mut self, client: &Client, loading: Option<&LoadingStatus>) {
        let Some(loading) = loading else {
            self.loading_since = None;
            if let Some(token) = self.shown.take() {
                send(client, token, WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
            }
            return;
        };
        let message = Some(loading.message.clone());
        let percentage = loading.fraction.map(|fraction| (fraction * 100.0) as u32);
        if let Some(token) = self.shown.clone() {
            let report = WorkDoneProgressReport { cancellable: None, message, percentage };
            send(client, token, WorkDoneProgress::Report(report)).await;
        } else if self.loading_since.get_or_insert_with(Instant::now).elapsed() >= DELAY {
            self.shown = self.create(client).await;
            if let Some(token) = self.shown.clone() {
                let begin = WorkDoneProgressBegin {
                    title: "Flameline".into(),
                    cancellable: None,
                    message,
                    percentage,
                };
                send(client, token, WorkDoneProgress::Begin(begin)).await;
            }
        }
    }

    /// A client that is slow to agree must not hold up the news that the load has ended.
    async fn create(&mut self, client: &Client) -> Option<ProgressToken> {
        self.count += 1;
        self.loading_since = None;
        let token = ProgressToken::String(format!("flameline/load/{}", self.count));
        let (client, params) = (client.clone(), WorkDoneProgressCreateParams { token: token.clone() });
        let created =
            tokio::spawn(async move { client.send_request::<WorkDoneProgressCreate>(params).await });
        matches!(tokio::time::timeout(PROGRESS_TICK, created).await, Ok(Ok(Ok(())))).then_some(token)
    }
}

async fn send(client: &Client, token: ProgressToken, progress: WorkDoneProgress) {
    client
        .send_notification::<Progress>(ProgressParams {
            token,
            value: ProgressParamsValue::WorkDone(progress),
        })
        .await;
}
