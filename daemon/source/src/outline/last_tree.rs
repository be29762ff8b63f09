//! The syntax tree of a text that is being typed, so that a keystroke parses only what it changed.

use std::iter::zip;
use std::sync::Mutex;

use tree_sitter::{InputEdit, Parser, Point, Tree};

use crate::lock::lock;

/// The version of one file that was parsed last. Only open files have one, since a tree is many times its text.
#[derive(Debug, Default)]
pub(crate) struct LastTree(Mutex<Option<(String, Tree)>>);

impl LastTree {
    pub(super) fn parse(&self, parser: &mut Parser, text: &str) -> Option<Tree> {
        let last = lock(&self.0).take().map(|(old, mut tree)| {
            tree.edit(&edit_between(old.as_bytes(), text.as_bytes()));
            tree
        });
        let tree = parser.parse(text, last.as_ref())?;
        *lock(&self.0) = Some((text.to_owned(), tree.clone()));
        Some(tree)
    }
}

/// One edit that spans all that differs, in whole lines, so that it splits no character.
fn edit_between(old: &[u8], new: &[u8]) -> InputEdit {
    let is_newline = |byte: &u8| *byte == b'\n';
    let same_start = zip(old, new).take_while(|(a, b)| a == b).count();
    let start = old[..same_start].iter().rposition(is_newline).map_or(0, |at| at + 1);
    let same_end =
        zip(old[start..].iter().rev(), new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let kept = old[old.len() - same_end..].iter().position(is_newline).map_or(0, |at| same_end - at);
    let (old_end, new_end) = (old.len() - kept, new.len() - kept);
    let point = |before: &[u8]| Point {
        row: before.iter().filter(|byte| is_newline(byte)).count(),
        column: before.iter().rev().take_while(|byte| !is_newline(byte)).count(),
    };
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: point(&old[..start]),
        old_end_position: point(&old[..old_end]),
        new_end_position: point(&new[..new_end]),
    }
}

#[cfg(test)]
mod tests {
    use flameline_symbols::Language;

    use super::*;
    use crate::outline::Outline;

    #[test]
    fn typing_and_deleting_anywhere_gives_the_outline_of_a_fresh_parse() {
        let cases = [
            (
                Language::JavaScript,
                "function é() {\r\n  x();\r\n}\r\nclass A { run() {} }",
                "const è = () => {\n};\n",
            ),
            (
                Language::Python,
                "class A:\n    def run(self):\n        pass\ndef é():\n    x()\n",
                "def è():\n    y()\n",
            ),
            (Language::Rust, "fn é() {\n    x();\n}\nimpl A { fn run() {} }\n", "/* \n */ fn è() {}\n"),
        ];
        for (language, text, typed) in cases {
            let (last, mut compared) = (LastTree::default(), 0);
            for (at, _) in text.char_indices() {
                let lengths = typed.char_indices().map(|(length, _)| length).chain([typed.len()]);
                for length in lengths {
                    let text = [&text[..at], &typed[..length], &text[at..]].concat();
                    let [reused, fresh] =
                        [Some(&last), None].map(|last| Outline::parse(language, &text, last).unwrap());
                    // Broken syntax has no one right tree.
                    if fresh.errors == 0 {
                        let [reused, fresh] =
                            [reused, fresh].map(|it| format!("{:?}", (it.errors, it.definitions)));
                        assert_eq!(reused, fresh, "{text}");
                        compared += 1;
                    }
                }
            }
            assert!(compared > text.len());
        }
    }
}
