//! The script of action.yml, in a shallow clone as a workflow has it.

use super::Project;
use crate::support::repository;

fn program(rounds: &str) -> String {
    format!(
        "function parse(sum) {{\n  for (let i = 0; i < {rounds}; i++) sum = (sum * 31 + i) & 0xffff;\n  return sum;\n}}\n\
         function draw(sum) {{ for (let i = 0; i < 5e5; i++) sum = (sum * 31 + i) & 0xffff; return sum; }}\n\
         for (let round = 0, sum = 0; round < 100; round++) sum = draw(parse(sum));\n"
    )
}

#[test]
#[ignore = "needs node, bash"]
fn it_fetches_the_base_annotates_the_hunk_and_comments() {
    let project = Project::commit(&[("web/main.js", &program("1e5"))]);
    project.write("web/main.js", &program("2e6"));
    let script = format!(
        "base=$(git rev-parse HEAD) && git commit -qam slow && \
         git clone -q --depth 1 \"file://$PWD\" ../clone && cd ../clone/web && \
         printf '#!/bin/sh\\necho \"$GH_TOKEN $1 $2 $3\" > \"$TMPDIR/posted\"' > \"$TMPDIR/gh\" && chmod +x \"$TMPDIR/gh\" && \
         PATH=\"$TMPDIR:$PATH\" RUNNER_TEMP=\"$TMPDIR\" GITHUB_STEP_SUMMARY=\"$TMPDIR/summary\" GITHUB_OUTPUT=\"$TMPDIR/output\" \
         INPUT_COMMAND='node main.js' INPUT_BASE=$base INPUT_BUILD= INPUT_MAX_INCREASE=5 INPUT_COMMENT=true PULL_REQUEST=7 \
         GH_TOKEN=token bash '{}'",
        repository("scripts/action.sh").display()
    );
    let outcome = project.run(&script);
    assert!(
        outcome.code == Some(1) && outcome.stdout.contains("\n::error file=web/main.js,line=2,"),
        "{outcome:?}"
    );
    let read = |name: &str| project.run(&format!("cat \"$TMPDIR/{name}\"")).text();
    assert_eq!([read("output"), read("posted")], ["outcome=failed\n", "token pr comment 7\n"]);
    assert!(read("summary").contains("▲ **web/main.js:2**"));
}

#[test]
#[ignore = "needs perl, bash"]
fn it_takes_the_parent_of_a_test_merge_or_the_merge_base_and_keeps_a_full_clone_full() {
    let project = Project::commit(&[("a.pl", "print qq(says fork\n)")]);
    let history = "git branch -M main && git tag fork && git checkout -qb topic && touch b && git add b && git commit -qm b && \
        git checkout -q main && sed -i s/fork/tip/ a.pl && git commit -qam tip && \
        git checkout -qb merged && git merge -q --no-ff topic -m merged";
    project.run(history).text();
    for (clone, variables, ages, is_shallow) in [
        ("--depth 1 -b merged", "PULL_REQUEST=7 INPUT_BASE=$fork", ["tip", "tip"], "true\n"),
        ("--depth 1 -b topic", "PULL_REQUEST= INPUT_BASE=origin/main", ["fork", "fork"], "true\n"),
        ("--single-branch -b topic", "PULL_REQUEST= INPUT_BASE=origin/main", ["fork", "fork"], "false\n"),
    ] {
        let outcome = project.run(&format!(
            "fork=$(git rev-parse fork) && rm -rf ../clone && git clone -q {clone} \"file://$PWD\" ../clone && cd ../clone && \
             RUNNER_TEMP=\"$TMPDIR\" GITHUB_STEP_SUMMARY=/dev/null GITHUB_OUTPUT=/dev/null INPUT_BUILD= INPUT_COMMENT= \
             INPUT_COMMAND='perl a.pl' INPUT_MAX_INCREASE=1000 {variables} bash '{}'",
            repository("scripts/action.sh").display()
        ));
        assert_eq!(super::said(&outcome), ages, "{clone}");
        assert_eq!(project.run("git -C ../clone rev-parse --is-shallow-repository").text(), is_shallow);
    }
}
