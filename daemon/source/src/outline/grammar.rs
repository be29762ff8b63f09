//! What the nodes of each grammar mean to an outline.

use flameline_symbols::Language;
use flameline_symbols::symbol::{parameter_type, type_name};
use tree_sitter::Node;

use super::ScopeKind;

pub(super) enum Meaning {
    Declaration,
    Expression,
    Scope(ScopeKind),
    Package,
    ClassBody,
    /// The unparsed arguments of a macro.
    Tokens,
}

/// How a function is introduced.
#[derive(Default)]
pub(super) struct Header<'tree> {
    pub name: Option<Node<'tree>>,
    /// The types or namespaces named with it: a Go receiver, or the `A::B::` of C++.
    pub owners: Vec<String>,
    pub parameters: Option<Node<'tree>>,
}

pub(super) fn meaning(language: Language, kind: &str) -> Option<Meaning> {
    use Language::{C, Cpp, Go, Java, JavaScript, Python, Rust, Tsx, TypeScript};
    Some(match (language, kind) {
        (Rust, "function_item")
        | (Python | C | Cpp, "function_definition")
        | (Go, "function_declaration" | "method_declaration")
        | (Java, "method_declaration" | "constructor_declaration" | "compact_constructor_declaration")
        | (
            JavaScript | TypeScript | Tsx,
            "function_declaration" | "generator_function_declaration" | "method_definition",
        ) => Meaning::Declaration,
        (Rust, "closure_expression")
        | (Python, "lambda")
        | (Go, "func_literal")
        | (Java | Cpp, "lambda_expression")
        | (JavaScript | TypeScript | Tsx, "function_expression" | "generator_function" | "arrow_function") => {
            Meaning::Expression
        }
        (Rust, "impl_item" | "trait_item")
        | (Python, "class_definition")
        | (Java, "class_declaration" | "interface_declaration" | "enum_declaration" | "record_declaration")
        | (Cpp, "class_specifier" | "struct_specifier" | "union_specifier")
        | (JavaScript | TypeScript | Tsx, "class_declaration" | "abstract_class_declaration" | "class") => {
            Meaning::Scope(ScopeKind::Type)
        }
        (Rust, "mod_item") | (Cpp, "namespace_definition") | (TypeScript | Tsx, "internal_module") => {
            Meaning::Scope(ScopeKind::Module)
        }
        (Go, "package_clause") | (Java, "package_declaration") => Meaning::Package,
        (Java, "class_body") => Meaning::ClassBody,
        (Rust, "token_tree") => Meaning::Tokens,
        _ => return None,
    })
}

pub(super) fn header<'tree>(language: Language, function: Node<'tree>, text: &str) -> Header<'tree> {
    if matches!(language, Language::C | Language::Cpp) {
        return declarator_header(function, text);
    }
    let receiver = function.child_by_field_name("receiver").and_then(|list| list.named_child(0));
    let owner = receiver.and_then(|receiver| receiver.child_by_field_name("type"));
    Header {
        name: function.child_by_field_name("name"),
        owners: owner.map(|owner| type_name(text_of(owner, text))).into_iter().collect(),
        parameters: function.child_by_field_name("parameters"),
    }
}

/// The variable, field or property that `parent` stores `value` in.
pub(super) fn binding<'tree>(parent: Node<'tree>, value: Node<'tree>) -> Option<Node<'tree>> {
    let field = match parent.kind() {
        "variable_declarator" | "public_field_definition" => "name",
        "assignment_expression" | "assignment" | "assignment_pattern" => "left",
        "field_definition" => "property",
        "pair" => "key",
        "let_declaration" => "pattern",
        "init_declarator" => "declarator",
        _ => return None,
    };
    let target = parent.child_by_field_name(field).filter(|target| *target != value)?;
    let name = target.child_by_field_name("property").unwrap_or(target);
    (name.kind().ends_with("identifier") || name.kind() == "string").then_some(name)
}

