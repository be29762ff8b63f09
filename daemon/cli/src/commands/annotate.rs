//! `flameline annotate`.

use std::io::{self, Write};
use std::path::{Component, Path};

use clap::Args;
use flameline_engine::{Annotation, Annotations, Kind, Tone, Verdict};
use flameline_render::format::{printable, shorten};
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
    label: &'a str,
    tone: Tone,
    baseline: Option<Number>,
    current: Number,
    verdict: Verdict,
}

impl Annotate {
    pub fn run(self) -> Result {
        let outcome = self.sides.request(Baseline::Optional).load()?;
        let (annotations, root) = (outcome.annotations(), &outcome.spec.root);
        terminal::warnings(&annotations.warnings());
        if annotations.files().is_empty() {
            terminal::note(&format_args!(
                "no profiled function was found under {}; name the checkout with --root, or add a \
                 [path-map] to flameline.toml",
                std::path::absolute(root)?.display()
            ));
        }
        if let Some(name) = &self.function {
            return listing::run(outcome, name, self.table, &self.output);
        }
        let hints = annotations.by_importance(self.table.json);
        if self.table.json {
            let entries = hints.iter().map(|hint| Entry::new(annotations, hint)).collect();
            return self.output.write(outcome, |out| json::write(out, &Report { annotations: entries }));
        }
        self.output.write_page(outcome, self.table.top, |out, page| {
            text::sides(out, &outcome.comparison, page)?;
            for file in by_file(page.first(&hints)) {
                let from_root = annotations.relative(&file[0].path);
                let path = root.strip_prefix(Component::CurDir).unwrap_or(root).join(from_root);
                write_file(out, &path, &annotations.text_of(&file[0].path).unwrap_or_default(), &file, page)?;
            }
            if hints.is_empty() {
                writeln!(out, "\nNo hints.")?;
            } else if page.first(&hints).len() < hints.len() {
                writeln!(out)?;
            }
            page.rest(out, hints.len())
        })
    }
}

impl<'a> Entry<'a> {
    fn new(annotations: &Annotations, hint: &'a Annotation) -> Self {
        let path = annotations.portable(&hint.path);
        let Annotation { kind, name, label, tone, position, .. } = hint;
        Self {
            path,
            line: position.line + 1,
            kind: *kind,
            name,
            label,
            tone: *tone,
            baseline: hint.baseline.map(Number),
            current: Number(hint.current),
            verdict: hint.verdict,
        }
    }
}

/// Each file's hints by line, with the files in the order of their first hint.
fn by_file(hints: &[Annotation]) -> Vec<Vec<&Annotation>> {
    let mut ranks = std::collections::HashMap::new();
    let mut files: Vec<Vec<&Annotation>> = Vec::new();
    for hint in hints {
        let rank = *ranks.entry(&hint.path).or_insert(files.len());
        files.resize_with(ranks.len(), Vec::new);
        files[rank].push(hint);
    }
    for file in &mut files {
        file.sort_by_key(|hint| (hint.position.line, hint.kind == Kind::Line, hint.name_range.start));
    }
    files
}

fn write_file(
    out: &mut dyn Write,
    path: &Path,
    text: &str,
    hints: &[&Annotation],
    page: Page<'_>,
) -> io::Result<()> {
    let lines: Vec<&str> = text.lines().collect();
    let digits = hints.last().map_or(0, |hint| (hint.position.line + 1).to_string().len());
    let gaps = "  ".len() * 3;
    let taken = digits + gaps + hints.iter().map(|hint| hint.label.width()).max().unwrap_or(0);
    let room = page.width.map_or(WIDEST_SOURCE, |width| width.saturating_sub(taken));
    let room = room.clamp(NARROWEST_SOURCE, WIDEST_SOURCE);
    let source = |hint: &&Annotation| {
        let line = lines.get(hint.position.line as usize).copied().unwrap_or_default();
        excerpt(line, hint.name_range.start.character as usize, room)
    };
    let sources: Vec<String> = hints.iter().map(source).collect();
    let widest = sources.iter().map(|source| source.width()).max().unwrap_or(0);

    writeln!(out, "\n{STRONG}{}{STRONG:#}", printable(&path.to_string_lossy()))?;
    for (hint, source) in hints.iter().zip(&sources) {
        let style = listing::style(hint.tone);
        let (number, padding) = (hint.position.line + 1, " ".repeat(widest - source.width()));
        writeln!(
            out,
            "  {QUIET}{number:>digits$}{QUIET:#}  {source}{padding}  {style}{}{style:#}",
            hint.label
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
