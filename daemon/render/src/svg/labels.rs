//! The words on a frame and in its tooltip.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use flameline_analysis::{Comparison, RowId, Weights};
use unicode_width::UnicodeWidthStr;

use super::Options;
use super::layout::{Frame, Graph, Kind};
use crate::format::{self, printable};

/// A name is repeated on every frame of its function, so a huge one would multiply the file's size.
const LONGEST_NAME: usize = 2000;

/// Displays any text as XML character data.
pub(super) struct Xml<'a>(pub &'a str);

impl Display for Xml<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = printable(self.0);
        for piece in text.split_inclusive(['<', '>', '&']) {
            let entities = [('<', "&lt;"), ('>', "&gt;"), ('&', "&amp;")];
            let (plain, entity) = entities
                .into_iter()
                .find_map(|(special, entity)| Some((piece.strip_suffix(special)?, entity)))
                .unwrap_or((piece, ""));
            out.write_str(plain)?;
            out.write_str(entity)?;
        }
        Ok(())
    }
}

/// What all frames of one function, or of one other kind, have in common.
pub(super) struct Names {
    /// Not yet escaped.
    pub label: String,
    /// The tooltip's later lines, escaped. The script reads the recorded name back from them.
    pub details: String,
}

impl Names {
    pub fn new(comparison: &Comparison, graph: &Graph, kind: Kind, options: &Options) -> Self {
        let label = match kind {
            Kind::Function(row) => return Self::of_function(comparison, row, options),
            Kind::Root => "all",
            Kind::Thread(at) => &graph.threads[at],
            Kind::SelfOf(_) => "(self)",
            Kind::Deeper(_) => "(deeper)",
            Kind::Unattributed => "(unattributed)",
        };
        Self { label: label.to_owned(), details: String::new() }
    }

    /// The label in `columns`. An import path goes first, since every frame of a package starts with it.
    pub fn fitted(&self, columns: usize) -> Cow<'_, str> {
        let rest = format::after_import_path(&self.label).filter(|_| self.label.width() > columns);
        format::shorten(rest.unwrap_or(&self.label), columns)
    }

    fn of_function(comparison: &Comparison, row: RowId, options: &Options) -> Self {
        let identity = comparison.identity(row);
        let name = if options.raw_names { Cow::Borrowed(identity.name) } else { comparison.name(row) };
        let mut details = String::new();
        let mut add = |key: &str, text: &str| {
            let _ = write!(details, "\n{key} {}", Xml(&format::shorten(text, LONGEST_NAME)));
        };
        if name != identity.name && !identity.name.is_empty() {
            add("recorded as", identity.name);
        }
        if let Some(file) = identity.file.filter(|file| !file.is_empty()) {
            add("at", &format::location(file, identity.line));
        }
        if options.differential && comparison.row(row).moved {
            add("moved:", "--match follow pairs it");
        }
        Self { label: printable(&format::shorten(&name, LONGEST_NAME)).into_owned(), details }
    }
}

/// What follows the name in a tooltip. It holds no parenthesis, so the script can find where the name ends.
pub(super) fn numbers(comparison: &Comparison, totals: Weights, frame: &Frame, options: &Options) -> String {
    let (weights, dimension) = (frame.weight, comparison.dimension());
    let weight = |weight| format::precise_weight(weight, dimension);
    let current =
        format!("{}, {}", weight(weights.current), format::share_of(weights.current, totals.current));
    if !options.differential {
        return current;
    }
    let mut text =
        format!("{current}; {}; baseline {}", deltas(comparison, totals, weights), weight(weights.baseline));
    if matches!(frame.kind, Kind::Function(_))
        && frame.self_weight != weights
        && frame.self_weight.combined() > 0.0
    {
        let _ = write!(text, "; self {}", deltas(comparison, totals, frame.self_weight));
    }
    text
}

fn deltas(comparison: &Comparison, totals: Weights, weights: Weights) -> String {
    let absolute = Some(format::precise_delta(weights.delta(), comparison.dimension()));
    let points = weights.share_delta(totals).map(format::points);
    let parts = [absolute, points, weights.delta_percent().map(format::percent_change)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
