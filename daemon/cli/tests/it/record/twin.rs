//! The baseline has what the working tree has, but for the change and what was built from it.

use super::{Project, said};

/// Prints each file that it is given, and fails if one is missing.
const SHOWS: &str =
    r#"for (@ARGV) { open my $file, '<', "./$_" =~ s/@//r or exit 9; print 'says ', scalar <$file> }"#;

#[test]
#[ignore = "needs perl"]
fn it_gets_ignored_files_small_and_large_and_settings_that_git_overlooks() {
    let project = Project::commit(&[
        ("a.pl", SHOWS),
        (".gitignore", "/local.cfg\ndata\nunused\n"),
        ("mode.cfg", "usual\n"),
    ]);
    let setup = "echo small > local.cfg; echo untracked > .env; mkdir data unused; echo large > data/head; \
        truncate -s 40M data/rest unused/rest; git update-index --skip-worktree mode.cfg; echo mine > mode.cfg";
    project.run(setup).text();
    // With its mark, no word of the command is a file's name.
    let outcome = project.record("--build 'echo says $(ls -d unused 2>/dev/null | wc -l)' -- perl a.pl @local.cfg @.env @data/head @mode.cfg");
    let files = ["small", "untracked", "large", "mine"];
    assert_eq!(said(&outcome), [&["1"], &files[..], &["0"], &files].concat());
}

#[test]
#[ignore = "needs perl"]
fn new_data_is_part_of_the_change_unless_the_baseline_cannot_do_without() {
    let optional =
        r#"print -e 'new.txt' && open(my $file, '<', 'new.txt') ? "says with\n" : "says without\n""#;
    let project = Project::commit(&[("optional.pl", optional), ("a.pl", SHOWS)]);
    project.write("new.txt", "data\n");
    assert_eq!(said(&project.record("-- perl optional.pl")), ["with", "without"]);
    assert_eq!(said(&project.record("-- perl a.pl @new.txt")), ["data", "data"]);
}

#[test]
#[ignore = "needs perl"]
fn it_gets_each_submodule_at_its_own_commit() {
    let project = Project::commit(&[("a.pl", SHOWS)]);
    let setup = "mkdir lib && (cd lib && git init -q && echo old > age && git add . && git commit -qm old) && \
        git submodule -q add ./lib lib && git submodule -q absorbgitdirs && git commit -qm lib && \
        cd lib && echo new > age && git commit -qam new";
    project.run(setup).text();
    assert_eq!(said(&project.record("-- perl a.pl @lib/age")), ["new", "old"]);
    assert_eq!(project.run("git worktree list | wc -l; git -C lib worktree list | wc -l").text(), "1\n1\n");
}

#[test]
#[ignore = "needs perl"]
fn what_it_writes_among_the_packages_stays_its_own() {
    let generates = r#"open my $file, '>', 'node_modules/client/schema' or die; print $file 'AGE'"#;
    let project =
        Project::commit(&[("a.pl", &generates.replace("AGE", "old")), (".gitignore", "node_modules")]);
    project.write("a.pl", &format!("exit if -s 'node_modules/client/schema' == 4; {generates}"));
    project.write("node_modules/client/schema", "mine");
    project.record("-- perl a.pl").text();
    assert_eq!(project.run("cat node_modules/client/schema").text(), "mine");
}

fn in_c(age: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{ puts(\"says {age}\"); }}\n")
}

#[test]
#[ignore = "needs cc, perl"]
fn build_output_is_lent_only_if_the_change_cannot_be_in_it() {
    // It does without its helper, as a package does without its C extension.
    let main = "system './helper' if -x 'helper';";
    let project = Project::commit(&[("helper.c", &in_c("old")), ("a.pl", main), (".gitignore", "helper")]);
    project.write("a.pl", &format!("{main} # edited"));
    project.run("cc helper.c -o helper").text();
    assert_eq!(said(&project.record("-- perl a.pl")), ["old", "old"]);

    project.write("helper.c", &in_c("new"));
    let stale = project.record("-- perl a.pl");
    stale.assert_refused("it lacks helper, which is built in your working tree, where helper.c differs");
    assert!(stale.stderr.contains("helper is older than its source helper.c"), "{stale:?}");
    let build = "--build '[ -f helper ] || cc helper.c -o helper' -- perl a.pl";
    assert_eq!(said(&project.record(build)), ["old", "old"]);
    project
        .run("flameline check --max-increase 1000")
        .assert_refused("helper is older than its source helper.c");

    project.run("cc helper.c -o helper").text();
    assert_eq!(said(&project.record(build)), ["new", "old"]);
    assert_eq!(project.run("flameline check --max-increase 1000").code, Some(0));
}

#[test]
#[ignore = "needs perl"]
fn a_generated_module_that_may_hold_the_change_does_not_pass() {
    let project =
        Project::commit(&[("a.pl", "require './made.pl'"), ("rules.txt", "1"), (".gitignore", "made.pl")]);
    project.write("rules.txt", "2");
    project.run("cp rules.txt made.pl").text();
    assert!(project.record("-- perl a.pl").text().starts_with("The runs may not show the change."));
    let check = "flameline check --max-increase 1000";
    project
        .run(check)
        .assert_refused("Both sides read your made.pl, which may have been made from the changed rules.txt");
    project.record("--build 'cp rules.txt made.pl' -- perl a.pl").text();
    assert_eq!(project.run(check).code, Some(0));
}

#[test]
#[ignore = "needs perl"]
fn a_file_beside_the_repository_serves_both_sides() {
    let project = Project::commit(&[("a.pl", "print 'says ', <>")]);
    project.write("../input", "beside\n");
    assert_eq!(said(&project.record("-- perl a.pl ../input")), ["beside", "beside"]);
}

#[test]
#[ignore = "needs perl"]
fn it_gets_the_folder_that_the_command_writes_into() {
    let project = Project::commit(&[
        ("a.pl", r#"open my $file, '>', 'out/report' or die; print "says done\n""#),
        (".gitignore", "out"),
    ]);
    project.run("mkdir out").text();
    assert_eq!(said(&project.record("-- perl a.pl")), ["done", "done"]);
}

#[test]
#[ignore = "needs python3"]
fn an_environment_deep_in_an_ignored_folder_serves_it_too() {
    let project = Project::commit(&[("a.py", "import lib"), (".gitignore", ".tox")]);
    let packages = "$(.tox/py/bin/python -c 'import site; print(site.getsitepackages()[0])')";
    project
        .run(&format!(
            "python3 -m venv --without-pip .tox/py && echo 'print(\"says found\")' > {packages}/lib.py"
        ))
        .text();
    assert_eq!(said(&project.record("-- .tox/py/bin/python a.py")), ["found", "found"]);
}
