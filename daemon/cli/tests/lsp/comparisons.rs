//! Tabs, and the active comparison of each folder.

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::project::{BOTH_SIDES, Project, padded, profile, profile_of};

/// The profiles `a`, `b` and `c` have the totals 100, 200 and 300.
fn three_profiles() -> (Project, Client) {
    let project = Project::new("");
    for (name, parse) in [("a", 50), ("b", 150), ("c", 250)] {
        project.write(name, profile_of(parse, 50));
    }
    let client = Client::editor(&project);
    (project, client)
}

fn open(client: &mut Client, project: &Project, name: &str) -> Value {
    client.request("flameline/open", json!({ "id": name, "current": [project.uri(name)] }))
}

#[test]
fn only_the_first_profile_opened_becomes_active() {
    let (project, mut client) = three_profiles();
    assert_eq!(open(&mut client, &project, "b")["active"], true);
    assert_eq!(open(&mut client, &project, "a")["active"], false);
    assert_eq!((client.totals("a"), client.totals("b")), ((None, 100.0), (None, 200.0)));
    client.await_parse_hint("75.0%");
}

#[test]
fn a_tab_follows_the_active_comparison_through_a_baseline_a_swap_and_a_clear() {
    let (project, mut client) = three_profiles();
    open(&mut client, &project, "b");
    client.active("flameline/setSides", json!({ "baseline": ["a"] }));
    assert_eq!(client.totals("b"), (Some(100.0), 200.0));
    client.request("flameline/swap", json!({ "id": "b" }));
    assert_eq!(client.totals("b"), (Some(200.0), 100.0));
    client.await_parse_hint("▼ -25.0 pp");

    client.active("flameline/clear", json!({}));
    assert_eq!(client.totals("b"), (None, 200.0));
    client.await_parse_hint("");
}

#[test]
fn a_tab_that_becomes_the_current_side_takes_over_from_the_other() {
    let (project, mut client) = three_profiles();
    client.active("flameline/setSides", json!({ "baseline": ["a"] }));
    open(&mut client, &project, "b");
    open(&mut client, &project, "c");
    assert_eq!((client.totals("b"), client.totals("c")), ((Some(100.0), 200.0), (None, 300.0)));
    client.request("flameline/setSides", json!({ "id": "c", "current": ["c"] }));
    client.await_status("c", |status| status["result"]["compared"] == true);
    assert_eq!((client.totals("b"), client.totals("c")), ((None, 200.0), (Some(100.0), 300.0)));
}

#[test]
fn making_the_current_side_the_baseline_leaves_room_for_the_next_profile() {
    let (project, mut client) = three_profiles();
    open(&mut client, &project, "a");
    let status = client.active("flameline/setSides", json!({ "baseline": ["a"] }));
    assert_eq!((&status["baseline"]["label"], &status["current"]), (&json!("a"), &Value::Null));
    open(&mut client, &project, "b");
    assert_eq!((client.totals("a"), client.totals("b")), ((None, 100.0), (Some(100.0), 200.0)));
}

#[test]
fn the_profile_opened_last_takes_the_place_of_one_that_becomes_the_baseline() {
    let (project, mut client) = three_profiles();
    for name in ["a", "c", "b"] {
        open(&mut client, &project, name);
    }
    assert_eq!(client.active("flameline/setSides", json!({ "baseline": ["a"] }))["title"], "a → b");
    client.await_status("b", |status| status["result"]["compared"] == true);
    assert_eq!(client.totals("b"), (Some(100.0), 200.0));
}

#[test]
fn a_tab_never_shows_the_result_of_another_profile() {
    let (project, mut client) = three_profiles();
    project.write("broken", "{");
    open(&mut client, &project, "a");
    client.loaded("a");
    client.active("flameline/setSides", json!({ "current": ["broken"] }));
    open(&mut client, &project, "broken");
    assert_eq!(client.await_status("broken", |status| status["error"].is_string())["generation"], 0);
    let request = json!({ "id": "broken", "request": { "type": "summary" } });
    assert!(client.refused("flameline/view", request).contains("broken"));
}

#[test]
fn a_tab_of_its_own_keeps_its_choices_apart_and_across_a_restart() {
    let (project, mut client) = three_profiles();
    open(&mut client, &project, "c");
    let mut tab = json!({ "id": "pair", "baseline": ["a"], "current": ["b"] });
    client.request("flameline/open", tab.clone());
    client.request("flameline/setOptions", json!({ "id": "pair", "options": { "basis": "self" } }));
    tab["overrides"] = client.request("flameline/swap", json!({ "id": "pair" }))["overrides"].take();
    client.loaded("c");
    assert_eq!(client.summary("c")["basis"], Value::Null);

    let mut client = Client::editor(&project);
    assert_eq!(client.request("flameline/open", tab)["active"], false);
    assert_eq!(client.totals("pair"), (Some(200.0), 100.0));
    assert_eq!(client.summary("pair")["basis"], "self");
}

