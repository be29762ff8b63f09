//! The messages for a plain LSP client, which gets no statuses.

use flameline_engine::ComparisonStatus;
use flameline_render::format::printable;
use tower_lsp::lsp_types::MessageType;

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
    said: Vec<String>,
}

impl Messages {
    pub fn news(&mut self, statuses: &[ComparisonStatus]) -> Vec<(MessageType, String)> {
        let mut news = Vec::new();
        let before = std::mem::take(&mut self.said);
        if statuses.iter().any(|status| status.loading.is_some()) {
            self.said.clone_from(&before);
        }
        for Message { topic, severity, text } in
            statuses.iter().filter(|status| status.id == status.folder).cloned().flat_map(messages)
        {
            if !before.contains(&topic) && !self.said.contains(&topic) {
                news.push((severity, format!("Flameline: {}", printable(&text))));
            }
            if !self.said.contains(&topic) {
                self.said.push(topic);
            }
        }
        news
    }
}

fn messages(status: ComparisonStatus) -> Vec<Message> {
    let message = |severity, text: String| Message { topic: text.clone(), severity, text };
    let settings = status.settings_error.map(|error| message(MessageType::ERROR, error));
    let kept = if status.result.is_some() { ". The hints are those of the last good result." } else { "" };
    let pin = status.pin_set_aside.map(|path| {
        message(MessageType::INFO, format!("The pinned baseline was set aside. Its copy stays in {path}."))
    });
    // The error is that of the last load, and the one under way may mend it.
    let load = status.error.filter(|_| status.loading.is_none()).map(|text| match status.missing {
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
    settings.into_iter().chain(pin).chain(load).chain(warnings).collect()
}
