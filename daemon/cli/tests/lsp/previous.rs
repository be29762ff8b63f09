//! `baseline = "previous"`, and pinning.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::client::Client;
use crate::project::{BOTH_SIDES, Project, profile};

fn started() -> (Project, Client) {
    let project = Project::new("baseline = 'previous'\ncurrent = 'now.folded'\nunit = 'ms'");
    project.replace_with_old("now.folded", profile(100));
    let mut client = Client::editor(&project);
    client.await_parse_hint("10.0% · 100 ms");
    (project, client)
}

#[test]
fn each_rewrite_is_compared_with_what_the_file_held() {
    let (project, mut client) = started();
    project.replace_with_old("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp · 30.0%");
    project.replace_with_old("now.folded", profile(900));
    client.await_parse_hint("▲ +60.0 pp · 90.0%");
    assert_eq!(client.loaded(&project.uri(""))["result"]["match"], "follow");

    client.active("flameline/swap", json!({}));
    client.await_parse_hint("▼ -60.0 pp · 30.0%");
}

#[test]
fn a_version_becomes_the_baseline_once_it_has_stood_for_two_seconds() {
    let (project, mut client) = started();
    project.write("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    std::thread::sleep(Duration::from_millis(2100));
    project.write("now.folded", profile(900));
    client.await_parse_hint("▲ +60.0 pp");
}

#[test]
fn half_a_file_does_not_become_the_baseline() {
    // A machine that takes two seconds over the first half has let it stand, and proves nothing.
    let hint = std::iter::repeat_n((), 10).find_map(|()| {
        let (project, mut client) = started();
        let start = Instant::now();
        project.write("now.folded", profile(400).lines().next().unwrap());
        client.await_parse_hint("▲ +90.0 pp");
        let half = client.loaded(&project.uri(""))["generation"].take();
        project.write("now.folded", profile(400));
        client.await_status(&project.uri(""), |status| status["generation"] != half);
        (start.elapsed() < Duration::from_secs(2)).then(|| client.parse_hint())
    });
    assert_eq!(hint.as_deref(), Some("▲ +30.0 pp · 40.0% · +300 ms"));
}

#[test]
fn the_same_bytes_again_keep_the_baseline() {
    let (project, mut client) = started();
    project.replace_with_old("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    let before = client.loaded(&project.uri(""))["generation"].take();
    project.replace_with_old("now.folded", profile(300));
    client.await_status(&project.uri(""), |status| status["generation"] != before);
    assert!(client.parse_hint().starts_with("▲ +20.0 pp"));
}

#[test]
fn a_pin_holds_across_runs_and_restarts_until_it_is_lifted() {
    let (project, mut client) = started();
    project.replace_with_old("now.folded", profile(300));
    client.await_parse_hint("▲ +20.0 pp");
    assert_eq!(client.active("flameline/pin", json!({ "pinned": true }))["pinned"], true);
    project.replace_with_old("now.folded", profile(500));
    client.await_parse_hint("▲ +40.0 pp · 50.0% · +400 ms");

    let mut client = Client::editor(&project);
    client.await_parse_hint("▲ +40.0 pp · 50.0% · +400 ms");
    project.replace_with_old("now.folded", profile(800));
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
