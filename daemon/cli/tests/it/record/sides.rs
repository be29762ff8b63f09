//! What each side runs, in which order, and where its runs go.

use super::{BUSY, Project, said};
use crate::support::tool;

#[test]
fn both_sides_are_built_and_only_their_first_runs_are_shown() {
    let Some(_) = tool("node") else { return };
    let project = Project::commit(&[("app/source.js", &format!("{BUSY}console.log('says old')"))]);
    project.write("app/source.js", &format!("{BUSY}console.log('says new')"));
    let record = "flameline record --against HEAD --runs 5 --budget 1s --build 'cp source.js built.js' -o runs -- node built.js";
    assert_eq!(said(&project.run(&format!("cd app && {record}"))), ["new", "old"]);

    let runs = |side| (1..=5).map(|run| format!("{side}/run-{run}.cpuprofile\n")).collect::<String>();
    assert_eq!(project.run("cd app/runs && ls */*").text(), runs("baseline") + &runs("current"));
    assert_eq!(project.run("git status --short").text(), " M app/source.js\n?? app/built.js\n");
}

#[test]
fn alone_it_records_one_run_with_the_commands_variables() {
    let Some(_) = tool("node") else { return };
    let project = Project::commit(&[("my app.js", "console.log('says', process.env.MODE)")]);
    assert_eq!(said(&project.run(r#"flameline record -o runs -- "MODE=fast node 'my app.js'""#)), ["fast"]);
    assert_eq!(project.run("ls runs/*/*").text(), "runs/current/run-1.cpuprofile\n");
    assert_eq!(project.run("flameline info runs/current").code, Some(0));
}

#[test]
fn the_baseline_borrows_packages_and_a_new_benchmark_but_runs_its_own_code() {
    let Some(_) = tool("node") else { return };
    let project = Project::commit(&[("own/index.js", "exports.age = 'old'"), (".gitignore", "node_modules")]);
    project.write("own/index.js", "exports.age = 'new'");
    project.write("node_modules/say/index.js", "module.exports = (word) => console.log('says', word)");
    project.write("bench.js", &format!("{BUSY}require('say')(require('own').age)"));
    let record = r#"flameline record --against HEAD --runs 1 --budget 1s -o runs -- node "$PWD/bench.js""#;
    assert_eq!(said(&project.run(&format!("ln -s ../own node_modules/own && {record}"))), ["new", "old"]);
}

#[test]
fn a_new_folder_serves_both_sides_unless_code_was_moved_into_it() {
    let project = Project::commit(&[("old/index.js", BUSY)]);
    project.write("bench/index.js", "require('./deep/more.js');");
    project.write("bench/deep/more.js", BUSY);
    let copied = project.run("flameline record --against HEAD --runs 1 --budget 1s -- node bench");
    assert!(copied.stderr.contains("bench is not in the baseline's revision"), "{copied:?}");
    copied.text();

    let moved = project.run("mv old new && flameline record --against HEAD --runs 1 --budget 1s -- node new");
    assert!(moved.stderr.contains("error: in the checkout of HEAD"), "{moved:?}");
}

#[test]
#[ignore = "needs perl"]
fn the_baseline_is_where_head_left_the_revision() {
    let project = Project::commit(&[("a.pl", "print qq(says fork\n)")]);
    project
        .run("git branch -M main && git branch topic && sed -i s/fork/tip/ a.pl && git commit -qam tip")
        .text();
    project.run("git checkout -q topic && sed -i s/fork/mine/ a.pl").text();
    for (against, baseline) in [("main", "fork"), ("main...", "fork"), ("main --no-merge-base", "tip")] {
        let outcome = project.run(&format!("flameline record --against {against} --budget 1ms -- perl a.pl"));
        assert_eq!(said(&outcome), ["mine", baseline]);
        assert_eq!(outcome.stdout.contains("merge base with main"), against == "main", "{outcome:?}");
    }
}

#[test]
#[ignore = "needs node"]
fn an_edit_above_the_folder_is_a_hunk() {
    let work = format!("exports.work = () => {{\n{BUSY}}};\n");
    let project = Project::commit(&[
        ("src/work.js", &work),
        ("tools/perf/main.js", "require('../../src/work').work()"),
    ]);
    project.write("src/work.js", &work.replace("3e7", "6e8"));
    let in_folder = |line: &str| project.run(&format!("cd tools/perf && flameline {line}"));
    in_folder("record --against HEAD --runs 1 --precision 90 -- node main.js").text();
    in_folder("snapshot --with-source -o ../../../kept.flameline").text();
    for sides in ["", "../../../kept.flameline"] {
        let hunk = in_folder(&format!("blame {sides} --json")).json()["hunks"][0].take();
        assert!(hunk["path"] == "../../src/work.js" && hunk["cost"]["verdict"] == "increased", "{hunk:#}");
        assert!(in_folder(&format!("blame {sides}")).text().contains("i < 6e8"));
    }
    assert!(in_folder("check --format github").stdout.starts_with("::error file=src/work.js,line=2,"));
}

#[test]
#[ignore = "needs perl"]
fn the_newer_of_a_recording_and_the_sides_of_the_settings_is_read() {
    let settings = ("flameline.toml", "baseline = 'old.folded'\ncurrent = 'new.folded'\n");
    let project =
        Project::commit(&[settings, ("old.folded", "a 500\n"), ("new.folded", "a 500\nb 1\n"), ("a.pl", "")]);
    project.record("-- perl a.pl").text();
    let report = || project.run("flameline check --max-increase 1000 --format markdown").stdout;
    assert!(report().contains("Compared working tree with HEAD."), "{}", report());
    project.run("touch -d '+1 minute' new.folded").text();
    assert!(report().contains("Compared new.folded with old.folded."), "{}", report());
}
