//! Child processes that never outlive a recording.

use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::error::At;
use crate::{Error, Observer};

pub(crate) const POLL: Duration = Duration::from_millis(4);
/// How long a child may take to end when asked, and its output to drain.
pub(crate) const GRACE: Duration = Duration::from_secs(2);
const KEPT_LINES: usize = 20;
/// The end of the output that those lines are taken from.
const KEPT_BYTES: usize = 16 * 1024;
/// The output of a harness is read for its cases, up to this much.
pub(crate) const WHOLE_OUTPUT: usize = 64 << 20;
/// A command that writes much must not have to wait for us, since that would count as its own waiting.
const PIPE_BYTES: usize = 1 << 20;
/// Output with no line ending is passed on in pieces of this many bytes.
const LONGEST_LINE: u64 = 16 * 1024;

/// A process with all that it starts: a process group, or on Windows a job object. Dropping it ends them.
///
/// Ctrl-C in a terminal does not reach another group, so we alone decide the order of cleaning up.
pub(crate) struct Child {
    group: Box<dyn ChildWrapper>,
    observer: Arc<dyn Observer>,
    tail: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
    cpu: Option<Duration>,
}

/// How a child is ended, from gently to at once. Windows has only the last.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Interrupt,
    Terminate,
    Kill,
}

/// Whether the user sees what a child writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Output {
    Shown,
    Hidden,
}

#[derive(Clone)]
pub(crate) struct Exit {
    pub status: ExitStatus,
    /// The end of what it wrote, to tell why it failed.
    pub last_lines: String,
    /// All that was kept of it.
    pub output: Arc<str>,
    /// Its own, and that of the descendants that were waited for.
    pub cpu: Option<Duration>,
}

impl Child {
    pub fn spawn(command: Command, output: Output, observer: &Arc<dyn Observer>) -> Result<Self, Error> {
        Self::spawn_to(command, None, output, observer)
    }

    /// As [`Child::spawn`], but standard output goes to `stdout` if given.
    pub fn spawn_to(
        command: Command,
        stdout: Option<Stdio>,
        output: Output,
        observer: &Arc<dyn Observer>,
    ) -> Result<Self, Error> {
        Self::spawn_keeping(command, stdout, (output, 0), observer)
    }

    /// As [`Child::spawn_to`], and keeps at least so many bytes of its output.
    pub fn spawn_keeping(
        mut command: Command,
        stdout: Option<Stdio>,
        (output, bytes): (Output, usize),
        observer: &Arc<dyn Observer>,
    ) -> Result<Self, Error> {
        let program = command.get_program().to_owned();
        let (pipe, writer) = io::pipe().at(&program)?;
        // The system may allow only a smaller one.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&pipe, PIPE_BYTES);
        let stdout = stdout.unwrap_or(writer.try_clone().at(&program)?.into());
        command.stdin(Stdio::null()).stdout(stdout).stderr(writer);

        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let group = command.spawn().at(&program)?;

        let tail = Arc::default();
        let (kept, shown_to) = (Arc::clone(&tail), (output == Output::Shown).then(|| observer.clone()));
        let reader =
            thread::spawn(move || read_output(pipe, (&kept, bytes.max(KEPT_BYTES)), shown_to.as_deref()));
        Ok(Self { group, observer: observer.clone(), tail, reader, cpu: None })
    }

    pub fn id(&self) -> u32 {
        self.group.id()
    }

    pub fn is_running(&mut self) -> bool {
        // A child's time is added to this count at the moment that it is found to have ended.
        let cpu_of_children = || used_by_children().map(|used| used.cpu);
        let before = cpu_of_children();
        let is_running = matches!(self.group.inner_mut().try_wait(), Ok(None));
        if !is_running && self.cpu.is_none() {
            self.cpu = cpu_of_children().zip(before).map(|(after, before)| after.saturating_sub(before));
        }
        is_running
    }

    pub fn has_written(&self, phrase: &str) -> bool {
        last_lines(&self.tail).contains(phrase)
    }

    /// Signalling fails once the group is empty, which is the aim.
    pub fn end(&mut self, ending: Ending) {
        let _ = match ending {
            #[cfg(unix)]
            Ending::Interrupt => self.group.signal(rustix::process::Signal::INT.as_raw()),
            #[cfg(unix)]
            Ending::Terminate => self.group.signal(rustix::process::Signal::TERM.as_raw()),
            _ => self.group.start_kill(),
        };
        // A process that is paused hears no other signal.
        self.set_paused(false);
    }

