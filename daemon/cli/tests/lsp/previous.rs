//! `baseline = "previous"`, and pinning.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::client::Client;
use crate::project::{BOTH_SIDES, Project, profile, profile_of};

fn started() -> (Project, Client) {
    let project = Project::new("baseline = 'previous'\ncurrent = 'now.folded'\nunit = 'ms'");
    project.replace("now.folded", profile(100));
    let mut client = Client::editor(&project);
    client.await_parse_hint("10.0% · 100 ms");
    (project, client)
}

#[test]
fn each_rewrite_is_compared_with_what_the_file_held() {
    let (project, mut client) = started();
    project.replace("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    project.replace("now.folded", profile(900));
    client.await_parse_hint("▲ +60.0 pp");

    client.active("flameline/swap", json!({}));
    client.await_parse_hint("▼ -60.0 pp");
}

#[test]
fn half_a_file_does_not_become_the_baseline_however_long_it_stood() {
    let (project, mut client) = started();
    let whole = profile(400);
    let (first, rest) = whole.split_at(whole.find('\n').unwrap() + 1);
    project.write("now.folded", first);
    let mut file = File::options().append(true).open(project.path("now.folded")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    client.await_parse_hint("▲ +90.0 pp");
    file.write_all(rest.as_bytes()).unwrap();
    drop(file);
    client.await_parse_hint("▲ +30.0 pp");
}

#[test]
fn a_folder_whose_runs_are_replaced_one_by_one_is_one_version() {
    let project = Project::new("baseline = 'previous'\ncurrent = 'runs'");
    let id = project.uri("");
    ["runs/1", "runs/2"]
        .iter()
        .zip([100, 102])
        .for_each(|(run, parse)| project.write(run, profile_of(parse, 1)));
    let mut client = Client::editor(&project);
    assert_eq!(client.totals(&id), (None, 102.0));
    for (run, parse, total) in [("runs/1", 120, 112.0), ("runs/2", 122, 122.0)] {
        let before = client.loaded(&id)["generation"].take();
        project.replace(run, profile_of(parse, 1));
        client.await_status(&id, |status| status["generation"] != before);
        assert_eq!(client.totals(&id), (Some(102.0), total));
    }
}

#[test]
fn the_baseline_outlives_a_killed_daemon() {
    let (project, mut client) = started();
    project.replace("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    drop(client);
    let mut client = Client::editor(&project);
    client.await_parse_hint("▲ +20.0 pp");

    // A reload waits until the version before it is stored.
    client.active("flameline/reload", json!({}));
    client.loaded(&project.uri(""));
    drop(client);
    project.replace("now.folded", profile(900));
    Client::editor(&project).await_parse_hint("▲ +60.0 pp");
    assert!(!project.path(".flameline").exists());
}

#[test]
fn the_same_bytes_again_keep_the_baseline() {
    let (project, mut client) = started();
    project.replace("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    let before = client.loaded(&project.uri(""))["generation"].take();
    project.replace("now.folded", profile(300));
    client.await_status(&project.uri(""), |status| status["generation"] != before);
    assert!(client.parse_hint().ends_with("+20.0 pp"));
}

#[test]
fn a_pin_holds_across_runs_and_restarts_until_it_is_lifted() {
    let (project, mut client) = started();
    project.replace("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    assert_eq!(client.active("flameline/pin", json!({ "pinned": true }))["pinned"], true);
    project.replace("now.folded", profile(500));
    client.await_parse_hint("▲ +40.0 pp");

    let mut client = Client::editor(&project);
    client.await_parse_hint("▲ +40.0 pp");
    project.replace("now.folded", profile(800));
    client.await_parse_hint("▲ +70.0 pp");
    client.active("flameline/pin", json!({ "pinned": false }));
    client.await_parse_hint("▲ +30.0 pp");
    assert!(!project.path(".flameline/pin/pinned.flameline").exists());
}

#[test]
fn pinning_a_lone_profile_makes_it_the_baseline_until_another_is_set() {
    let project = Project::new("current = 'after.folded'\nunit = 'ms'");
    let mut client = Client::editor(&project);
    client.loaded(&project.uri(""));
    client.active("flameline/pin", json!({ "pinned": true }));
    project.write("after.folded", profile(900));
    client.await_parse_hint("▲ +40.0 pp");
    project.write("flameline.toml", BOTH_SIDES);
    client.await_parse_hint("▲ +60.0 pp");
}

/// The only copy of a run in which `parse` took 500 ms is pinned, and the current side has 900 ms.
fn pinned() -> (Project, Client) {
    let project = Project::new("current = 'after.folded'\nunit = 'ms'");
    let mut client = Client::editor(&project);
    client.loaded(&project.uri(""));
    client.active("flameline/pin", json!({ "pinned": true }));
    project.replace("after.folded", profile(900));
    client.await_parse_hint("▲ +40.0 pp");
    (project, client)
}

#[test]
fn another_baseline_sets_a_pin_aside_and_it_can_be_taken_back() {
    let (project, mut client) = pinned();
    let status = client.active("flameline/setSides", json!({ "baseline": ["before.folded"] }));
    assert_eq!(status["pinned"], false);
    client.await_parse_hint("▲ +60.0 pp");
    let status = client.active("flameline/setSides", json!({ "baseline": [status["pinSetAside"]] }));
    assert_eq!((&status["pinned"], &status["pinSetAside"]), (&json!(true), &json!(null)));
    client.await_parse_hint("▲ +40.0 pp");

    client.active("flameline/clear", json!({}));
    assert!(project.path(".flameline/pin/pinned.flameline").exists());
}

#[test]
fn a_new_pin_keeps_the_copy_that_was_set_aside() {
    let (project, mut client) = pinned();
    client.active("flameline/setSides", json!({ "baseline": ["before.folded"] }));
    client.await_parse_hint("▲ +60.0 pp");
    client.active("flameline/pin", json!({ "pinned": true }));
    client.active("flameline/pin", json!({ "pinned": false }));
    client.active(
        "flameline/setSides",
        json!({ "baseline": [project.path(".flameline/pin/earlier-1.flameline")] }),
    );
    client.await_parse_hint("▲ +40.0 pp");
}

#[cfg(unix)]
#[test]
fn pinning_follows_no_link_out_of_the_workspace() {
    let files = [".gitignore", "pin.json", "pinned.flameline"];
    let in_pin = files.map(|file| (format!(".flameline/pin/{file}"), format!("pin/{file}")));
    let folders = [(".flameline/pin".to_owned(), "pin".to_owned()), (".flameline".to_owned(), String::new())];
    for (link, target) in in_pin.into_iter().chain(folders) {
        let (project, outside) = (Project::new(BOTH_SIDES), Project::new(""));
        let precious = r#"{"instead-of":["other"]}"#;
        files.iter().for_each(|file| outside.write(format!("pin/{file}"), precious));
        std::fs::create_dir_all(project.path(&link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(outside.path(&target), project.path(&link)).unwrap();

        let (mut client, id) = (Client::editor(&project), project.uri(""));
        client.loaded(&id);
        let pinned = client.call("flameline/pin", json!({ "id": id, "pinned": true }));
        assert_eq!(pinned["result"]["pinned"] == true, target.contains('/'), "{link}: {pinned}");
        client.call("flameline/pin", json!({ "id": id, "pinned": false }));
        assert_eq!(files.map(|file| outside.read(&format!("pin/{file}"))), [precious; 3], "{link}");
        assert_eq!(outside.path("pin").read_dir().unwrap().count(), 3, "{link}");
    }
}

#[test]
fn a_pin_of_release_0_1_still_applies() {
    let project = Project::new("baseline = 'previous'\ncurrent = 'after.folded'\nunit = 'ms'");
    project.write(".flameline/pin/pin.json", include_bytes!("../../../../fixtures/pins/version-1/pin.json"));
    let copy = include_bytes!("../../../../fixtures/pins/version-1/pinned.flameline");
    project.write(".flameline/pin/pinned.flameline", copy);
    // In the pinned run, `parse` took 100 ms of 1,000.
    let mut client = Client::editor(&project);
    assert_eq!(client.loaded(&project.uri(""))["pinned"], true);
    client.await_parse_hint("▲ +40.0 pp");
}
