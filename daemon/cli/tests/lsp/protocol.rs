//! docs/lsp.md against what is served.

use std::collections::BTreeSet;

use flameline_server::protocol::{PROTOCOL_VERSION, REQUESTS};
use serde_json::json;

use crate::client::Client;
use crate::project::{BOTH_SIDES, Project};

const MANUAL: &str = include_str!("../../../../docs/lsp.md");

/// The methods in the first column of the table under `heading`.
fn listed(heading: &str) -> BTreeSet<&'static str> {
    let (_, section) = MANUAL.split_once(&format!("\n## {heading}\n")).unwrap();
    let rows = section.lines().take_while(|line| !line.starts_with('#'));
    rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect()
}

#[test]
fn the_manual_lists_exactly_the_requests_that_are_served() {
    assert_eq!(listed("Flameline's requests"), REQUESTS.iter().copied().collect());
    let project = Project::new("");
    let mut client = Client::editor(&project);
    for method in listed("Flameline's requests").into_iter().chain(listed("Standard requests")) {
        assert_ne!(client.call(method, json!({}))["error"]["code"], -32601, "{method} is not served");
    }
}

#[test]
fn the_manual_lists_exactly_the_features_that_are_offered() {
    let project = Project::new("");
    let mut client = Client::spawn(&project, std::process::Command::new(crate::client::BINARY).arg("lsp"));
    let offer = client.request("initialize", json!({ "rootUri": project.uri(""), "capabilities": {} }));
    let features =
        offer["capabilities"].as_object().unwrap().keys().filter_map(|key| key.strip_suffix("Provider"));
    let methods: BTreeSet<_> = features
        .map(|feature| {
            format!("{}/{feature}", if feature == "executeCommand" { "workspace" } else { "textDocument" })
        })
        .collect();
    assert_eq!(listed("Standard requests"), methods.iter().map(String::as_str).collect());
}

#[test]
fn an_editor_hears_every_notification_in_the_manual_and_a_plain_client_none() {
    let project = Project::new(BOTH_SIDES);
    let (mut editor, mut plain) = (Client::editor(&project), Client::plain(&project));
    plain.hear("workspace/inlayHint/refresh", |_| true);
    assert_eq!(listed("Flameline's notifications").len(), 3);
    // Any client that records hears the third.
    for method in listed("Flameline's notifications").into_iter().filter(|it| *it != "flameline/recording") {
        editor.hear(method, |_| true);
        assert!(!plain.has_heard(method));
    }
}

#[test]
fn the_daemon_gives_its_version() {
    let project = Project::new("");
    let version = Client::editor(&project).request("flameline/version", json!({}));
    assert_eq!(version, json!({ "version": env!("CARGO_PKG_VERSION"), "protocol": PROTOCOL_VERSION }));
}

#[test]
fn requests_that_take_nothing_need_no_params() {
    let project = Project::new("");
    let mut client = Client::plain(&project);
    for method in ["flameline/version", "flameline/comparisons"] {
        client.request(method, json!(null));
        client.send_body(&json!({ "jsonrpc": "2.0", "id": method, "method": method }).to_string());
        assert!(client.take(method, |message| message["id"] == method).get("result").is_some());
    }
}

#[test]
fn an_unknown_dollar_request_is_answered() {
    let project = Project::new("");
    assert_eq!(Client::plain(&project).call("$/unknown", json!({}))["error"]["code"], -32601);
}

#[test]
fn a_client_that_asks_for_plain_hovers_gets_no_markdown() {
    let project = Project::new(BOTH_SIDES);
    let capabilities = json!({ "textDocument": { "hover": { "contentFormat": ["plaintext"] } } });
    let at = json!({ "textDocument": { "uri": project.uri("app.py") }, "position": { "line": 0, "character": 5 } });
    let mut client = Client::with(&project, json!({ "capabilities": capabilities }));
    let hover = client.request("textDocument/hover", at)["contents"].take();
    let text = hover["value"].as_str().unwrap();
    assert_eq!(hover["kind"], "plaintext");
    assert!(
        text.starts_with("parse") && text.contains("300 ms") && !text.contains(['`', '|', '*']),
        "{text}"
    );
}
