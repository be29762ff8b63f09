//! The file, the client's options and the editor's overrides.

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::project::{BOTH_SIDES, Project, profile};

#[test]
fn settings_are_followed_from_the_moment_the_file_is_made() {
    let project = Project::new("");
    std::fs::remove_file(project.path("flameline.toml")).unwrap();
    let mut client = Client::plain(&project);
    assert_eq!(client.hints(&project.uri("app.py")), []);
    project.write("flameline.toml", BOTH_SIDES);
    client.await_parse_hint("▲ +20.0 pp");
    project.replace("flameline.toml", format!("{BOTH_SIDES}metric = 'absolute'"));
    client.await_metric("absolute");
    std::fs::remove_file(project.path("flameline.toml")).unwrap();
    client.await_parse_hint("");
}

#[test]
fn the_clients_options_win_over_the_file() {
    let project = Project::new(BOTH_SIDES);
    project.write("other.folded", profile(900));
    let mut client =
        Client::with(&project, json!({ "initializationOptions": { "current": "other.folded" } }));
    client.await_parse_hint("▲ +60.0 pp");
    let settings = json!({ "flameline": { "metric": "absolute" } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    client.await_metric("absolute");
}

#[test]
fn a_bad_option_is_reported_and_the_file_still_applies() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::with(&project, json!({ "initializationOptions": { "match": "fuzzy" } }));
    assert_eq!(client.hear_message("fuzzy")["type"], 1);
    client.await_parse_hint("▲ +20.0 pp");
}

#[test]
fn a_broken_file_is_shown_at_its_line_and_the_last_good_settings_stay() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    client.await_parse_hint("▲ +20.0 pp");
    project.write("flameline.toml", "# Mine.\ncurrent = 'before.folded'\nmatch = follow\n");
    let published = client.hear("textDocument/publishDiagnostics", |_| true);
    assert_eq!(published["uri"], project.uri("flameline.toml"));
    assert_eq!(published["diagnostics"][0]["range"]["start"]["line"], 2);
    client.hear_message("flameline.toml:3");
    project.write("after.folded", profile(600));
    client.await_parse_hint("▲ +30.0 pp");

    project.write("flameline.toml", "current = 'before.folded'\n");
    client.hear("textDocument/publishDiagnostics", |params| params["diagnostics"] == json!([]));
    client.await_parse_hint("30.0%");
}

#[test]
fn a_misspelled_key_is_a_warning_at_its_line() {
    let project = Project::new("current = 'after.folded'\nbasline = 'before.folded'");
    let published = Client::editor(&project).hear("textDocument/publishDiagnostics", |_| true);
    let diagnostic = &published["diagnostics"][0];
    assert_eq!((&diagnostic["range"]["start"]["line"], &diagnostic["severity"]), (&json!(1), &json!(2)));
}

#[test]
fn follow_is_remembered_in_the_file_with_its_comments() {
    let settings = format!("# My profiles.\n{BOTH_SIDES}");
    let project = Project::new(&settings);
    let mut client = Client::editor(&project);
    client.active("flameline/setOptions", json!({ "options": { "match": "follow", "metric": "absolute" } }));
    assert_eq!(client.loaded(&project.uri(""))["result"]["match"], "follow");
    client.await_metric("absolute");
    assert_eq!(project.read("flameline.toml"), format!("{settings}match = \"follow\"\n"));
}

#[test]
fn a_pairing_that_comes_with_the_sides_is_not_written_and_goes_with_them() {
    let project = Project::new("");
    let (mut client, id) = (Client::editor(&project), project.uri(""));
    let mut sides = json!({ "baseline": ["before.folded"], "current": ["after.folded"], "match": "follow" });
    client.active("flameline/setSides", sides.clone());
    assert_eq!(client.loaded(&id)["result"]["match"], "follow");
    assert_eq!(project.read("flameline.toml"), "");
    sides["match"] = Value::Null;
    client.active("flameline/setSides", sides);
    assert_eq!(client.loaded(&id)["result"]["match"], "exact");
}

#[test]
fn a_null_option_hides_the_files_value() {
    let project = Project::new(&format!("{BOTH_SIDES}metric = 'absolute'"));
    let mut client = Client::editor(&project);
    client.await_metric("absolute");
    client.active("flameline/setOptions", json!({ "options": { "metric": null, "baseline_thread": null } }));
    client.await_metric("share");
}

#[test]
fn a_bad_option_is_refused_and_a_wrong_thread_keeps_the_result() {
    let project = Project::new(BOTH_SIDES);
    let (mut client, id) = (Client::editor(&project), project.uri(""));
    client.loaded(&id);
    for (options, named) in [(json!({ "basis": "own" }), "own"), (json!({ "current": "x" }), "current")] {
        assert!(
            client.refused("flameline/setOptions", json!({ "id": id, "options": options })).contains(named)
        );
    }
    client.active("flameline/setOptions", json!({ "options": { "thread": "worker" } }));
    assert!(
        text(&client.await_status(&id, |status| status["error"].is_string())["error"]).contains("worker")
    );
    assert!(client.parse_hint().ends_with("+20.0 pp"));
}

#[test]
fn overrides_survive_a_restart_until_the_file_changes_under_them() {
    let project = Project::new(BOTH_SIDES);
    project.write("other.folded", profile(900));
    let mut client = Client::editor(&project);
    client.active("flameline/setSides", json!({ "current": [project.uri("other.folded")] }));
    client.active("flameline/setOptions", json!({ "options": { "metric": "absolute" } }));
    let told = client.hear("flameline/status", |status| status["overrides"].to_string().contains("absolute"));
    let restart =
        || Client::editor_with(&project, json!({ "overrides": { project.uri(""): told["overrides"] } }));

    let mut client = restart();
    client.await_parse_hint("▲ +600 ms");
    client.await_metric("absolute");
    project.write("third.folded", profile(400));
    project.write("flameline.toml", BOTH_SIDES.replace("after", "third"));
    client.await_parse_hint("▲ +100 ms");
    restart().await_parse_hint("▲ +100 ms");
}
