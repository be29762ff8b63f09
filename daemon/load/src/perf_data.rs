//! perf's binary recording, as the text that the installed `perf` prints of it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use flameline_formats::PERF_SCRIPT_ARGUMENTS;

use crate::error::Cause;

const CONVERT: &str = "convert it with `perf script -i FILE > profile.txt`";

/// A running `perf script`. Its failure is an error of the last read, and it is ended when this is dropped.
pub(crate) struct PerfScript {
    child: Child,
    text: ChildStdout,
    messages: File,
    has_printed: bool,
}

impl PerfScript {
    /// perf opens the programs that a recording names, so that takes trust.
    pub fn start(recording: &Path, is_trusted: bool) -> Result<Self, Cause> {
        if !is_trusted {
            let cause = "reading perf's binary recording runs `perf`, which needs a trusted workspace";
            return Err(format!("{cause}; trust it, or {CONVERT}").into());
        }
        let messages = tempfile::tempfile()?;
        let mut command = Command::new("perf");
        command.args(PERF_SCRIPT_ARGUMENTS).arg("-i").arg(std::path::absolute(recording)?);
        // The build ids in a recording must not be sent to a symbol server.
        command.env("DEBUGINFOD_URLS", "");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(messages.try_clone()?);
        let mut child = command.spawn().map_err(|cause| {
            format!(
                "reading perf's binary recording needs `perf`, which could not be run: {cause}; install it, \
                 or where it was recorded, {CONVERT}"
            )
        })?;
        let text = child.stdout.take().expect("standard output is piped");
        Ok(Self { child, text, messages, has_printed: false })
    }

    fn finish(&mut self) -> io::Result<()> {
        let status = self.child.wait()?;
        if status.success() && self.has_printed {
            return Ok(());
        }
        let mut messages = Vec::new();
        self.messages.rewind()?;
        self.messages.read_to_end(&mut messages)?;
        let messages = String::from_utf8_lossy(&messages);
        let last = messages.lines().map(str::trim).rfind(|line| !line.is_empty());
        Err(io::Error::other(match last {
            _ if status.success() => "the recording has no samples".to_owned(),
            Some(message) => format!("`perf script` could not read it: {message}"),
            None => format!("`perf script` could not read it ({status}); it may be cut short"),
        }))
    }
}

impl Read for PerfScript {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        self.has_printed |= count > 0;
        if count == 0 && !buffer.is_empty() {
            self.finish()?;
        }
        Ok(count)
    }
}

impl Drop for PerfScript {
    fn drop(&mut self) {
        // It has usually ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
