//! What only a terminal gets. util-linux's `script` provides one.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::support::{Outcome, Sandbox, tool};

/// Both of the line's outputs come as standard output.
fn on_terminal(sandbox: &Sandbox, line: &str) -> Command {
    let mut command =
        sandbox.shell(&format!("exec '{}' -qec '{line}' /dev/null", tool("script").unwrap().display()));
    command.env("TERM", "xterm").env("SHELL", "/bin/sh");
    command
}

fn shown(sandbox: &Sandbox, line: &str) -> String {
    Outcome::of(&mut on_terminal(sandbox, line)).stdout
}

#[test]
#[ignore = "needs script"]
fn colour_needs_a_terminal_and_no_no_color() {
    let sandbox = Sandbox::with(&[("a", "f 1000\ng 4000\n"), ("b", "f 5000\ng 4000\n")]);
    let coloured = shown(&sandbox, "flameline delta a b");
    assert!(coloured.contains("\x1b[31m▲"), "{coloured}");
    assert!(!shown(&sandbox, "NO_COLOR=1 flameline delta a b").contains('\x1b'));
    assert!(!sandbox.run("delta a b").text().contains('\x1b'));
}

#[test]
#[ignore = "needs script"]
fn recorded_names_reach_a_pipe_but_no_escape_reaches_a_terminal() {
    let sandbox = Sandbox::with(&[("p", "f\x1b[2J\u{9b}g 5\n")]);
    for line in ["filter f p", "hotspots p --csv", "convert p --to folded"] {
        let text = shown(&sandbox, &format!("flameline {line}"));
        assert!(text.contains(r"f\u{1b}[2J\u{9b}g"), "{text}");
        assert!(sandbox.run(line).text().contains("f\x1b[2J\u{9b}g"), "{line}");
    }
}

#[test]
#[ignore = "needs script"]
fn binary_output_is_refused() {
    let sandbox = Sandbox::with_sides();
    for line in ["convert a --to pprof", "snapshot a b -o -"] {
        let text = shown(&sandbox, &format!("flameline {line}"));
        assert!(text.contains("is binary; write it to a file"), "{text}");
    }
}

#[test]
#[ignore = "needs script"]
fn a_long_load_shows_progress() {
    let sandbox = Sandbox::with(&[]);
    Outcome::of(&mut sandbox.shell("mkfifo slow")).text();
    let mut command = on_terminal(&sandbox, "flameline hotspots slow");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut screen, mut seen) = (child.stdout.take().unwrap(), Vec::new());
    while !String::from_utf8_lossy(&seen).contains("Waiting for the profile…") {
        let mut byte = [0];
        screen.read_exact(&mut byte).unwrap();
        seen.extend(byte);
    }
    sandbox.write("slow", "arrived 5\n");
    screen.read_to_end(&mut seen).unwrap();
    assert!(child.wait().unwrap().success() && String::from_utf8_lossy(&seen).contains("arrived"));
}
