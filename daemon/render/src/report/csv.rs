//! The whole function table, for a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

use flameline_analysis::{RowId, Weights, Which};
use flameline_blame::Answer;
use flameline_model::Identity;

use super::Ranking;
use super::number::Number;

const IDENTITY: &str = "name,file,line,col,unit";
const ALONE: &str = "self,self_share,inclusive,inclusive_share";
const COMPARED: &str = "observed,moved,verdict,\
    self_baseline,self_current,self_delta,self_share_delta,\
    inclusive_baseline,inclusive_current,inclusive_delta,inclusive_share_delta,\
    paired_name,paired_file,paired_line,paired_col";

/// Every row, in the ranking's order. What is absent or unavailable is an empty cell.
pub fn write(out: &mut dyn Write, ranking: Ranking<'_>) -> io::Result<()> {
    let answer = ranking.answer;
    let is_compared = answer.baseline().is_some();
    write!(out, "{IDENTITY},{}\r\n", if is_compared { COMPARED } else { ALONE })?;
    let mut table =
        csv::WriterBuilder::new().has_headers(false).terminator(csv::Terminator::CRLF).from_writer(out);
    for id in ranking.rows() {
        let (row, start) = (answer.row(id), (cells(Some(answer.identity(id))), answer.dimension()));
        let written = if is_compared {
            let status = (row.observed, row.moved, answer.verdict(id, ranking.basis));
            table.serialize((start, status, changes(answer, id), cells(answer.paired_with(id))))
        } else {
            let alone = |weights: Weights| {
                (Number(weights.current), weights.share(Which::Current, answer.totals).map(Number))
            };
            table.serialize((start, alone(row.self_weight), alone(row.inclusive)))
        };
        written.map_err(unwrapped)?;
    }
    table.flush()
}

fn changes(answer: &Answer, id: RowId) -> [[Option<Number>; 4]; 2] {
    let row = answer.row(id);
    [row.self_weight, row.inclusive].map(|weights| {
        [
            Some(weights.baseline),
            Some(weights.current),
            Some(weights.delta()),
            weights.share_delta(answer.totals),
        ]
        .map(|number| number.map(Number))
    })
}

type Text<'a> = Option<Cow<'a, str>>;

fn cells(identity: Option<Identity<'_>>) -> (Text<'_>, Text<'_>, Option<u64>, Option<u64>) {
    identity.map_or_else(Default::default, |Identity { name, file, line, col }| {
        (Some(as_text(name)), file.map(as_text), line, col)
    })
}

/// A leading apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date.
fn as_text(text: &str) -> Cow<'_, str> {
    let start = text.trim_start();
    let is_numeric = start.starts_with(|c: char| c.is_ascii_digit()) && !start.starts_with("0x");
    if is_numeric || start.starts_with(['=', '+', '-', '@', '\'']) || text.starts_with(['\t', '\r', '\n']) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// The caller must still be able to tell a closed pipe from a full disk.
fn unwrapped(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
