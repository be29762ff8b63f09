//! From a plain editor to the viewer in a browser, and back.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::project::{BOTH_SIDES, Project};

fn post(page: &url::Url, route: &str, body: &Value) -> String {
    let (host, body) = (page.authority(), body.to_string());
    let head = format!(
        "Host: {host}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    write!(stream, "POST {}{route} HTTP/1.1\r\n{head}\r\n\r\n{body}", page.path()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn a_code_action_opens_the_function_at_the_cursor_and_the_page_leads_back() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::with(
        &project,
        json!({ "capabilities": { "window": { "showDocument": { "support": true } } } }),
    );
    let mut actions_at = |line: u32| {
        let cursor = json!({ "line": line, "character": 6 });
        let range = json!({ "start": cursor, "end": cursor });
        let params = json!({ "textDocument": { "uri": project.uri("app.py") }, "range": range, "context": { "diagnostics": [] } });
        client.request("textDocument/codeAction", params)
    };
    assert_eq!(actions_at(2), Value::Null);
    let command = actions_at(4)[0]["command"].take();
    let address = text(&client.request("workspace/executeCommand", command.clone()));
    assert_eq!(client.hear("window/showDocument", |shown| shown["external"] == true)["uri"], address);

    let (page, function) = (url::Url::parse(&address).unwrap(), &command["arguments"][0]);
    assert_eq!(
        page.fragment().unwrap(),
        format!("generation={}&row={}", function["generation"], function["row"])
    );
    assert!(post(&page, "source", function).contains("def render(rows):"));
    post(&page, "edit", &json!({ "file": project.path("app.py"), "line": 5 }));
    let shown = client.hear("window/showDocument", |shown| shown["uri"] == project.uri("app.py"));
    assert_eq!(shown["selection"]["start"]["line"], 4);
    assert_eq!(client.request("workspace/executeCommand", command), address);
}