    /// Does nothing on Windows.
    pub fn set_paused(&self, _is_paused: bool) {
        #[cfg(unix)]
        {
            use rustix::process::Signal;
            let _ = self.group.signal(if _is_paused { Signal::STOP } else { Signal::CONT }.as_raw());
        }
    }

    /// They have ended when nothing holds their output open.
    pub fn wait_for_descendants(&self, patience: Duration) {
        wait_at_most(patience, || self.reader.is_finished() || self.observer.is_cancelled());
    }

    /// Waits for the process itself, unless the user wants the recording stopped.
    pub fn wait(mut self) -> Result<Exit, Error> {
        while self.is_running() {
            if self.observer.is_cancelled() || self.observer.is_interrupted() {
                return Err(Error::Cancelled);
            }
            thread::sleep(POLL);
        }
        self.into_exit()
    }

    /// Waits for the process itself, then ends whatever it left behind.
    pub fn into_exit(mut self) -> Result<Exit, Error> {
        let status = self.group.inner_mut().wait().at("a child process")?;
        let (tail, cpu) = (Arc::clone(&self.tail), self.cpu);
        drop(self);
        let output = String::from_utf8_lossy(&tail.lock().unwrap_or_else(PoisonError::into_inner)).into();
        Ok(Exit { status, last_lines: last_lines(&tail), output, cpu })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end(Ending::Terminate);
        wait_at_most(GRACE, || !self.is_running() && self.reader.is_finished());
        self.end(Ending::Kill);
        let _ = self.group.inner_mut().wait();
        // A daemon that left the group may hold the pipe open for ever, so the reader is never joined.
        wait_at_most(GRACE, || self.reader.is_finished());
    }
}

impl Exit {
    pub fn require_success(&self, command: impl Into<String>) -> Result<(), Error> {
        if self.status.success() {
            return Ok(());
        }
        Err(Error::Failed {
            command: command.into(),
            status: self.status,
            last_lines: self.last_lines.clone(),
        })
    }

    /// Whether the output holds any of these lower-case phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let text = self.last_lines.to_lowercase();
        phrases.iter().any(|phrase| text.contains(phrase))
    }
}

/// What the children that have ended used, with their own.
#[derive(Clone, Copy)]
pub(crate) struct Used {
    pub cpu: Duration,
    /// Of the largest.
    #[cfg(unix)]
    pub peak_bytes: f64,
}

#[cfg(unix)]
pub(crate) fn used_by_children() -> Option<Used> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).ok()?;
    let cpu =
        Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().try_into().ok()?);
    let unit = if cfg!(target_vendor = "apple") { 1.0 } else { 1024.0 };
    Some(Used { cpu, peak_bytes: usage.max_rss() as f64 * unit })
}

#[cfg(not(unix))]
pub(crate) fn used_by_children() -> Option<Used> {
    None
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

pub(crate) fn wait_at_most(patience: Duration, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + patience;
    while !is_done() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
}

/// Output that nobody sees is taken in large pieces, and that which is shown by the line.
fn read_output(pipe: PipeReader, (tail, kept): (&Mutex<Vec<u8>>, usize), shown_to: Option<&dyn Observer>) {
    let keep = |bytes: &[u8]| {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&bytes[bytes.len().saturating_sub(kept)..]);
        if tail.len() > 2 * kept {
            tail.drain(..kept);
        }
    };
    let mut pipe = BufReader::with_capacity(PIPE_BYTES, pipe);
    let Some(observer) = shown_to else {
        while let Ok(piece @ [_, ..]) = pipe.fill_buf() {
            keep(piece);
            let length = piece.len();
            pipe.consume(length);
        }
        return;
    };
    let mut line = Vec::new();
    while pipe.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        if !line.ends_with(b"\n") {
            line.push(b'\n');
        }
        // perf's own `--quiet` would hide its errors too.
        if !line.starts_with(b"[ perf record: ") {
            observer.output(&line);
        }
        keep(&line);
        line.clear();
    }
}

fn last_lines(tail: &Mutex<Vec<u8>>) -> String {
    let text = String::from_utf8_lossy(&tail.lock().unwrap_or_else(PoisonError::into_inner)).into_owned();
    let lines = Vec::from_iter(text.lines());
    lines[lines.len().saturating_sub(KEPT_LINES)..].iter().flat_map(|line| [line, "\n"]).collect()
}
