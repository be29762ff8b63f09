//! Tells standard error how a recording goes, and hears when the user wants it stopped.

use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use flameline_engine::record::{Error, Observer};
use flameline_render::format::{printable, shorten};
use serde_json::json;

use crate::{Result, terminal};

/// As a shell reports a program that Ctrl-C ended.
const CANCELLED: u8 = 130;
/// A launcher such as npm passes on a Ctrl-C that has reached us already.
const ECHO: Duration = Duration::from_secs(1);
/// A brief command makes hundreds of steps. A log gets each of the first so many, and then one in each such time.
const IN_LOG: (usize, Duration) = (30, Duration::from_secs(5));

#[derive(Args)]
pub struct ConsoleOptions {
    /// How steps and errors are written to standard error
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t = Steps::Text, ignore_case = true)]
    progress: Steps,
    /// Cancel when standard input closes, for a program that runs this one
    #[arg(long)]
    cancel_on_stdin_close: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Steps {
    Text,
    Json,
}

struct Console {
    steps: Steps,
    is_working: AtomicBool,
    is_cancelled: AtomicBool,
    interrupted: OnceLock<Instant>,
    /// The length of the line of progress that is on the terminal.
    shown: Mutex<usize>,
    /// When a step was last written to a log.
    logged: Mutex<Instant>,
}

impl ConsoleOptions {
    /// `work` cleans up when it is stopped. While `report` runs, there is nothing to wait for.
    pub fn run<T>(
        &self,
        work: impl FnOnce(Arc<dyn Observer>) -> Result<T>,
        report: impl FnOnce(T) -> Result,
    ) -> Result {
        let console = Arc::new(Console {
            steps: self.progress,
            is_working: true.into(),
            is_cancelled: false.into(),
            interrupted: OnceLock::new(),
            shown: Mutex::default(),
            logged: Instant::now().into(),
        });
        hear_signals(console.clone())?;
        if self.cancel_on_stdin_close {
            let abandoned = console.clone();
            thread::spawn(move || {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                abandoned.cancel();
            });
        }
        let worked = work(console.clone());
        console.show("");
        console.is_working.store(false, Relaxed);
        match worked.and_then(report) {
            Err(_) if console.is_cancelled() || console.is_interrupted() => {
                console.note(&Error::Cancelled.to_string());
                Ok(ExitCode::from(CANCELLED))
            }
            Err(error) if self.progress == Steps::Json => {
                tell(json!({ "event": "error", "message": error.to_string() }));
                Ok(ExitCode::from(2))
            }
            outcome => outcome,
        }
    }
}

impl Console {
    /// Replaces the terminal's line of progress.
    fn show(&self, line: &str) {
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        if *shown > 0 || !line.is_empty() {
            let _ = write!(io::stderr(), "\r{:1$}\r{line}", "", *shown);
        }
        *shown = line.chars().count();
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
        if !self.is_working.load(Relaxed) {
            process::exit(CANCELLED.into());
        }
    }

    /// A second time, it cancels.
    fn interrupt(&self) {
        if self.interrupted.get_or_init(Instant::now).elapsed() > ECHO || !self.is_working.load(Relaxed) {
            self.cancel();
        }
    }
}

#[cfg(unix)]
fn hear_signals(console: Arc<Console>) -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ])?;
    thread::spawn(move || {
        for signal in &mut signals {
            match signal {
                SIGINT | SIGTERM => console.interrupt(),
                // Once it is caught, a write past the limit on a file's size fails like any other.
                SIGXFSZ => {}
                _ => console.cancel(),
            }
        }
    });
    Ok(())
}

/// Windows cannot ask a program to end, so there is no run to keep.
#[cfg(not(unix))]
fn hear_signals(console: Arc<Console>) -> Result<()> {
    Ok(ctrlc::set_handler(move || {
        console.cancel();
        console.interrupt();
    })?)
}

impl Observer for Console {
    fn step(&self, done: usize, total: usize, message: &str) {
        match self.steps {
            Steps::Text => {
                let line = format!("[{}/{total}] {}", done + 1, printable(message));
                // On a terminal each step takes the place of the last. A line that wraps could not be erased.
                match terminal_size::terminal_size_of(io::stderr()) {
                    Some((width, _)) => self.show(&shorten(&line, usize::from(width.0).saturating_sub(1))),
                    None => {
                        let mut logged = self.logged.lock().unwrap_or_else(PoisonError::into_inner);
                        if done < IN_LOG.0 || logged.elapsed() >= IN_LOG.1 {
                            *logged = Instant::now();
                            tell(line);
                        }
                    }
                }
            }
            Steps::Json => {
                tell(json!({ "event": "progress", "done": done, "total": total, "message": message }))
            }
        }
    }

    fn note(&self, message: &str) {
        self.show("");
        terminal::note(&message);
    }

    fn first_answer(&self, headline: &str) {
        self.show("");
        match self.steps {
            Steps::Text => tell(format!("So far: {}", printable(headline))),
            Steps::Json => tell(json!({ "event": "answer", "message": headline })),
        }
    }

    fn output(&self, line: &[u8]) {
        self.show("");
        let _ = io::stderr().write_all(line);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    fn is_interrupted(&self) -> bool {
        self.interrupted.get().is_some()
    }
}

/// Unlike `eprintln!`, it does not panic when the terminal has gone.
fn tell(line: impl std::fmt::Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}
