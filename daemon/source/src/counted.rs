//! What the places that a coverage tool counts mean in a source file.

use flameline_symbols::Language;

use crate::{DefinitionId, Position, SourceFile, words};

/// The words that may stand before a function of JavaScript, and are no part of it.
const DECLARING: [&str; 5] = ["export", "default", "const", "let", "var"];

impl SourceFile {
    /// The innermost function whose own code is at a position.
    pub fn function_at(&self, position: Position) -> Option<DefinitionId> {
        let (outline, offset) = (self.outline()?, self.after_declaring_words(self.offset(position)?));
        // In compiled code, a closure's parameters are counted with the code around it.
        let is_compiled = matches!(self.language(), Some(Language::Go | Language::Rust));
        outline
            .around(offset)
            .find(|&id| !(is_compiled && outline[id].is_expression && offset < outline[id].body_start))
    }

    /// The function that a line belongs to from its first word on, and whether the line opens it.
    pub fn function_of_line(&self, line: u32) -> Option<(DefinitionId, bool)> {
        let (outline, start) = (self.outline()?, self.offset(self.line_range(line).start)?);
        let offset = self.after_declaring_words(start);
        let id = outline.around(offset).next()?;
        let rest =
            self.text().get(outline[id].bytes.end..).unwrap_or_default().lines().next().unwrap_or_default();
        let has_more_code = outline[id].lines.end == line + 1 && rest.contains(char::is_alphanumeric);
        (!has_more_code).then(|| (id, outline[id].header_lines().contains(&line)))
    }

    /// Whether a line holds anything that could run. Comments, brackets and a bare `else` do not.
    pub fn has_code(&self, line: u32) -> bool {
        self.code_in(line).into_iter().flat_map(words).any(|word| word != "else")
    }

    fn after_declaring_words(&self, offset: usize) -> usize {
        let Some(mut rest) =
            self.text().get(offset..).filter(|_| self.language().is_some_and(Language::is_script))
        else {
            return offset;
        };
        while let Some(after) = DECLARING.iter().find_map(|word| rest.strip_prefix(word)?.strip_prefix(' ')) {
            rest = after;
        }
        self.text().len() - rest.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(name: &str, text: &str) -> Vec<Option<(String, bool)>> {
        let file = SourceFile::new(name.into(), text);
        let named = |(id, opens)| (file.outline().unwrap().qualified_name(id), opens);
        (0..text.lines().count() as u32).map(|line| file.function_of_line(line).map(named)).collect()
    }

    #[test]
    fn a_line_that_does_more_than_declare_a_function_is_not_that_functions() {
        let text =
            "export const a = () => {\n  work();\n};\nitems.map(() => 1);\nconst b = () => 1, c = work();\n";
        let of_a = |opens| Some(("a".to_owned(), opens));
        assert_eq!(owners("x.js", text), [of_a(true), of_a(false), of_a(false), None, None]);
    }

    #[test]
    fn comments_and_brackets_are_no_code() {
        let file = SourceFile::new("x.go".into(), "func a() {\n\t// why\n\tif b {\n\t} else {\n\t}\n}\n");
        assert_eq!([0, 1, 2, 3, 4].map(|line| file.has_code(line)), [true, false, true, false, false]);
    }
}
