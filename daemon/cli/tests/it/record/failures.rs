//! However a recording stops, it leaves nothing behind and says why.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::net::UnixListener;
use std::process::{Child, Stdio};
use std::time::Duration;

use super::Project;
use crate::support::tool;

const RECORD: &str = "flameline record --against HEAD --runs 2 -o runs";

/// Connects to `SOCKET`, and starts a child that does too. Neither ends when asked.
const HANGS: &str = "
process.on('SIGTERM', () => {});
require('net').connect(process.env.SOCKET, () => {
  if (process.argv[2]) console.log('both are running');
  else require('child_process').spawn(process.execPath, [__filename, 'child'], { stdio: 'inherit' });
});";

fn with_earlier_results(committed: &str, edited: &str) -> Project {
    let project = Project::commit(&[("main.js", committed)]);
    project.write("main.js", edited);
    project.write("runs/baseline/run-1.cpuprofile", "earlier baseline");
    project.write("runs/current/run-1.cpuprofile", "earlier current");
    project
}

#[test]
fn a_failing_command_or_build_changes_nothing() {
    let Some(_) = tool("node") else { return };
    let fails = "console.error('out of ink'); process.exit(3)";
    for (committed, edited, options, message) in [
        ("", fails, "", "with 0 in HEAD\nerror: `node main.js` failed (exit status: 3)"),
        (fails, "", "", "in the checkout of HEAD: `node main.js` failed"),
        ("throw Error('out of ink')", "throw Error('out of paper')", "", "error: `node main.js` failed"),
        ("", "", "--build 'exit 4'", "error: `exit 4` failed (exit status: 4)"),
    ] {
        let project = with_earlier_results(committed, edited);
        let before = project.state();
        project.run(&format!("{RECORD} {options} -- node main.js")).assert_refused(message);
        assert_eq!(project.state(), before);
    }
}

/// Stops a recording while the current side hangs.
fn assert_cancels_cleanly(options: &str, cancel: impl FnOnce(&Project, &mut Child)) {
    let Some(_) = tool("node") else { return };
    let project = with_earlier_results("", HANGS);
    let (before, socket) = (project.state(), project.sandbox.path("socket"));
    let listener = UnixListener::bind(&socket).unwrap();
    let mut command = project.shell(&format!("exec {RECORD} {options} -- node main.js"));
    let mut recorder =
        command.env("SOCKET", socket).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(recorder.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "both are running"));

    cancel(&project, &mut recorder);
    assert!(lines.any(|line| line.contains("cancelled; earlier results are unchanged")));
    assert_eq!(recorder.wait().unwrap().code(), Some(130));
    for connection in listener.incoming().take(2) {
        // A process that has ended has closed its connection.
        let mut connection = connection.unwrap();
        connection.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        assert_eq!(connection.read(&mut [0]).unwrap(), 0);
    }
    assert_eq!(project.state(), before);
}

#[test]
fn ctrl_c_and_termination_leave_no_worktree_or_child() {
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        assert_cancels_cleanly("", |project, recorder| {
            project.run(&format!("kill -{signal} {}", recorder.id())).text();
        });
    }
}

#[test]
fn closing_standard_input_cancels_when_asked_to() {
    assert_cancels_cleanly("--cancel-on-stdin-close", |_, recorder| drop(recorder.stdin.take()));
}

#[test]
#[ignore = "needs perl"]
fn the_next_recording_clears_what_a_killed_one_left() {
    let project =
        Project::commit(&[("a.pl", "kill 'KILL', $ENV{RECORDER} if $ENV{RECORDER}"), (".gitignore", ".env")]);
    project.write(".env", "PASSWORD=hidden");
    assert_eq!(
        project.run("RECORDER=$$ exec flameline record --against HEAD -o runs -- perl a.pl").code,
        None
    );
    let left =
        "ls -A runs | grep -c recording-; git worktree list | wc -l; grep -rl PASSWORD=hidden ../tmp | wc -l";
    assert_eq!(project.run(left).text(), "1\n2\n1\n");
    assert_eq!(project.run("stat -c %a ../tmp/flameline-* | sort -u").text(), "700\n");
    project.record("-o runs -- perl a.pl").text();
    assert_eq!(project.run(left).text(), "0\n1\n0\n");
}

/// With stand-ins for Python, a native program and two profilers that the system turns away.
fn with_stand_ins() -> Project {
    let project = Project::commit(&[("main.py", "")]);
    // A shell writes them: a file that this process wrote may still be open in another test's fork.
    let script = |name, text| format!("printf '#!/bin/sh\\n{text}\\n' > {name} && chmod +x {name}");
    for line in [
        script("python3", "exec sleep 600"),
        script("spy", "echo Permission Denied: Try running again with elevated permissions; exit 1"),
        script("perf", "echo Consider adjusting /proc/sys/kernel/perf_event_paranoid setting; exit 255"),
    ] {
        project.run(&line).text();
    }
    project
}

#[test]
fn a_missing_or_forbidden_profiler_is_explained_with_the_fix() {
    let project = with_stand_ins();
    let before = project.state();
    let record = |variable, command| project.run(&format!("{variable} flameline record -o runs {command}"));
    record("FLAMELINE_PY_SPY=absent", "./python3 main.py").assert_refused("pip install py-spy");
    record("FLAMELINE_PY_SPY=./spy", "./python3 -I main.py").assert_refused("does not permit py-spy");
    record("FLAMELINE_PERF=absent", "true").assert_refused("recorded with perf, which");
    record("FLAMELINE_PERF=./perf", "true").assert_refused("does not permit perf");
    assert_eq!(project.state(), before);
}

#[test]
fn a_request_that_cannot_work_says_what_to_change() {
    let project = Project::commit(&[("main.js", ""), ("current/notes.txt", "")]);
    let before = project.state();
    for (arguments, message) in [
        ("--against nowhere -o runs -- ./main.js", "`nowhere` is not a commit"),
        ("-o runs -- ./main.js", "put its interpreter in front"),
        ("-o runs -- no-such-program", "cannot find the program `no-such-program`"),
        ("-o runs -- 'make && ./app'", "give preparations to --build"),
        ("-o . -- ./main.js", "holds `notes.txt`, which is not a recorded run"),
        ("-o main.js -- ./main.js", "is a file, and --out names a folder"),
    ] {
        project.run(&format!("flameline record --profiler node {arguments}")).assert_refused(message);
    }
    project.run("flameline record --profiler none -- sh -c true").assert_refused("so it needs --against");
    project.run("flameline record -o runs -- sh -c true").assert_refused("choose with --profiler");
    assert_eq!(project.state(), before);
}