/// Whether a node is a comment or an import of one of the project's own modules. Another package may be a slower one.
pub(super) fn is_inert(language: Language, node: Node, text: &str) -> bool {
    let starts = |field, starts: &[&str]| {
        let field = node.child_by_field_name(field).map(|field| text_of(field, text));
        field.is_some_and(|field| starts.iter().any(|start| field.starts_with(start)))
    };
    if node.child_count() == 0 || node.is_extra() {
        return node.is_extra() && node.kind().ends_with("comment");
    }
    match (language, node.kind()) {
        (Language::Python, "import_from_statement") => starts("module_name", &["."]),
        (Language::Rust, "use_declaration") => starts("argument", &["crate::", "super::", "self::"]),
        (Language::Rust, "mod_item") => node.child_by_field_name("body").is_none(),
        // With no names to import, a module is there for what it does.
        (_, "import_statement") => starts("source", &["\".", "'."]) && node.named_child_count() > 1,
        _ => false,
    }
}

/// The name to which a node gives a value, as in `const LIMIT: usize = 5` or `#define LIMIT 5`.
pub(super) fn assigned(node: Node<'_>) -> Option<Node<'_>> {
    let field = match node.kind() {
        "const_item"
        | "static_item"
        | "const_spec"
        | "var_spec"
        | "preproc_def"
        | "enumerator"
        | "variable_declarator"
        | "public_field_definition" => "name",
        "assignment" | "assignment_expression" => "left",
        "field_definition" => "property",
        "init_declarator" => "declarator",
        _ => return None,
    };
    let mut name = node.child_by_field_name(field)?;
    while let Some(field) =
        ["declarator", "property", "attribute"].iter().find_map(|field| name.child_by_field_name(field))
    {
        name = field;
    }
    name.kind().ends_with("identifier").then_some(name)
}

/// The types of a Java or C++ parameter list, as [`parameter_type`] gives them. A Java array keeps its brackets.
pub(super) fn parameter_types(list: Node, text: &str) -> Vec<String> {
    let mut cursor = list.walk();
    let type_of = |parameter: Node| {
        if parameter.kind() == "spread_parameter" {
            let mut cursor = parameter.walk();
            let element = parameter.named_children(&mut cursor).find(|child| child.kind() != "modifiers")?;
            return Some(format!("{}[]", type_name(text_of(element, text))));
        }
        let name = parameter_type(text_of(parameter.child_by_field_name("type")?, text));
        let is_array = parameter.kind() == "formal_parameter"
            && text_of(parameter, text).rsplit('>').next().is_some_and(|end| end.contains('['));
        Some(if is_array { name + "[]" } else { name })
    };
    let types: Vec<String> = list.named_children(&mut cursor).filter_map(type_of).collect();
    if text_of(list, text).trim_matches(['(', ')', ' ']) == "void" { Vec::new() } else { types }
}

pub(super) fn of(language: Language) -> tree_sitter::Language {
    match language {
        Language::Rust => tree_sitter_rust::LANGUAGE,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Java => tree_sitter_java::LANGUAGE,
        Language::C => tree_sitter_c::LANGUAGE,
        Language::Cpp => tree_sitter_cpp::LANGUAGE,
    }
    .into()
}

pub(super) fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// In C and C++ the name lies at the bottom of a chain of declarators: `int *(*A::f(int))(void)`.
fn declarator_header<'tree>(function: Node<'tree>, text: &str) -> Header<'tree> {
    let mut header = Header::default();
    let mut next = function.child_by_field_name("declarator");
    while let Some(node) = next {
        header.parameters = node.child_by_field_name("parameters").or(header.parameters);
        next = match node.kind() {
            "qualified_identifier" => {
                header
                    .owners
                    .extend(node.child_by_field_name("scope").map(|scope| type_name(text_of(scope, text))));
                node.child_by_field_name("name")
            }
            "template_function" | "template_method" => node.child_by_field_name("name"),
            "abstract_function_declarator" => None,
            kind if kind.ends_with("declarator") => {
                node.child_by_field_name("declarator").or_else(|| node.named_child(0))
            }
            _ => {
                header.name = Some(node);
                None
            }
        };
    }
    header
}
