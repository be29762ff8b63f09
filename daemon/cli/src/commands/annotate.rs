//! `flameline annotate`.

use std::io::{self, Write};
use std::path::Path;

use clap::Args;
use flameline_engine::{Hint, Hints, Kind, Tone, Verdict};
use flameline_render::format::{printable, shorten};
use flameline_render::label;
use flameline_render::report::text::{self, Page, QUIET, STRONG};
use flameline_render::report::{Number, json};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::listing;
use crate::load::Baseline;
use crate::options::{Output, TableOptions, TwoSides};
use crate::{Result, terminal};

/// Source text gets at most this many columns, and at least that many however narrow the terminal.
const WIDEST_SOURCE: usize = 76;
const NARROWEST_SOURCE: usize = 32;

/// Show source lines with their hints
#[derive(Args)]
#[command(after_help = "\
With one profile, hints give shares and no deltas.

Examples:
  flameline annotate app.cpuprofile
  flameline annotate before.pb.gz after.pb.gz --root ~/shop
  flameline annotate cpu.pb.gz --function parse
  flameline annotate review.flameline --json")]
pub struct Annotate {
    /// List the functions of this name whole, with the weight of each line
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sides: TwoSides,
}

#[derive(Serialize)]
struct Report<'a> {
    annotations: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    path: String,
    line: u32,
    kind: Kind,
    name: &'a str,
    label: String,
    tone: Tone,
    baseline: Option<Number>,
    current: Number,
    verdict: Verdict,
}

impl Annotate {
    pub fn run(self) -> Result {
        let outcome = self.sides.request(Baseline::Optional).load()?;
        let (hints, root) = (outcome.hints(), &outcome.spec.root);
        terminal::warnings(&hints.warnings());
        if hints.files().is_empty() {
            terminal::note(&format_args!(
                "no profiled function was found under {}; name the checkout with --root, or add a \
                 [path-map] to flameline.toml",
                std::path::absolute(root)?.display()
            ));
        }
        if let Some(name) = &self.function {
            return listing::run(outcome, name, self.table, &self.output);
        }
        let shown = hints.by_importance(self.table.json);
        if self.table.json {
            let entries = shown.iter().map(|hint| Entry::new(hints, hint)).collect();
            return self.output.write(outcome, |out| json::write(out, &Report { annotations: entries }));
        }
        self.output.write_page(outcome, self.table.top, |out, page| {
            text::sides(out, outcome.answer(), page)?;
            for file in by_file(page.first(&shown)) {
                let path = page.root.join(hints.relative(&file[0].path));
                write_file(out, &path, hints, &file, page)?;
            }
            if shown.is_empty() {
                writeln!(out, "\nNo hints.")?;
            } else if page.first(&shown).len() < shown.len() {
                writeln!(out)?;
            }
            page.rest(out, shown.len())
        })
    }
}

impl<'a> Entry<'a> {
    fn new(hints: &'a Hints, hint: &Hint) -> Self {
        let path = hints.portable(&hint.path);
        let (baseline, current) = hint.weights();
        Self {
            path,
            line: hint.position.line + 1,
            kind: hint.kind(),
            name: hints.answer.identity(hint.row()).name,
            label: label::of(hints, hint),
            tone: hint.tone,
            baseline: baseline.map(Number),
            current: Number(current),
            verdict: hint.verdict,
        }
    }
}

/// Each file's hints by line, with the files in the order of their first hint.
fn by_file(shown: &[Hint]) -> Vec<Vec<&Hint>> {
    let mut ranks = std::collections::HashMap::new();
    let mut files: Vec<Vec<&Hint>> = Vec::new();
    for hint in shown {
        let rank = *ranks.entry(&hint.path).or_insert(files.len());
        files.resize_with(ranks.len(), Vec::new);
        files[rank].push(hint);
    }
    for file in &mut files {
        file.sort_by_key(|hint| (hint.position.line, hint.kind() == Kind::Line, hint.name_range.start));
    }
    files
}

fn write_file(
    out: &mut dyn Write,
    path: &Path,
    hints: &Hints,
    shown: &[&Hint],
    page: Page<'_>,
) -> io::Result<()> {
    let text = hints.text_of(&shown[0].path).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let digits = shown.last().map_or(0, |hint| (hint.position.line + 1).to_string().len());
    let gaps = "  ".len() * 3;
    let taken = digits + gaps + shown.iter().map(|hint| label::of(hints, hint).width()).max().unwrap_or(0);
    let room = page.width.map_or(WIDEST_SOURCE, |width| width.saturating_sub(taken));
    let room = room.clamp(NARROWEST_SOURCE, WIDEST_SOURCE);
    let source = |hint: &&Hint| {
        let line = lines.get(hint.position.line as usize).copied().unwrap_or_default();
        excerpt(line, hint.name_range.start.character as usize, room)
    };
    let sources: Vec<String> = shown.iter().map(source).collect();
    let widest = sources.iter().map(|source| source.width()).max().unwrap_or(0);

    writeln!(out, "\n{STRONG}{}{STRONG:#}", printable(&path.to_string_lossy()))?;
    for (hint, source) in shown.iter().zip(&sources) {
        let style = listing::style(hint.tone);
        let (number, padding) = (hint.position.line + 1, " ".repeat(widest - source.width()));
        writeln!(
            out,
            "  {QUIET}{number:>digits$}{QUIET:#}  {source}{padding}  {style}{}{style:#}",
            label::of(hints, hint)
        )?;
    }
    Ok(())
}

/// As much of a line as fits in `room`. It starts at `name`, a UTF-16 offset, if that would be cut off.
fn excerpt(line: &str, name: usize, room: usize) -> String {
    let is_far = name + NARROWEST_SOURCE / 2 > room && line.len() > room;
    let mut units = 0;
    let from_name = line.chars().skip_while(|letter| {
        units += letter.len_utf16();
        is_far && units <= name
    });
    let shown: String = is_far.then_some('…').into_iter().chain(from_name.take(2 * room)).collect();
    shorten(&printable(shown.replace('\t', "    ").trim_end()), room).into_owned()
}
