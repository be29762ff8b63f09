//! What a recording writes, and what it must not remove.

use serde_json::json;

use super::{BUSY, Project};

#[test]
#[ignore = "needs node"]
fn only_files_that_a_recording_wrote_are_removed() {
    let project = Project::commit(&[("app.js", BUSY), ("current/run-tests.sh", "mine")]);
    let record = "flameline record -o . -- node app.js";
    project.run(record).assert_refused("holds `run-tests.sh`, which is not a recorded run");

    // The first release left no description.
    project.run("mv current/run-tests.sh . && touch current/run-1.pb.gz current/run-2.pb.gz").text();
    project
        .write("app.js", &format!("{BUSY}require('fs').writeFileSync('current/run-notes.txt', 'mine too')"));
    project.run(record).text();
    assert_eq!(project.run("ls current").text(), "run-1.cpuprofile\nrun-notes.txt\n");
    assert_eq!(project.run("cat current/run-notes.txt").text(), "mine too");

    project.run("rm current/run-notes.txt && cp current/run-1.cpuprofile current/run-7.cpuprofile").text();
    project.run(record).assert_refused("holds `run-7.cpuprofile`");
    assert_eq!(project.run("ls -A").text(), ".git\napp.js\ncurrent\nrun-tests.sh\n");
}

#[test]
#[ignore = "needs node"]
fn a_file_whose_name_a_new_run_takes_is_set_aside() {
    let project = Project::commit(&[("app.js", BUSY)]);
    project.run("flameline record -o runs -- node app.js").text();
    project.write("app.js", "require('fs').writeFileSync('runs/current/run-1.cpuprofile', 'mine')");
    let outcome = project.run("flameline record -o runs -- node app.js");
    assert!(outcome.stderr.contains("is now in runs/earlier/1/current"), "{outcome:?}");
    assert_eq!(project.run("cat runs/earlier/1/current/run-1.cpuprofile").text(), "mine");
}

#[test]
#[ignore = "needs node"]
fn a_run_that_is_cut_short_replaces_nothing() {
    let project = Project::commit(&[("app.js", BUSY)]);
    project.run("flameline record -o runs -- node app.js").text();
    let before = project.state();
    for against in ["", "--against HEAD"] {
        let outcome = project.run(&format!("ulimit -f 1; flameline record {against} -o runs -- node app.js"));
        assert_eq!(outcome.code, Some(2), "{outcome:?}");
        assert_eq!(project.state(), before);
    }
}

#[test]
#[ignore = "needs node"]
fn a_recording_describes_itself_and_is_the_default_of_the_next_command() {
    let project = Project::commit(&[("app/main.js", BUSY), ("gone.js", "")]);
    let edited = format!("{BUSY}setTimeout(() => {{}}, 500)");
    project.write("app/main.js", &edited);
    project.write(".env", "PASSWORD=hidden");
    let record = "flameline record --against HEAD --runs 2 --budget 1s --json -- TOKEN=hidden node main.js";
    let printed = project.run(&format!("rm gone.js && cd app && {record}")).json();
    assert_eq!(printed, project.run("cd app && flameline delta --json").json());
    assert!(project.run("cd app && flameline delta").text().contains("working tree"));
    assert_eq!(project.run("git status --short").text(), " M app/main.js\n D gone.js\n?? .env\n");
    assert_eq!(project.run("grep -r -e hidden -e /flameline- app/.flameline").code, Some(1));

    let [old, new] =
        ["baseline", "current"].map(|side| project.description(&format!("app/.flameline/runs/{side}")));
    assert_eq!([&old["name"], &new["name"]], ["HEAD", "working tree"]);
    assert_eq!((&new["command"], &new["source"]["subfolder"]), (&json!(["node", "main.js"]), &json!("app")));
    assert_eq!(old["source"]["commit"], project.run("git rev-parse HEAD").text().trim());
    let hash = project.run("sha256sum app/main.js").text()[..64].to_owned();
    let files = json!({ ".env": "not_copied", "app/main.js": { "copied": hash }, "gone.js": "deleted" });
    assert_eq!(new["source"]["files"], files);
    assert_eq!(project.run(&format!("cat app/.flameline/runs/current/.sources/{hash}")).text(), edited);
    assert_eq!(
        [0, 1].map(|turn| [&old, &new].map(|side| side["runs"][turn]["order"].clone())),
        [[0, 1], [3, 2]]
    );
    let time = |key| new["runs"][0][key].as_f64().unwrap();
    assert!(time("cpu_ms") > 10.0 && time("wall_ms") > 500.0, "{new}");
    assert!(!cfg!(target_os = "linux") || time("waiting_ms") > 100.0, "{new}");
}

#[test]
#[ignore = "needs node"]
fn the_default_folder_is_not_reached_through_a_link() {
    let project = Project::commit(&[("app.js", "")]);
    let outcome =
        project.run("mkdir ../outside && ln -s ../outside .flameline && flameline record -- node app.js");
    outcome.assert_refused("is a link, which is not followed");
    assert_eq!(project.run("ls -A ../outside").text(), "");
}
