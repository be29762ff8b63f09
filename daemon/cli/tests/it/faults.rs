//! Full disks, kills and closed pipes.

use std::process::Stdio;

use crate::support::{Outcome, Sandbox};

/// Everything written from it is far larger than a pipe's buffer.
fn sandbox() -> Sandbox {
    let lines: String = (0..4000_u64)
        .map(|number| format!("main;f{:x} 1\n", number.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
        .collect();
    Sandbox::with(&[("p", &lines), ("out", "the old file")])
}

#[cfg(unix)]
const WRITERS: [&str; 4] = ["snapshot p p", "hotspots p --top 0", "svg p", "convert p --to speedscope"];

/// Past the limit of `ulimit -f`, a write fails as on a full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    let sandbox = sandbox();
    for command in WRITERS {
        let mut limited =
            sandbox.shell(&format!("trap '' XFSZ; ulimit -f 8; exec flameline {command} -o out"));
        Outcome::of(&mut limited).assert_refused("cannot write out");
        assert_eq!(sandbox.read("out"), b"the old file");
        assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2, "a draft was left");
    }
}

/// Unless it is ignored, the same limit kills the process in the middle of a write.
#[cfg(unix)]
#[test]
fn a_kill_while_saving_leaves_the_old_file_whole() {
    let sandbox = sandbox();
    for command in WRITERS {
        let outcome = Outcome::of(
            &mut sandbox.shell(&format!("ulimit -c 0; ulimit -f 8; exec flameline {command} -o out")),
        );
        assert_eq!(outcome.code, None, "{outcome:?}");
        assert_eq!(sandbox.read("out"), b"the old file");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    Outcome::of(&mut sandbox().shell("flameline hotspots p > /dev/full"))
        .assert_refused("cannot write the output");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = sandbox();
    let lines = [
        "p",
        "hotspots p --top 0",
        "hotspots p --json",
        "hotspots p --csv",
        "filter f p",
        "convert p --to speedscope",
    ];
    for line in lines {
        let mut child = sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""), "{line}");
    }
}
