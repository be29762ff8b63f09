//! The line from which a function calls another, for profiles that do not record it.

use std::sync::Arc;

use crate::Found;

impl Found {
    /// The lines of this function that call `name`, or the one that defines `callee` if that is a closure of its own.
    pub fn call_sites(&self, name: &str, callee: Option<&Self>) -> Option<Vec<u32>> {
        let definition = self.definition()?;
        let inner = callee.filter(|callee| Arc::ptr_eq(&callee.file, &self.file)).and_then(Self::definition);
        if let Some(closure) =
            inner.filter(|it| it.name.is_empty() && definition.lines.contains(&it.name_line))
        {
            return Some(vec![closure.name_line]);
        }
        let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
        let name = name.rsplit(|letter| !is_in_name(letter)).next().filter(|name| !name.is_empty())?;
        let calls = |text: &str| {
            let is_call =
                |(at, _)| !text[..at].ends_with(is_in_name) && text[at + name.len()..].starts_with('(');
            text.match_indices(name).any(is_call)
        };
        let is_head = |line: u32| {
            inner.is_some_and(|it| it.name_line == line)
                || (line == definition.name_line && name == definition.name)
        };
        let lines = definition
            .lines
            .clone()
            .filter(|&line| !is_head(line) && self.file.line(line).is_some_and(calls));
        Some(lines.collect())
    }
}
