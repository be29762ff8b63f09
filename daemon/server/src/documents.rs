//! Documents as LSP names and changes them.

use std::path::{Path, PathBuf};

use flameline_engine::FolderRoot;
use line_index::{LineIndex, WideEncoding, WideLineCol};
use tower_lsp::lsp_types::{Position, TextDocumentContentChangeEvent, Url};

use crate::context::{Failure, Fallible};

pub fn apply(text: &mut String, change: TextDocumentContentChangeEvent) {
    match change.range {
        None => *text = change.text,
        Some(range) => {
            // LSP ends a line at a lone CR too, and line-index does not. Neither replacement moves an offset.
            let lines = text.replace("\r\n", "\0\n").replace('\r', "\n");
            let index = LineIndex::new(&lines);
            let [start, end] = [range.start, range.end].map(|position| offset(text, &index, position));
            text.replace_range(start.min(end)..start.max(end), &change.text);
        }
    }
}

/// A position past the end of its line, or of the text, is that end.
fn offset(text: &str, index: &LineIndex, Position { line, character }: Position) -> usize {
    let Some(range) = index.line(line) else { return text.len() };
    let content = text[range].trim_end_matches(['\r', '\n']);
    let column = index.to_utf8(WideEncoding::Utf16, WideLineCol { line, col: character });
    usize::from(range.start()) + content.floor_char_boundary(column.map_or(usize::MAX, |at| at.col as usize))
}

pub fn folder_at(uri: &Url) -> FolderRoot {
    FolderRoot { id: uri.to_string(), path: path_of(uri) }
}

/// `None` for a document that is not a file, such as an untitled one.
pub fn path_of(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten()
}

/// Takes a path or a `file:` URI.
pub fn parse_path(text: &str) -> PathBuf {
    Url::parse(text).ok().and_then(|uri| path_of(&uri)).unwrap_or_else(|| text.into())
}

pub fn uri_of(path: &Path) -> Fallible<Url> {
    Url::from_file_path(path).map_err(|()| Failure(format!("{} has no URI", path.display())))
}

#[cfg(test)]
mod tests {
    use tower_lsp::lsp_types::Range;

    use super::*;

    fn replaced(text: &str, start: (u32, u32), end: (u32, u32)) -> String {
        let range = Range::new(Position::new(start.0, start.1), Position::new(end.0, end.1));
        let mut text = text.to_owned();
        apply(
            &mut text,
            TextDocumentContentChangeEvent { range: Some(range), range_length: None, text: "_".into() },
        );
        text
    }

    #[test]
    fn characters_count_in_utf16() {
        assert_eq!(replaced("é😀ab", (0, 3), (0, 4)), "é😀_b");
    }

    #[test]
    fn each_kind_of_line_break_counts_once() {
        assert_eq!(replaced("a\r\nb\rc\nd", (2, 0), (3, 0)), "a\r\nb\r_d");
    }

    #[test]
    fn a_position_past_an_end_is_that_end() {
        assert_eq!(replaced("ab\r\ncd", (0, 9), (0, 9)), "ab_\r\ncd");
        assert_eq!(replaced("ab\ncd", (1, 1), (9, 0)), "ab\nc_");
    }

    #[test]
    fn a_uri_and_a_path_name_the_same_file() {
        let (uri, path) = if cfg!(windows) {
            ("file:///C%3A/my%20app/%5Bid%5D.js", r"C:\my app\[id].js")
        } else {
            ("file:///my%20app/%5Bid%5D.js", "/my app/[id].js")
        };
        assert_eq!(parse_path(uri), Path::new(path));
        assert_eq!(parse_path(path), Path::new(path));
        assert_eq!(path_of(&uri_of(Path::new(path)).unwrap()).unwrap(), Path::new(path));
        assert_eq!(path_of(&Url::parse("git:/my%20app/a.js").unwrap()), None);
    }
}
