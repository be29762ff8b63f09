//! The functions that a source file defines.

mod grammar;
mod last_tree;
mod lookup;
mod macros;
mod shared;
mod walk;

use std::ops::{Index, Range, RangeInclusive};
use std::sync::OnceLock;

use flameline_model::index_type;
use flameline_symbols::Language;
use rustc_hash::FxHashMap;

pub(crate) use last_tree::LastTree;
pub(crate) use shared::Shared;

index_type!(
    /// A definition of one [`Outline`].
    DefinitionId
);

impl DefinitionId {
    /// The code outside every function, which spans the file.
    pub const TOP_LEVEL: Self = Self(0);
}

/// A file's definitions in source order, each before those that it holds.
#[derive(Debug)]
pub struct Outline {
    definitions: Vec<Definition>,
    scopes: Vec<Scope>,
    by_name: FxHashMap<String, Vec<DefinitionId>>,
    lookup: OnceLock<lookup::Lookup>,
    /// Java's or Go's package clause.
    pub(crate) package: Option<String>,
    /// How many places do not parse. Broken syntax, as in the middle of typing, may hide definitions.
    pub(crate) errors: usize,
    /// The offsets of Rust macro arguments that may hold a closure, which the grammar does not see.
    pub(crate) hidden_closures: Vec<usize>,
    /// The bytes of what cannot change a cost, in order: comments, and imports of the project's own modules.
    pub(crate) inert: Vec<Range<usize>>,
    /// The names that are given a value outside functions, each with the lines that do so.
    pub(crate) constants: Vec<(String, Range<u32>)>,
}

/// A function with a body. Lines count from 0.
#[derive(Debug, Default)]
pub struct Definition {
    /// Its own name, or that of the variable or property that holds it. Empty if it has neither.
    pub name: String,
    /// All of it, decorators included.
    pub lines: Range<u32>,
    pub name_line: u32,
    /// The line of its parameter list, if that comes after its name.
    pub(crate) header_end_line: u32,
    pub(crate) bytes: Range<usize>,
    pub(crate) name_bytes: Range<usize>,
    pub(crate) body_start: usize,
    /// A closure, lambda or function expression, which a profiler may give no name.
    pub(crate) is_expression: bool,
    /// A Rust `async fn`, whose body is compiled as a closure.
    pub(crate) is_async: bool,
    /// The parameters' types without packages or generics, in languages that overload.
    pub(crate) parameters: Vec<String>,
    scope: Option<usize>,
}

/// A named thing that holds definitions.
#[derive(Debug)]
pub(crate) struct Scope {
    pub name: String,
    pub kind: ScopeKind,
    /// The trait of a Rust `impl`.
    pub implements: Option<String>,
    parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Module,
    Type,
    Function,
}

impl Outline {
    pub(crate) fn parse(language: Language, text: &str, last: Option<&LastTree>) -> Option<Self> {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&grammar::of(language)).ok()?;
        let tree = match last {
            Some(last) => last.parse(&mut parser, text),
            None => parser.parse(text, None),
        };
        let mut outline = walk::outline(language, &tree?, text);
        if outline.errors > 0 && matches!(language, Language::C | Language::Cpp) {
            let blanked = macros::blanked(text);
            let without_macros = walk::outline(language, &parser.parse(&blanked, None)?, &blanked);
            outline = std::cmp::min_by_key(outline, without_macros, |outline| outline.errors);
        }
        for (index, definition) in outline.definitions.iter().enumerate().skip(1) {
            outline.by_name.entry(definition.name.clone()).or_default().push(DefinitionId::new(index));
        }
        Some(outline)
    }

    /// Every function, without the top level.
    pub fn functions(&self) -> impl Iterator<Item = DefinitionId> + use<> {
        (1..self.definitions.len()).map(DefinitionId::new)
    }

    /// Such as `Planner.cost`, for a reader.
    pub fn qualified_name(&self, id: DefinitionId) -> String {
        let name = if self[id].name.is_empty() { "(anonymous)" } else { &self[id].name };
        match self.scopes(id).next().filter(|scope| scope.kind != ScopeKind::Module && scope.name != name) {
            Some(scope) if scope.kind == ScopeKind::Type => format!("{}.{name}", scope.name),
            Some(scope) if self[id].name.is_empty() => format!("{name} in {}", scope.name),
            _ => name.into(),
        }
    }

    pub(crate) fn named(&self, name: &str) -> &[DefinitionId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// What holds a definition, from the innermost outwards.
    pub(crate) fn scopes(&self, id: DefinitionId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(self[id].scope, |&scope| self.scopes[scope].parent)
            .map(|scope| &self.scopes[scope])
    }
}

impl Index<DefinitionId> for Outline {
    type Output = Definition;

    fn index(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.index()]
    }
}

impl Definition {
    /// The lines that a profiler may give as the place of the definition.
    pub(crate) fn header_lines(&self) -> RangeInclusive<u32> {
        self.lines.start..=self.header_end_line
    }
}
