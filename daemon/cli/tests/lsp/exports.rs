//! Exports and snapshots.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{BINARY, Client};
use crate::project::{BOTH_SIDES, Project};

fn loaded() -> (Project, Client) {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::editor(&project);
    client.loaded(&project.uri(""));
    (project, client)
}

#[test]
fn the_json_export_is_what_delta_prints() {
    let (project, mut client) = loaded();
    client.active("flameline/export", json!({ "format": "json", "path": project.uri("out.json") }));
    let arguments = ["delta", "before.folded", "after.folded", "--json"];
    let printed = Command::new(BINARY).args(arguments).current_dir(project.path("")).output().unwrap();
    let exported: Value = serde_json::from_str(&project.read("out.json")).unwrap();
    assert_eq!(exported, serde_json::from_slice::<Value>(&printed.stdout).unwrap());
    assert_eq!(exported["functions"].as_array().unwrap().len(), 3);
}

#[test]
fn csv_has_every_function_and_svg_the_graph_that_was_asked_for() {
    let (project, mut client) = loaded();
    client.active("flameline/export", json!({ "format": "csv", "path": "out.csv" }));
    assert_eq!(project.read("out.csv").lines().count(), 1 + 3);
    for differential in [true, false] {
        client.active(
            "flameline/export",
            json!({ "format": "svg", "path": "out.svg", "differential": differential }),
        );
        assert_eq!(project.read("out.svg").contains("before.folded"), differential);
    }
}

#[test]
fn a_snapshot_opens_with_its_choices_once_the_originals_are_gone() {
    let (project, mut client) = loaded();
    client.active("flameline/setOptions", json!({ "options": { "metric": "absolute" } }));
    client.await_metric("absolute");
    for gone in ["before.folded", "after.folded"] {
        fs::remove_file(project.path(gone)).unwrap();
    }
    client.active("flameline/saveSnapshot", json!({ "path": project.uri("kept.flameline") }));

    project.write("flameline.toml", "metric = 'share'");
    let mut client = Client::editor(&project);
    client.request("flameline/open", json!({ "id": "tab", "current": [project.uri("kept.flameline")] }));
    client.await_metric("absolute");
    client.request("flameline/setOptions", json!({ "id": "tab", "options": { "match": "follow" } }));
    assert_eq!(client.loaded("tab")["result"]["match"], "follow");
    assert_eq!(project.read("flameline.toml"), "metric = 'share'");
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let (project, mut client) = loaded();
    let params = json!({ "id": project.uri(""), "path": "nowhere/kept.flameline" });
    assert!(client.refused("flameline/saveSnapshot", params).contains("nowhere"));
}

/// A limit on the size of files kills the daemon in the middle of the write.
#[cfg(unix)]
#[test]
fn a_kill_while_saving_leaves_the_old_file_whole() {
    let project = Project::new(BOTH_SIDES);
    project.write("after.folded", crate::project::padded(String::new(), 2000));
    project.write("out.json", "old");
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -c 0 && ulimit -f 8 && exec "$0" lsp"#, BINARY]);
    let mut client = Client::spawn(&project, &mut limited)
        .initialized(json!({ "initializationOptions": { "editor": {} } }));
    client.loaded(&project.uri(""));
    let params = json!({ "id": project.uri(""), "format": "json", "path": "out.json" });
    client.send_body(
        &json!({ "jsonrpc": "2.0", "id": 0, "method": "flameline/export", "params": params }).to_string(),
    );
    assert_eq!(client.exit_status().code(), None);
    assert_eq!(project.read("out.json"), "old");
}
