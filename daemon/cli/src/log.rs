//! The log on standard error, which `FLAMELINE_LOG` turns on.

use std::io;

use flameline_render::format::printable;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::{self, format};
use tracing_subscriber::prelude::*;

use crate::terminal;

const VARIABLE: &str = "FLAMELINE_LOG";

pub fn start() {
    let Some(word) = std::env::var(VARIABLE).ok().filter(|word| !word.is_empty()) else { return };
    let level = word.trim().parse().ok().filter(|_| word != "1").unwrap_or_else(|| {
        terminal::note(&format_args!("{VARIABLE} takes off, warn, info or debug; using info"));
        LevelFilter::INFO
    });
    // A message may quote a profile, and must stay one line of plain text.
    let fields = format::debug_fn(|out, _, value| write!(out, "{}", printable(&format!("{value:?}"))));
    let lines = fmt::layer().with_writer(io::stderr).without_time().with_target(false).fmt_fields(fields);
    // Libraries log whole requests, which may hold secrets.
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("flameline", level)).init();
}
