//! URLs, against a server of the test's own on loopback: trust, and loads that take their time.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::client::{Client, QUESTION, eventually, text};
use crate::project::{BOTH_SIDES, Project, SOURCE, profile};

struct Server(TcpListener);

impl Server {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    fn url(&self) -> String {
        format!("http://{}/profile", self.0.local_addr().unwrap())
    }

    /// Takes a request and sends the head of the answer. The load then waits for its body.
    fn begin(&self, body: &str) -> TcpStream {
        let (mut stream, _) = eventually("a request", || self.0.accept().ok());
        stream.set_nonblocking(false).unwrap();
        BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())
            .unwrap();
        stream
    }

    fn answer(&self, body: &str) {
        self.begin(body).write_all(body.as_bytes()).unwrap();
    }

    fn is_unasked(&self) -> bool {
        self.0.accept().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

#[test]
fn a_url_is_fetched_only_once_the_workspace_is_trusted() {
    let server = Server::new();
    let project = Project::new(&format!("baseline = '{}'\ncurrent = 'after.folded'", server.url()));
    let mut client = Client::editor_with(&project, json!({ "trusted": false }));
    let refused = client.await_status(&project.uri(""), |status| status["error"].is_string());
    assert!(text(&refused["error"]).contains("trusted workspace") && server.is_unasked());
    client.request("flameline/open", json!({ "id": "tab", "current": ["before.folded"] }));
    assert_eq!(client.totals("tab"), (None, 1000.0));

    client.request("flameline/setTrust", json!({ "trusted": true }));
    server.answer(&profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    project.write("after.folded", profile(600));
    client.await_parse_hint("▲ +30.0 pp");
    assert!(server.is_unasked());

    client.active("flameline/reload", json!({}));
    server.answer(&profile(100));
    client.await_parse_hint("▲ +50.0 pp");
}

#[test]
fn a_plain_client_is_asked_once_before_a_url_of_the_workspace_is_fetched() {
    let server = Server::new();
    let settings = format!("baseline = '{}?token=hunter2'\ncurrent = 'after.folded'", server.url());
    let project = Project::new(&settings);
    let mut client = Client::plain(&project);
    assert_eq!(client.hints(&project.uri("app.py")), []);
    let question = client.choose(None);
    client.hear_message("was not fetched");
    assert!(question.contains(&server.url()) && !question.contains("hunter2") && server.is_unasked());

    let mut client = Client::plain(&project);
    client.choose(Some("Allow"));
    server.answer(&profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    assert!(!client.has_heard("window/showMessage") && !project.path(".flameline").exists());

    let mut client = Client::plain(&project);
    server.answer(&profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    assert!(!client.has_heard(QUESTION));

    // The answer holds neither for another URL, nor for another clone.
    project.write("flameline.toml", settings.replace("/profile", "/other"));
    assert!(client.choose(None).contains("/other"));
    let clone = Project::new(&settings);
    let mut client = Client::plain(&clone);
    assert_eq!(client.hints(&clone.uri("app.py")), []);
    client.choose(None);
    assert!(server.is_unasked());
}

#[test]
fn a_refusal_is_remembered_and_the_users_own_urls_need_no_answer() {
    let server = Server::new();
    let project = Project::new(&format!("current = '{}'", server.url()));
    let mut client = Client::plain(&project);
    client.choose(Some("Deny"));
    client.hear_message("you denied");
    let mut client = Client::plain(&project);
    client.hear_message("To be asked again, delete");
    assert_eq!(client.hints(&project.uri("app.py")), []);
    assert!(!client.has_heard(QUESTION) && server.is_unasked());

    let mut client = Client::with(&project, json!({ "initializationOptions": { "current": server.url() } }));
    server.answer(&profile(300));
    client.await_parse_hint("30.0%");
}

#[test]
fn a_long_load_shows_progress_holds_up_nothing_and_can_be_cancelled() {
    let (server, project) = (Server::new(), Project::new(BOTH_SIDES));
    let (mut client, id) = (Client::editor(&project), project.uri(""));
    let generation = client.loaded(&id)["generation"].take();
    client.active("flameline/setSides", json!({ "current": [server.url()] }));
    let body = profile(900).repeat(10_000);
    let mut stream = server.begin(&body);
    stream.write_all(&body.as_bytes()[..body.len() / 2]).unwrap();
    client.hear("flameline/status", |status| {
        status["loading"]["fraction"].as_f64().is_some_and(|fraction| (0.01..=0.5).contains(&fraction))
    });
    assert!(client.parse_hint().ends_with("+20.0 pp"));
    assert_eq!(client.summary(&id)["current"]["total"], 1000.0);

    client.active("flameline/cancel", json!({}));
    let status = client.await_status(&id, |status| status["cancelled"] == true);
    assert_eq!((&status["generation"], &status["error"]), (&generation, &Value::Null));
    client.active("flameline/reload", json!({}));
    server.answer(&profile(900));
    client.await_parse_hint("▲ +60.0 pp");
    assert_eq!(client.loaded(&id)["cancelled"], false);
}

#[test]
fn a_newer_load_supersedes_an_older() {
    let (server, project) = (Server::new(), Project::new(BOTH_SIDES));
    let mut client = Client::editor(&project);
    client.active("flameline/setSides", json!({ "current": [server.url()] }));
    let _stalled = server.begin(&profile(900));
    project.write("other.folded", profile(400));
    client.active("flameline/setSides", json!({ "current": ["other.folded"] }));
    client.await_parse_hint("▲ +10.0 pp");
}

#[test]
fn a_plain_client_sees_a_long_load_as_progress_and_is_not_kept_waiting() {
    let server = Server::new();
    let project = Project::new(&format!("current = '{}'", server.url()));
    let mut client =
        Client::with(&project, json!({ "capabilities": { "window": { "workDoneProgress": true } } }));
    client.choose(Some("Allow"));
    let mut stream = server.begin(&profile(900));
    client.hear("$/progress", |progress| progress["value"]["kind"] == "begin");
    assert_eq!(client.hints(&project.uri("app.py")), []);
    stream.write_all(profile(900).as_bytes()).unwrap();
    client.hear("$/progress", |progress| progress["value"]["kind"] == "end");
    assert!(client.hints(&project.uri("app.py"))[0].1.starts_with("90.0%"));
    assert!(!client.has_heard("workspace/inlayHint/refresh"), "it did not offer to refresh");
}

#[test]
fn a_profile_can_neither_reach_outside_the_workspace_nor_put_a_link_in_a_hover() {
    let (project, outside) = (Project::new("current = 'odd.folded'"), Project::new(""));
    outside.write("secret.py", SOURCE);
    let escape = format!("../{}/secret.py", outside.path("").file_name().unwrap().display());
    let link = "[run](command:workbench.action.quit)";
    project.write("script.lua", "print(1)\n");
    project.write("odd.folded", format!("parse ({escape}:1) 50\n{link} (script.lua:1) 50\n"));
    let mut client = Client::editor(&project);
    client.loaded(&project.uri(""));
    let mut annotations =
        |uri| client.request("flameline/annotations", json!({ "uri": uri }))["annotations"].take();
    assert_eq!(annotations(outside.uri("secret.py")), json!([]));
    let hover = text(&annotations(project.uri("script.lua"))[0]["hover"]);
    assert!(hover.starts_with(&format!("`{link}`")) && hover.matches(link).count() == 1, "{hover}");
}
