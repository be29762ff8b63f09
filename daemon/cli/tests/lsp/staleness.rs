//! What source a profile belongs to outlives the daemon.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::client::Client;
use crate::project::{BOTH_SIDES, Project, SOURCE, profile};

/// It moves no line, so nothing in the profile can give it away.
fn edit(project: &Project) {
    project.write("app.py", SOURCE.replace("text.split()", "text.split(',')"));
}

fn started(project: &Project) -> Client {
    let mut client = Client::editor(project);
    client.loaded(&project.uri(""));
    client
}

fn is_stale(client: &mut Client) -> bool {
    let id = client.folder.clone();
    client.loaded(&id);
    let hint = client.parse_hint();
    assert!(hint.contains("pp"), "{hint}");
    hint.starts_with("stale")
}

#[test]
fn an_edit_stays_stale_until_it_is_undone_or_recorded() {
    let project = Project::new(BOTH_SIDES);
    let mut client = started(&project);
    assert!(!is_stale(&mut client));
    edit(&project);
    client.active("flameline/reload", json!({}));
    assert!(is_stale(&mut client));
    client.active("flameline/swap", json!({}));
    client.loaded(&project.uri(""));
    client.active("flameline/swap", json!({}));
    assert!(is_stale(&mut client));

    drop(client);
    project.write("after.folded", profile(500));
    assert!(is_stale(&mut started(&project)));
    project.write("app.py", SOURCE);
    assert!(!is_stale(&mut started(&project)));
    edit(&project);
    project.write("after.folded", profile(501));
    assert!(!is_stale(&mut started(&project)));
}

#[test]
fn a_profile_first_opened_on_another_branch_is_fresh_on_its_own() {
    let project = Project::new(BOTH_SIDES);
    project.write("app.py", format!("import os\n\n\n{}", SOURCE.replace("split", "strip")));
    drop(started(&project));
    project.write("app.py", SOURCE);
    assert!(!is_stale(&mut started(&project)));
    edit(&project);
    assert!(is_stale(&mut started(&project)));
}

#[test]
fn a_recording_knows_its_source_though_the_daemon_never_saw_it() {
    let project = Project::new("baseline = 'before.folded'\ncurrent = 'runs'\nunit = 'ms'\n");
    let (copy, run) =
        (Sha256::digest(SOURCE).iter().map(|byte| format!("{byte:02x}")).collect::<String>(), profile(500));
    let description = json!({
        "version": 1, "started": "2026-01-01T00:00:00Z", "name": "working tree", "command": [], "profiler": "py-spy",
        "source": { "root": project.path(""), "subfolder": "", "commit": null, "files": { "app.py": { "copied": copy } } },
        "runs": [{ "file": "run-1.folded", "bytes": run.len(), "turn": 0, "order": 0, "wall_ms": 1000.0 }],
    });
    project.write("runs/run-1.folded", run);
    project.write("runs/.recording.json", description.to_string());
    project.write(format!("runs/.sources/{copy}"), SOURCE);
    edit(&project);
    let mut client = started(&project);
    assert!(is_stale(&mut client));
    assert_eq!(client.loaded(&project.uri(""))["title"], "before.folded → working tree");
}
