//! Asks the user of a plain LSP client whether a workspace's URLs may be fetched.

use std::sync::Arc;

use flameline_engine::{FetchQuestion, Session};
use flameline_render::format::printable;
use tower_lsp::Client;
use tower_lsp::lsp_types::{MessageActionItem, MessageType};

const ALLOW: &str = "Allow";
const DENY: &str = "Deny";

/// Each is asked once. One that the user dismisses is asked again at the next start.
#[derive(Default)]
pub struct Questions {
    asked: Vec<FetchQuestion>,
}

impl Questions {
    /// Nothing waits for the answer.
    pub fn ask(&mut self, question: &FetchQuestion, session: &Arc<Session>, client: &Client) {
        if !self.asked.contains(question) {
            self.asked.push(question.clone());
            tokio::spawn(ask(question.clone(), session.clone(), client.clone()));
        }
    }
}

async fn ask(question: FetchQuestion, session: Arc<Session>, client: Client) {
    let urls = printable(&question.labels().join(" and ")).into_owned();
    if question.answer.is_some() {
        let file = question.answer_file().unwrap_or_default();
        let message = format!(
            "Flameline: you denied fetching {urls}. To be asked again, delete {} and restart.",
            file.display()
        );
        return client.show_message(MessageType::INFO, message).await;
    }
    let folder = printable(&question.root.to_string_lossy()).into_owned();
    let credentials = if question.sends_credentials() { ", with your Pyroscope credentials" } else { "" };
    let message =
        format!("Flameline: the flameline.toml in {folder} would fetch {urls}{credentials}. Allow that?");
    let item = |title: &str| MessageActionItem { title: title.to_owned(), properties: Default::default() };
    let chosen =
        client.show_message_request(MessageType::WARNING, message, Some(vec![item(ALLOW), item(DENY)]));
    let problem = match chosen.await {
        Ok(Some(item)) => match session.answer(&question, item.title == ALLOW) {
            Ok(()) => return,
            Err(cause) => format!("your answer cannot be remembered: {cause}"),
        },
        _ => format!(
            "{urls} was not fetched. If your editor cannot ask, give `baseline` and `current` in the server's \
             initialization options."
        ),
    };
    client.show_message(MessageType::WARNING, format!("Flameline: {problem}")).await;
}
