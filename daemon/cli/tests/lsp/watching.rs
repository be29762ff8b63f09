//! Every way in which a profile can be rewritten.

use std::fs;

use serde_json::json;

use crate::client::Client;
use crate::project::{BOTH_SIDES, Project, profile, profile_of};

#[test]
fn a_profile_is_written_in_place_renamed_over_and_made_again() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    client.await_parse_hint("▲ +20.0 pp");
    project.write("after.folded", profile(600));
    client.await_parse_hint("▲ +30.0 pp");
    project.replace("after.folded", profile(700));
    client.await_parse_hint("▲ +40.0 pp");
    project.replace("before.folded", profile(100));
    client.await_parse_hint("▲ +60.0 pp");

    fs::remove_file(project.path("after.folded")).unwrap();
    client.hear_message("after.folded");
    assert!(client.parse_hint().ends_with("+60.0 pp"));
    project.write("after.folded", profile(800));
    client.await_parse_hint("▲ +70.0 pp");
}

#[test]
fn a_broken_profile_keeps_the_last_good_result_and_says_why() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    client.await_parse_hint("▲ +20.0 pp");
    project.write("after.folded", r#"{"nodes": [{"id": 1, "callFr"#);
    assert_eq!(client.hear_message("after.folded")["type"], 1);
    assert!(client.parse_hint().ends_with("+20.0 pp"));
    project.write("after.folded", profile(600));
    client.await_parse_hint("▲ +30.0 pp");
}

#[test]
fn a_folder_that_is_not_there_yet_comes_and_goes() {
    let project = Project::new("current = 'out/cpu/now.folded'");
    let mut client = Client::plain(&project);
    assert_eq!(client.hear_message("now.folded")["type"], 3);
    for (parse, hint) in [(100, "10.0%"), (200, "20.0%"), (300, "30.0%")] {
        project.write("out/cpu/now.folded", profile(parse));
        client.await_parse_hint(hint);
        fs::remove_dir_all(project.path("out")).unwrap();
    }
}

#[test]
fn a_folder_above_the_profile_is_renamed_away() {
    let project = Project::new("current = 'out/a/b/now.folded'");
    project.write("out/a/b/now.folded", profile(100));
    project.write("next/a/b/now.folded", profile(200));
    let mut client = Client::plain(&project);
    client.await_parse_hint("10.0%");
    fs::rename(project.path("out"), project.path("old")).unwrap();
    fs::rename(project.path("next"), project.path("out")).unwrap();
    client.await_parse_hint("20.0%");
}

#[cfg(unix)]
#[test]
fn a_link_is_swapped_and_its_new_target_rewritten() {
    let project = Project::new("current = 'latest'");
    let point_at = |target: &str| {
        std::os::unix::fs::symlink(target, project.path("next")).unwrap();
        fs::rename(project.path("next"), project.path("latest")).unwrap();
    };
    point_at("before.folded");
    let mut client = Client::plain(&project);
    client.await_parse_hint("30.0%");
    project.write("elsewhere/new.folded", profile(400));
    point_at("elsewhere/new.folded");
    client.await_parse_hint("40.0%");
    project.write("elsewhere/new.folded", profile(900));
    client.await_parse_hint("90.0%");
}

#[test]
fn runs_are_picked_up_as_they_appear_and_go() {
    for (side, folder) in [("runs", "runs"), ("runs/*.folded", "runs"), ("runs/*/*.folded", "runs/day-1")] {
        let project = Project::new(&format!("current = '{side}'"));
        let mut client = Client::plain(&project);
        project.write(format!("{folder}/1.folded"), profile(100));
        client.await_parse_hint("10.0%");
        project.write(format!("{folder}/2.folded"), profile(300));
        client.await_parse_hint("20.0%");
        fs::remove_file(project.path(format!("{folder}/1.folded"))).unwrap();
        client.await_parse_hint("30.0%");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_unchanged_side_is_not_read_again() {
    let project = Project::new(BOTH_SIDES);
    let baseline = profile(300) + &profile_of(0, 0).repeat(20_000);
    project.write("before.folded", &baseline);
    let mut client = Client::editor(&project);
    client.await_parse_hint("▲ +20.0 pp");
    let read_before = client.proc_field("io", "rchar:");

    project.write("after.folded", profile(600));
    client.await_parse_hint("▲ +30.0 pp");
    client.active("flameline/swap", json!({}));
    client.await_parse_hint("▼ -30.0 pp");
    client.request(
        "flameline/open",
        json!({ "id": "tab", "current": ["before.folded"], "baseline": ["before.folded"] }),
    );
    client.loaded("tab");
    assert!(client.proc_field("io", "rchar:") - read_before < baseline.len() as u64 / 2);
}
