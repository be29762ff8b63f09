//! A small LSP client.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::project::{MAIN_LINE, PARSE_LINE, Project};

pub const BINARY: &str = env!("CARGO_BIN_EXE_flameline");
pub const PATIENCE: Duration = Duration::from_secs(90);

pub const QUESTION: &str = "window/showMessageRequest";

pub struct Client {
    pub process: Child,
    input: Option<ChildStdin>,
    incoming: Receiver<Value>,
    /// What the server sent of its own accord, and no test has taken yet.
    news: VecDeque<Value>,
    last_id: u64,
    /// The project's folder, which is also the id of its active comparison.
    pub folder: String,
}

impl Client {
    /// A client that knows nothing of Flameline.
    pub fn plain(project: &Project) -> Self {
        Self::spawn(project, Command::new(BINARY).arg("lsp")).initialized(json!({}))
    }

    pub fn editor(project: &Project) -> Self {
        Self::editor_with(project, json!({ "decorations": true, "trusted": true }))
    }

    pub fn editor_with(project: &Project, editor: Value) -> Self {
        Self::with(project, json!({ "initializationOptions": { "editor": editor } }))
    }

    /// `params` are added to those of `initialize`.
    pub fn with(project: &Project, params: Value) -> Self {
        Self::spawn(project, Command::new(BINARY).arg("lsp")).initialized(params)
    }

