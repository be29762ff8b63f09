//! From a function to its source, and the list of the largest changes.

use serde_json::{Value, json};

use crate::client::Client;
use crate::project::{BOTH_SIDES, Project, SOURCE, profile};

/// The params that name the function `name` of the active comparison.
fn function(client: &mut Client, name: &str) -> Value {
    let id = client.folder.clone();
    client.loaded(&id);
    let query =
        json!({ "sort": "rank", "ascending": false, "search": name, "filter": "all", "onlyMyCode": false });
    let request = json!({ "type": "table", "query": query, "page": { "offset": 0, "count": 1 } });
    let page = client.active("flameline/view", json!({ "request": request }));
    json!({ "id": id, "generation": page["generation"], "row": page["response"]["value"]["rows"][0]["row"] })
}

#[test]
fn the_largest_changes_lead_to_their_definitions() {
    let project = Project::new(BOTH_SIDES);
    project.write("before.folded", format!("{}main (app.py:7) 1000\n", profile(100)));
    project.write("after.folded", format!("{}main (app.py:7) 1000\n", crate::project::profile_of(1100, 900)));
    let mut client = Client::editor(&project);
    client.loaded(&project.uri(""));
    let changes = client.active("flameline/largestChanges", json!({ "limit": 1 }))["changes"].take();
    assert_eq!((changes.as_array().unwrap().len(), &changes[0]["name"]), (1, &json!("parse")));
    assert_eq!(changes[0]["place"], json!({ "uri": project.uri("app.py"), "line": 0, "character": 4 }));
}

#[test]
fn a_picked_file_becomes_a_path_map_entry_that_fixes_its_neighbours() {
    let project = Project::new("current = 'ci.folded' # From CI.\n");
    project.write("ci.folded", "parse (/ci/build/job.py:1) 60\nrender (/ci/build/view.py:4) 40\n");
    for file in ["one/job.py", "one/view.py", "two/job.py", "two/view.py"] {
        project.write(file, SOURCE);
    }
    let mut client = Client::editor(&project);
    let mut parse = function(&mut client, "parse");
    let asked = client.request("flameline/locate", parse.clone());
    assert_eq!(asked["place"], Value::Null);
    assert_eq!(asked["candidates"], json!([project.uri("one/job.py"), project.uri("two/job.py")]));

    parse["uri"] = project.uri("two/job.py").into();
    assert_eq!(client.request("flameline/pickSource", parse)["place"]["uri"], project.uri("two/job.py"));
    let render = function(&mut client, "render");
    assert_eq!(client.request("flameline/locate", render)["place"]["uri"], project.uri("two/view.py"));
    let settings = project.read("flameline.toml");
    assert!(settings.contains("# From CI.") && settings.contains(r#""/ci/build" = "two""#), "{settings}");
}

#[test]
fn a_source_that_is_missing_says_what_was_tried_and_is_found_once_it_appears() {
    let project = Project::new("current = 'ci.folded'");
    project.write("ci.folded", "parse (/ci/build/late.py:1) 60\n");
    let mut client = Client::editor(&project);
    let parse = function(&mut client, "parse");
    let missing = client.request("flameline/locate", parse.clone());
    assert_eq!(missing["recorded"], "/ci/build/late.py");
    assert!(!missing["tried"].as_array().unwrap().is_empty());

    client.hear("flameline/annotationsChanged", |_| true);
    project.write("late.py", SOURCE);
    let changes = json!([{ "uri": project.uri("late.py"), "type": 1 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    while client.request("flameline/locate", parse.clone())["place"]["uri"] != project.uri("late.py") {
        client.hear("flameline/annotationsChanged", |_| true);
    }
}

#[test]
fn a_branch_switch_refreshes_the_hints_of_a_closed_file() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    client.hear("workspace/inlayHint/refresh", |_| true);
    project.write("app.py", format!("import os\n\n{SOURCE}"));
    let changes = json!([{ "uri": project.uri("app.py"), "type": 2 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    client.hear("workspace/inlayHint/refresh", |_| true);
    assert_eq!(client.hints(&project.uri("app.py"))[0].0, 2);
}

#[test]
fn a_row_of_an_older_generation_is_refused() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::editor(&project);
    let mut parse = function(&mut client, "parse");
    project.write("after.folded", profile(600));
    client.await_parse_hint("▲ +30.0 pp");
    assert!(client.refused("flameline/locate", parse).contains("has changed"));
    parse = function(&mut client, "parse");
    parse["row"] = 99.into();
    assert!(client.refused("flameline/locate", parse).contains("no row 99"));
}
