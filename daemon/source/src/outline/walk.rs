//! One pass over a syntax tree, without recursion, that collects its definitions.

use flameline_symbols::Language;
use flameline_symbols::symbol::{ANONYMOUS_CLASS, type_name, words};
use tree_sitter::{Node, Tree};

use super::grammar::{self, Meaning, text_of};
use super::{Definition, Outline, Scope, ScopeKind};

pub(super) fn outline(language: Language, tree: &Tree, text: &str) -> Outline {
    let root = tree.root_node();
    let lines = 0..root.end_position().row as u32 + 1;
    let outline = Outline {
        definitions: vec![Definition { lines, bytes: 0..text.len(), ..Definition::default() }],
        scopes: Vec::new(),
        by_name: Default::default(),
        lookup: Default::default(),
        package: None,
        errors: 0,
        hidden_closures: Vec::new(),
        inert: Vec::new(),
        constants: Vec::new(),
    };
    let mut walk = Walk { language, text, outline, functions_end: 0 };
    // Each ancestor of the cursor's node, with the scope that its children are in.
    let mut ancestors: Vec<(Node, Option<usize>)> = Vec::new();
    let mut cursor = root.walk();
    loop {
        let node = cursor.node();
        walk.outline.errors += usize::from(node.is_error() || node.is_missing());
        if grammar::is_inert(language, node, text) {
            walk.outline.inert.push(node.byte_range());
        } else if cursor.goto_first_child() {
            let (parent, scope) = ancestors.last().copied().unwrap_or((root, None));
            ancestors.push((node, walk.visit(node, parent, scope)));
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return walk.outline;
            }
            ancestors.pop();
        }
    }
}

struct Walk<'a> {
    language: Language,
    text: &'a str,
    outline: Outline,
    /// The offset at which the functions that were seen so far have all ended.
    functions_end: usize,
}

impl Walk<'_> {
    /// Returns the scope of the node's children.
    fn visit(&mut self, node: Node, parent: Node, scope: Option<usize>) -> Option<usize> {
        if let Some(name) =
            (node.start_byte() >= self.functions_end).then(|| grammar::assigned(node)).flatten()
        {
            // A C macro ends at the start of the next line.
            let end = node.end_position().row + usize::from(node.end_position().column > 0);
            self.outline
                .constants
                .push((text_of(name, self.text).into(), node.start_position().row as u32..end as u32));
        }
        match grammar::meaning(self.language, node.kind()) {
            Some(Meaning::Declaration) => self.function(node, parent, scope, false),
            Some(Meaning::Expression) => self.function(node, parent, scope, true),
            Some(Meaning::Scope(kind)) => self.container(node, parent, scope, kind),
            Some(Meaning::Package) => {
                let mut cursor = node.walk();
                let name =
                    node.named_children(&mut cursor).find(|child| child.kind().ends_with("identifier"));
                self.outline.package = name.map(|name| text_of(name, self.text).into());
                scope
            }
            Some(Meaning::ClassBody) if !parent.kind().ends_with("declaration") => {
                self.open(ANONYMOUS_CLASS.into(), ScopeKind::Type, scope)
            }
            Some(Meaning::Tokens) => {
                let has_bar = node.children(&mut node.walk()).any(|token| matches!(token.kind(), "|" | "||"));
                self.outline.hidden_closures.extend(has_bar.then(|| node.start_byte()));
                scope
            }
            Some(Meaning::ClassBody) | None => scope,
        }
    }

    fn container(
        &mut self,
        node: Node,
        parent: Node,
        scope: Option<usize>,
        kind: ScopeKind,
    ) -> Option<usize> {
        let field = |name| node.child_by_field_name(name);
        let name = field("name").or_else(|| field("type")).or_else(|| grammar::binding(parent, node));
        let Some(name) = name.filter(|_| field("body").is_some()) else { return scope };
        let name = text_of(name, self.text);
        if kind == ScopeKind::Module {
            return words(name).fold(scope, |scope, name| self.open(name.into(), kind, scope));
        }
        let inner = self.open(type_name(name), kind, scope)?;
        self.outline.scopes[inner].implements =
            field("trait").map(|name| type_name(text_of(name, self.text)));
        Some(inner)
    }

    fn function(
        &mut self,
        node: Node,
        parent: Node,
        scope: Option<usize>,
        is_expression: bool,
    ) -> Option<usize> {
        let Some(body) = node.child_by_field_name("body") else { return scope };
        let header = grammar::header(self.language, node, self.text);
        // An unknown macro before a class or a block can make it look like a function.
        let is_c = matches!(self.language, Language::C | Language::Cpp);
        if is_c && !is_expression && header.parameters.is_none() {
            return scope;
        }
        let scope =
            header.owners.into_iter().fold(scope, |scope, owner| self.open(owner, ScopeKind::Type, scope));
        let name_node = header.name.or_else(|| grammar::binding(parent, node).filter(|_| is_expression));
        let name = name_node.map(|name| self.spell(name, scope)).unwrap_or_default();
        // With no name to point at, its first token or parameter list stands for it.
        let label = name_node.or_else(|| node.child(0)).unwrap_or(node);
        let outer = if parent.kind() == "decorated_definition" { parent } else { node };
        let first = if label.start_byte() < outer.start_byte() { label } else { outer };
        let row = |node: Node| node.start_position().row as u32;
        let overloads = matches!(self.language, Language::Java | Language::Cpp);
        let prefix = self.text.get(node.start_byte()..label.start_byte()).unwrap_or_default();
        self.functions_end = self.functions_end.max(node.end_byte());
        self.outline.definitions.push(Definition {
            name: name.clone(),
            lines: row(first)..node.end_position().row as u32 + 1,
            name_line: row(label),
            header_end_line: row(header.parameters.unwrap_or(node)).max(row(label)),
            bytes: first.start_byte()..node.end_byte(),
            name_bytes: label.byte_range(),
            body_start: body.start_byte(),
            is_expression,
            is_async: self.language == Language::Rust && words(prefix).any(|word| word == "async"),
            parameters: (header.parameters.filter(|_| overloads))
                .map(|list| grammar::parameter_types(list, self.text))
                .unwrap_or_default(),
            scope,
        });
        // Only JavaScript's profilers know a closure by the variable that holds it.
        let is_known_by_name = !name.is_empty() && (!is_expression || self.language.is_script());
        if is_known_by_name { self.open(name, ScopeKind::Function, scope) } else { scope }
    }

    /// A name as profilers spell it.
    fn spell(&self, name: Node, scope: Option<usize>) -> String {
        let name = text_of(name, self.text);
        match scope.map(|scope| &self.outline.scopes[scope]) {
            Some(class) if name == "constructor" && class.kind == ScopeKind::Type => class.name.clone(),
            _ => name.trim_start_matches("r#").trim_matches(['"', '\'']).replace(' ', ""),
        }
    }

    fn open(&mut self, name: String, kind: ScopeKind, parent: Option<usize>) -> Option<usize> {
        self.outline.scopes.push(Scope { name, kind, implements: None, parent });
        Some(self.outline.scopes.len() - 1)
    }
}