    pub fn spawn(project: &Project, command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|body| sender.send(body))
        });
        let input = process.stdin.take();
        Self { process, input, incoming, news: VecDeque::new(), last_id: 0, folder: project.uri("") }
    }

    pub fn initialized(mut self, more: Value) -> Self {
        let refresh = json!({ "refreshSupport": true });
        let capabilities = json!({ "workspace": { "inlayHint": refresh, "codeLens": refresh } });
        let mut params = json!({ "rootUri": self.folder, "capabilities": capabilities });
        params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.request("initialize", params);
        self.notify("initialized", json!({}));
        self
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params);
        assert!(response.get("error").is_none(), "{method} failed: {response}");
        response["result"].take()
    }

    /// The message of a request that must fail.
    #[track_caller]
    pub fn refused(&mut self, method: &str, params: Value) -> String {
        let response = self.call(method, params);
        response["error"]["message"].as_str().unwrap_or_else(|| panic!("{method} gave {response}")).to_owned()
    }

    /// The whole response.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send_body(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        self.take(method, |message| message["id"] == id && message.get("method").is_none())
    }

    /// Waits for the params of a notification or a request from the server.
    #[track_caller]
    pub fn hear(&mut self, method: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        self.take(method, |message| message["method"] == method && wanted(&message["params"]))["params"]
            .take()
    }

    #[track_caller]
    pub fn hear_message(&mut self, part: &str) -> Value {
        self.hear("window/showMessage", |params| params["message"].as_str().unwrap().contains(part))
    }

    /// Waits for a question, gives its text, and chooses `title` or dismisses it.
    #[track_caller]
    pub fn choose(&mut self, title: Option<&str>) -> String {
        let question = self.take(QUESTION, |message| message["method"] == QUESTION);
        let mut actions = question["params"]["actions"].as_array().unwrap().iter();
        let chosen = title.map(|title| actions.find(|action| action["title"] == title).unwrap());
        self.send_body(&json!({ "jsonrpc": "2.0", "id": question["id"], "result": chosen }).to_string());
        text(&question["params"]["message"])
    }

    pub fn has_heard(&self, method: &str) -> bool {
        self.news.iter().any(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn take(&mut self, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(at) = self.news.iter().position(&wanted) {
            return self.news.remove(at).unwrap();
        }
        let deadline = Instant::now() + PATIENCE;
        loop {
            let Ok(message) = self.incoming.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            else {
                panic!(
                    "no {what} as expected; the server last sent {:?}",
                    Vec::from_iter(self.news.iter().rev().take(3))
                );
            };
            let is_question = message["method"] == QUESTION;
            if let (Some(id), true) = (message.get("id"), message["method"].is_string() && !is_question) {
                let result = (message["method"] == "window/showDocument").then(|| json!({ "success": true }));
                self.send_body(&json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string());
            }
            if wanted(&message) {
                return message;
            }
            self.news.push_back(message);
        }
    }

    #[track_caller]
    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("the daemon's exit", || self.process.try_wait().unwrap())
    }

    /// The line and the label of each inlay hint.
    pub fn hints(&mut self, uri: &str) -> Vec<(u64, String)> {
        let range =
            json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } });
        let hints =
            self.request("textDocument/inlayHint", json!({ "textDocument": { "uri": uri }, "range": range }));
        let hint = |hint: &Value| (hint["position"]["line"].as_u64().unwrap(), text(&hint["label"]));
        hints.as_array().unwrap().iter().map(hint).collect()
    }

    /// The hint of the project's `parse`, or "" when it has none.
    pub fn parse_hint(&mut self) -> String {
        self.hint_at(PARSE_LINE)
    }

    fn hint_at(&mut self, line: u64) -> String {
        let result =
            self.request("flameline/annotations", json!({ "uri": format!("{}/app.py", self.folder) }));
        let found = result["annotations"].as_array().unwrap().iter().find(|hint| hint["line"] == line);
        found.map(|hint| text(&hint["label"])).unwrap_or_default()
    }

    /// `words` are the hint's first word, and then any part of it.
    #[track_caller]
    pub fn await_parse_hint(&mut self, words: &str) {
        self.await_hint(PARSE_LINE, words);
    }

    /// Only under the absolute metric does the hint of `main`, which did not change itself, give a weight.
    #[track_caller]
    pub fn await_metric(&mut self, metric: &str) {
        self.await_hint(MAIN_LINE, if metric == "absolute" { "~ 0 ms" } else { "~ ~ 0.0 pp" });
    }

    /// Asks only when told to, as an editor does, so a refresh that is not sent fails the test.
    #[track_caller]
    fn await_hint(&mut self, line: u64, words: &str) {
        let (start, part) = words.split_once(' ').unwrap_or((words, ""));
        let is_refresh = |message: &Value| {
            ["workspace/inlayHint/refresh", "flameline/annotationsChanged"]
                .iter()
                .any(|name| message["method"] == *name)
        };
        loop {
            let hint = self.hint_at(line);
            if hint.starts_with(start) && hint.contains(part) && hint.is_empty() == start.is_empty() {
                return;
            }
            self.take(&format!("refresh from `{hint}` to `{words}`"), is_refresh);
        }
    }

    /// Waits until the comparison has no load under way and is as `wanted`.
    #[track_caller]
    pub fn await_status(&mut self, id: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let all = self.request("flameline/comparisons", json!({}));
            let status = all.as_array().unwrap().iter().find(|status| status["id"] == id).unwrap();
            if status["loading"].is_null() && wanted(status) {
                return status.clone();
            }
            self.take(&format!("status after {status}"), |message| message["method"] == "flameline/status");
        }
    }

    /// The status once the comparison has a result and nothing is loading.
    #[track_caller]
    pub fn loaded(&mut self, id: &str) -> Value {
        let status = self.await_status(id, |status| status["generation"] != 0 || !status["error"].is_null());
        assert_eq!(status["error"], Value::Null);
        status
    }

    /// Sends a request to the active comparison.
    #[track_caller]
    pub fn active(&mut self, method: &str, mut params: Value) -> Value {
        params["id"] = self.folder.clone().into();
        self.request(method, params)
    }

    pub fn summary(&mut self, id: &str) -> Value {
        self.request("flameline/view", json!({ "id": id, "request": { "type": "summary" } }))["response"]["value"].take()
    }

    /// Each side's total.
    pub fn totals(&mut self, id: &str) -> (Option<f64>, f64) {
        self.loaded(id);
        let summary = self.summary(id);
        (summary["baseline"]["total"].as_f64(), summary["current"]["total"].as_f64().unwrap())
    }

    /// A number from the daemon's file in `/proc`.
    #[cfg(target_os = "linux")]
    pub fn proc_field(&self, file: &str, field: &str) -> u64 {
        let text = std::fs::read_to_string(format!("/proc/{}/{file}", self.process.id())).unwrap();
        let value = text.lines().find_map(|line| line.strip_prefix(field)).unwrap();
        value.split_whitespace().next().unwrap().parse().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

/// For what sends no message when it happens.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(found) = look() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("waited in vain for {what}");
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let header = output.lines().next()?.ok()?;
    let length = header.strip_prefix("Content-Length: ").expect("nothing but LSP on standard output");
    output.lines().next()?.ok()?;
    serde_json::from_reader(output.take(length.parse().unwrap())).ok()
}
