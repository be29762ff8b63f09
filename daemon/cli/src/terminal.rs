//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Component, Path};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use flameline_engine::{Export, Outcome, Warning};
use flameline_render::format::printable;
use flameline_render::report::text::Page;

use crate::Result;
use crate::options::Output;
use crate::paths::LocalPaths;

impl Output {
    /// The file to write, or `None` for standard output.
    pub fn file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Writes the file atomically, or prints.
    pub fn write(&self, outcome: &Outcome, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        let Some(path) = self.file() else { return print(fill) };
        outcome.save(path, fill)?;
        Ok(ExitCode::SUCCESS)
    }

    pub fn export(&self, outcome: &Outcome, what: &Export) -> Result {
        self.write(outcome, |out| outcome.write(what, out))
    }

    /// The same for a text report. In a file it has no styles, and no width to fit.
    pub fn write_page(
        &self,
        outcome: &Outcome,
        top: usize,
        fill: impl FnOnce(&mut dyn Write, Page<'_>) -> io::Result<()>,
    ) -> Result {
        if self.file().is_none() {
            return print_page(outcome, top, fill);
        }
        let (mut styled, paths) = (Vec::new(), LocalPaths::new(outcome));
        fill(
            &mut styled,
            Page { width: None, top, local_path: &|recorded| paths.of(recorded), root: root_of(outcome) },
        )?;
        self.write(outcome, |out| {
            anstream::adapter::strip_bytes(&styled).try_for_each(|plain| out.write_all(plain))
        })
    }
}

/// Prints bytes as they are, except that a terminal gets control characters escaped: CSV and folded text
/// hold names as recorded. A closed pipe is no error.
pub fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    if !io::stdout().is_terminal() {
        return print_to(io::stdout().lock(), fill);
    }
    print_to(io::stdout().lock(), |out| {
        let mut bytes = Vec::new();
        fill(&mut bytes)?;
        let escaped = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        String::from_utf8_lossy(&bytes).lines().try_for_each(|line| writeln!(out, "{}", escaped(line)))
    })
}

/// Refuses to write a binary format to a terminal.
pub fn check_binary(what: &str, output: &Output) -> Result<()> {
    if output.file().is_none() && io::stdout().is_terminal() {
        return Err(format!("{what} is binary; write it to a file with -o, or to a pipe").into());
    }
    Ok(())
}

/// Prints a text report of at most `top` rows. Its styles survive only on a terminal, and not under `NO_COLOR`.
pub fn print_page(
    outcome: &Outcome,
    top: usize,
    fill: impl FnOnce(&mut dyn Write, Page<'_>) -> io::Result<()>,
) -> Result {
    let paths = LocalPaths::new(outcome);
    let page =
        Page { width: width(), top, local_path: &|recorded| paths.of(recorded), root: root_of(outcome) };
    print_to(anstream::stdout().lock(), |out| fill(out, page))
}

pub fn warnings(warnings: &[Warning]) {
    warnings.iter().for_each(|Warning { code, message }| warning(&format_args!("{message} [{code}]")));
}

pub fn warning(message: &impl Display) {
    tell("warning", AnsiColor::Yellow.on_default(), message);
}

pub fn note(message: &impl Display) {
    tell("note", Style::new(), message);
}

pub fn error(message: &impl Display) {
    tell("error", AnsiColor::Red.on_default(), message);
}

/// A message may quote a profile or a server. If standard error is closed, there is nobody left to tell.
fn tell(kind: &str, style: Style, message: &impl Display) {
    let (style, text) = (style.bold(), message.to_string());
    let lines: Vec<_> = text.lines().map(printable).collect();
    let _ = writeln!(anstream::stderr(), "{style}{kind}:{style:#} {}", lines.join("\n  "));
}

fn print_to(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// `COLUMNS` if it is set, or else the terminal's width. A pipe has none.
fn width() -> Option<usize> {
    let of_terminal =
        || terminal_size::terminal_size_of(io::stdout()).map_or(80, |(width, _)| usize::from(width.0));
    let given = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse::<u16>().ok())
        .filter(|&columns| columns > 0);
    given.map(usize::from).or_else(|| io::stdout().is_terminal().then(of_terminal))
}

fn root_of(outcome: &Outcome) -> &Path {
    outcome.spec.root.strip_prefix(Component::CurDir).unwrap_or(&outcome.spec.root)
}
