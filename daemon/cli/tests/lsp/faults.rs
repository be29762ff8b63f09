//! What the daemon survives, and when it ends.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::client::{BINARY, Client};
use crate::project::{BOTH_SIDES, Project, profile};

#[test]
fn malformed_messages_get_errors_and_the_daemon_goes_on() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    let bodies =
        [("{ not json", -32700), ("", -32700), ("[1]", -32600), (r#"{"id": 0, "jsonrpc": "2.0"}"#, -32600)];
    for (body, code) in bodies {
        client.send_body(body);
        client.take(body, |message| message["error"]["code"] == code);
    }
    for frame in [&b"Content-Length: many\r\n\r\n{}"[..], b"Content-Length: 2\r\n\r\n\xff\xfe"] {
        client.send_bytes(frame);
        client.take("parse error", |message| message["error"]["code"] == -32700);
    }
    assert_eq!(client.call("flameline/nothing", json!({}))["error"]["code"], -32601);
    assert_eq!(client.call("textDocument/hover", json!({ "position": "here" }))["error"]["code"], -32602);
    assert_eq!(client.call("flameline/view", Value::Null)["error"]["code"], -32602);
    client.notify("textDocument/didChange", json!({ "textDocument": 7 }));
    assert_eq!(client.hints("untitled:Untitled-1"), []);
    client.await_parse_hint("▲ +20.0 pp");
}

#[test]
fn exit_ends_the_daemon_while_its_input_is_still_open() {
    let project = Project::new(BOTH_SIDES);
    for (shut_down, code) in [(true, 0), (false, 1)] {
        let mut client = Client::plain(&project);
        if shut_down {
            client.request("shutdown", Value::Null);
        }
        client.notify("exit", Value::Null);
        assert_eq!(client.exit_status().code(), Some(code));
    }
}

#[test]
fn the_daemon_ends_with_its_input() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    client.close_input();
    assert!(client.exit_status().code().is_some());
}

#[cfg(unix)]
#[test]
fn the_daemon_ends_with_its_editor_though_its_input_stays_open() {
    let project = Project::new(BOTH_SIDES);
    let mut editor = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let mut client = Client::with(&project, json!({ "processId": editor.id() }));
    client.await_parse_hint("▲");
    editor.wait().unwrap();
    assert!(client.exit_status().code().is_some());
}

/// The limit is that of a user namespace made for the daemon, so the machine's own stays as it is.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces"]
fn past_the_watch_limit_the_daemon_polls_and_says_so() {
    let limited = |command: &str| {
        let mut unshare = Command::new("unshare");
        let script = format!("echo 0 > /proc/sys/user/max_inotify_watches && exec {command}");
        unshare.args(["--user", "--map-root-user", "sh", "-c", &script, BINARY]);
        unshare
    };
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::spawn(&project, &mut limited(r#""$0" lsp"#)).initialized(json!({}));
    client.hear_message("limit on watches");
    project.write("after.folded", profile(600));
    client.await_parse_hint("▲ +30.0 pp");
    project.write("flameline.toml", "current = 'before.folded'");
    client.await_parse_hint("30.0%");
}

/// Only Linux reports when a writer is done, and half of a folded file is a profile too.
#[cfg(target_os = "linux")]
#[test]
fn through_500_rewrites_every_answer_is_of_one_whole_version() {
    use std::io::Write;

    use crate::project::padded;

    const PADDING: u32 = 1000;
    let project = Project::new("current = 'after.folded'");
    let version = |parse: u32| padded(profile(parse), PADDING as usize);
    project.write("after.folded", version(200));
    let (mut client, id) = (Client::editor(&project), project.uri(""));
    client.loaded(&id);
    let (mut last, mut memory) = (200, Vec::new());
    let mut ask = |client: &mut Client| {
        assert_eq!(client.summary(&id)["current"]["total"], f64::from(1000 + PADDING));
        let hint = client.parse_hint();
        let (share, weight) = hint.split_once("% · ").unwrap();
        let parse: u32 = weight.split(' ').next().unwrap().parse().unwrap();
        assert!((share.parse::<f64>().unwrap() - f64::from(parse) / 20.0).abs() < 0.051, "{hint}");
        assert!(parse >= std::mem::replace(&mut last, parse), "{hint} is older than the last answer");
    };
    for parse in 201..=700_u32 {
        let text = version(parse);
        if parse.is_multiple_of(3) {
            project.replace("after.folded", text);
        } else {
            let mut file = std::fs::File::create(project.path("after.folded")).unwrap();
            file.write_all(&text.as_bytes()[..text.len() / 2]).unwrap();
            ask(&mut client);
            file.write_all(&text.as_bytes()[text.len() / 2..]).unwrap();
        }
        ask(&mut client);
        if parse.is_multiple_of(10) {
            client.await_parse_hint(&format!("{:.1}% · {parse}", f64::from(parse) / 20.0));
            memory.push(client.proc_field("status", "RssAnon:"));
        }
    }
    let (early, late) = (memory[memory.len() / 4], memory[memory.len() - 1]);
    assert!(late < early + 10_000, "from {early} kB to {late} kB");
}
