//! A line on standard error that shows how far a long load has come.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use flameline_engine::{Dimension, Progress};
use flameline_render::format;

/// A load that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(100);

/// Runs `work`, and shows `progress` meanwhile if standard error is a terminal.
pub fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_until_dropped, finished) = mpsc::channel();
        scope.spawn(move || draw(progress, &finished));
        work()
    })
}

/// Uses only carriage returns, which every terminal understands.
fn draw(progress: &Progress, finished: &Receiver<()>) -> io::Result<()> {
    let (mut wait, mut widest) = (PATIENCE, 0);
    while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        let line = describe(progress);
        (wait, widest) = (REFRESH, line.chars().count().max(widest));
        write!(io::stderr(), "\r{line:widest$}")?;
    }
    if widest > 0 { write!(io::stderr(), "\r{:widest$}\r", "") } else { Ok(()) }
}

fn describe(progress: &Progress) -> String {
    let read = format::weight(progress.bytes_done() as f64, Dimension::Bytes);
    match progress.fraction() {
        Some(fraction) => format!(
            "Reading {:·<20} {:3.0}% · {read}",
            "█".repeat((fraction * 20.0) as usize),
            fraction * 100.0
        ),
        None if progress.bytes_done() == 0 => "Waiting for the profile…".to_owned(),
        None => format!("Reading · {read}"),
    }
}
