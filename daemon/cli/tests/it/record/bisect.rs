//! `flameline bisect`. Callgrind counts instructions, so its costs are known by hand and no load changes them.

use serde_json::Value;

use super::Project;

const COMMAND: &str = "--profiler callgrind --build 'cc -g app.c -o app' --json -- ./app";

/// Both loops have the same instructions, and `draw` takes 1,000 rounds.
fn program(name: &str, rounds: u32) -> String {
    format!(
        "volatile unsigned sum;\nvoid {name}(void) {{\n  unsigned start_of_parsing = sum;\n  for (int i = 0; i < {rounds}; i++) sum += i;\n  sum += start_of_parsing * 3;\n}}\n\
         void draw(void) {{ for (int i = 0; i < 1000; i++) sum += i; }}\n\
         int main(void) {{ for (int i = 0; i < 1000; i++) {{ {name}(); draw(); }} return 0; }}\n"
    )
}

/// The first commit is tagged `good`. The others have their numbers as subjects, from 1.
fn history(sources: &[String]) -> Project {
    let project = Project::commit(&[("app.c", &program("parse", 1000))]);
    project.run("git tag good").text();
    sources.iter().zip(1..).for_each(|(source, number)| commit(&project, source, &number.to_string()));
    project
}

fn commit(project: &Project, source: &str, subject: &str) {
    project.write("app.c", source);
    project.run(&format!("git commit -qa --allow-empty -m {subject}")).text();
}

fn bisect(project: &Project, arguments: &str) -> (Option<i32>, Value) {
    let before = project.state();
    let outcome = project.run(&format!("flameline bisect {arguments} {COMMAND}"));
    assert_eq!(project.state(), before);
    (outcome.code, serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}")))
}

#[test]
#[ignore = "needs cc, valgrind"]
fn it_skips_what_does_not_build_and_follows_a_rename() {
    let [renamed, slow] = [program("read", 1000), program("read", 2000)];
    let project =
        history(&[program("parse", 1000), renamed.clone(), "broken".into(), renamed, slow.clone(), slow]);
    let (code, report) = bisect(&project, "good --function parse");
    assert_eq!(
        (code, &report["subject"], &report["culprits"][0]["name"]),
        (Some(0), &"5".into(), &"read".into()),
        "{report:#}"
    );
    assert_eq!(report["commit"], project.run("git rev-parse HEAD~1").text().trim());
    // 1,000 more rounds, on 2,000.
    assert!((report["cost"]["percent"].as_f64().unwrap() - 50.0).abs() < 1.5, "{report:#}");
    assert!(
        report["tested"].as_array().unwrap().iter().any(|it| it["subject"] == "3" && it["cost"].is_null())
    );
    assert_eq!(report["blame"]["hunks"][0]["line"], 4);
}

#[test]
#[ignore = "needs cc, valgrind"]
fn a_gradual_rise_and_no_rise_name_no_commit() {
    let project = history(&[1100, 1200, 1300, 1400, 1500].map(|rounds| program("parse", rounds)));
    for (arguments, words) in [
        ("good", "The rise is gradual"),
        ("good HEAD~4 --max-increase 10", "did not get slower by more than 10%"),
    ] {
        let (code, report) = bisect(&project, arguments);
        assert!(
            code == Some(1)
                && report["commit"].is_null()
                && report["conclusion"].as_str().unwrap().contains(words),
            "{report:#}"
        );
    }
    project
        .run(&format!("flameline bisect HEAD good {COMMAND}"))
        .assert_refused("name the fast revision first");
}

#[test]
#[ignore = "needs cc, valgrind"]
fn it_looks_into_a_merged_branch() {
    let project = history(&[]);
    project.run("git checkout -qb side").text();
    commit(&project, &program("parse", 2000), "slow");
    commit(&project, &program("parse", 2000), "later");
    project.run("git checkout -q - && git merge -q --no-ff side").text();
    assert_eq!(bisect(&project, "good").1["subject"], "slow");
}

#[test]
#[ignore = "needs node"]
fn ctrl_c_leaves_nothing_behind() {
    let project = Project::commit(&[
        ("app.c", ""),
        ("main.js", "process.kill(Number(process.env.RECORDER), 'SIGINT'); setInterval(() => {}, 1000);"),
    ]);
    commit(&project, "changed", "second");
    let before = project.state();
    assert_eq!(project.run("RECORDER=$$ exec flameline bisect HEAD~1 -- node main.js").code, Some(130));
    assert_eq!(project.state(), before);
}
