//! What a plain LSP client, which has no status to look at, is told in so many words.

use flameline_render::format::printable;
use tower_lsp::lsp_types::MessageType;

use crate::daemon::{Folder, State};
use crate::live::LoadFailure;

/// The warnings that call for the user to do something. The rest would only interrupt.
const URGENT: [&str; 5] = ["moved-functions", "ambiguous-sources", "inlined", "polling", "unknown-setting"];

struct Message {
    /// Two messages with the same topic say the same, though their figures may differ.
    topic: String,
    severity: MessageType,
    text: String,
}

/// Each message is given once, and again only if it stopped being true in between.
#[derive(Default)]
pub struct Messages {
    standing: Vec<String>,
}

impl Messages {
    pub fn news(&mut self, state: &State) -> Vec<(MessageType, String)> {
        let mut news = Vec::new();
        let before = std::mem::take(&mut self.standing);
        for Message { topic, severity, text } in
            state.folders.iter().flat_map(|folder| messages(state, folder))
        {
            if !before.contains(&topic) && !self.standing.contains(&topic) {
                news.push((severity, format!("Flameline: {}", printable(&text))));
            }
            self.standing.push(topic);
        }
        news
    }
}

fn messages(state: &State, folder: &Folder) -> Vec<Message> {
    let Ok(status) = state.status(&folder.id) else { return Vec::new() };
    let message = |severity, text: String| Message { topic: text.clone(), severity, text };
    let settings = status.settings_error.map(|error| message(MessageType::ERROR, error));
    let kept = if status.result.is_some() { ". The hints are those of the last good result." } else { "" };
    let load = folder.live.condition().error.map(|LoadFailure { message: text, missing }| match missing {
        true if kept.is_empty() => {
            message(MessageType::INFO, format!("{text}. Hints will appear once it is there."))
        }
        true => message(MessageType::WARNING, format!("{text}{kept}")),
        false => message(MessageType::ERROR, format!("{text}{kept}")),
    });
    let warnings =
        status.warnings.into_iter().filter(|warning| URGENT.contains(&warning.code)).map(|warning| Message {
            topic: if warning.code == "unknown-setting" {
                warning.message.clone()
            } else {
                warning.code.to_owned()
            },
            severity: MessageType::WARNING,
            text: warning.message,
        });
    settings.into_iter().chain(load).chain(warnings).collect()
}