#[test]
fn several_files_are_the_runs_of_one_side() {
    let (_project, mut client) = three_profiles();
    let status =
        client.request("flameline/open", json!({ "id": "runs", "baseline": ["a", "b"], "current": ["c"] }));
    assert_eq!(status["baseline"]["label"], "2 runs");
    assert_eq!(client.totals("runs"), (Some(150.0), 300.0));
}

#[test]
fn a_file_that_holds_a_difference_opens_as_a_comparison_and_swaps() {
    let (project, mut client) = three_profiles();
    project.write("difference", "main;parse 10 40\nmain;render 20 30\n");
    open(&mut client, &project, "difference");
    assert_eq!(client.totals("difference"), (Some(30.0), 70.0));
    client.request("flameline/swap", json!({ "id": "difference" }));
    assert_eq!(client.totals("difference"), (Some(70.0), 30.0));
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason() {
    let (project, mut client) = three_profiles();
    open(&mut client, &project, "a");
    assert!(client.refused("flameline/swap", json!({ "id": "a" })).contains("no baseline"));
    client.request("flameline/release", json!({ "id": "a" }));
    assert!(client.refused("flameline/swap", json!({ "id": "a" })).contains("no comparison has the id `a`"));
    assert!(client.refused("flameline/open", json!({ "id": "b", "current": [] })).contains("no profile"));

    client.request("flameline/open", json!({ "id": "input", "current": ["-"] }));
    let status = client.await_status("input", |status| status["error"].is_string());
    assert!(text(&status["error"]).contains("standard input"));
}

#[test]
fn a_window_with_no_folder_still_shows_profiles() {
    let project = Project::new("");
    let mut client =
        Client::with(&project, json!({ "rootUri": null, "initializationOptions": { "editor": {} } }));
    assert_eq!(open(&mut client, &project, "after.folded")["folder"], "");
    client.request("flameline/setSides", json!({ "id": "", "baseline": [project.uri("before.folded")] }));
    client.request("flameline/setOptions", json!({ "id": "", "options": { "match": "follow" } }));
    assert_eq!(client.totals("after.folded"), (Some(1000.0), 1000.0));
}

#[test]
fn each_folder_has_a_comparison_of_its_own() {
    let (first, second) = (Project::new(BOTH_SIDES), Project::new(BOTH_SIDES));
    second.write("after.folded", profile(900));
    let folder = |project: &Project| json!({ "uri": project.uri(""), "name": "app" });
    let mut client = Client::with(&first, json!({ "workspaceFolders": [folder(&first)] }));
    let change = |added: Value, removed: Value| json!({ "event": { "added": added, "removed": removed } });

    client.notify("workspace/didChangeWorkspaceFolders", change(json!([folder(&second)]), json!([])));
    client.folder = second.uri("");
    client.await_parse_hint("▲ +60.0 pp");
    first.write("after.folded", profile(400));
    client.folder = first.uri("");
    client.await_parse_hint("▲ +10.0 pp");

    client.notify("workspace/didChangeWorkspaceFolders", change(json!([]), json!([folder(&first)])));
    client.await_parse_hint("");
    client.folder = second.uri("");
    client.await_parse_hint("▲ +60.0 pp");
}

#[test]
fn a_profile_in_one_folder_gives_hints_in_another() {
    let (profiles, code) = (Project::new(BOTH_SIDES), Project::new(""));
    std::fs::remove_file(profiles.path("app.py")).unwrap();
    let folders = [&profiles, &code].map(|project| json!({ "uri": project.uri(""), "name": "folder" }));
    Client::with(&code, json!({ "workspaceFolders": folders })).await_parse_hint("▲ +20.0 pp");
}

#[cfg(target_os = "linux")]
#[test]
fn closing_a_profile_frees_its_memory() {
    let (project, mut client) = three_profiles();
    project.write("large", padded(profile(500), 200_000));
    open(&mut client, &project, "a");
    client.loaded("a");
    let before = client.proc_field("status", "RssAnon:");
    open(&mut client, &project, "large");
    client.loaded("large");
    let grown = client.proc_field("status", "RssAnon:") - before;
    client.request("flameline/release", json!({ "id": "large" }));
    crate::client::eventually("memory to be freed", || {
        (client.proc_field("status", "RssAnon:") < before + grown / 10).then_some(())
    });
}
