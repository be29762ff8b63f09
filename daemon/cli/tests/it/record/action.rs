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
        "base=$(git rev-parse HEAD) && git -c user.name=test -c user.email= commit -qam slow && \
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
