//! A function's name without what changes from build to build.

use std::borrow::Cow;

use flameline_model::Identity;

use crate::names::demangle;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NameKey<'a> {
    pub text: Cow<'a, str>,
    pub style: Style,
}

/// How much a name says about which function it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Named,
    /// A closure, or a minified name. Only its position identifies it.
    Anonymous,
    /// A Java lambda's body. Its number shifts when a lambda is added above, and it has no position.
    Numbered,
    /// A class that the JVM makes at run time. What it calls identifies it.
    Generated,
    /// An address in an unknown build, which nothing identifies.
    Address,
}

impl<'a> NameKey<'a> {
    pub fn of(identity: Identity<'a>) -> Self {
        let Identity { name, file, line, .. } = identity;
        let is_go = file.is_some_and(|file| file.ends_with(".go"));
        let key = |text, style| Self { text, style };
        if name.starts_with("0x") && !name.contains('@') {
            return key(name.into(), Style::Address);
        }
        if (name.contains('$') || name.contains("Accessor")) && JVM_GENERATED.is_match(name) {
            return key(JVM_GENERATED.replace_all(name, "$1"), Style::Generated);
        }
        if name.contains("lambda$") && JVM_LAMBDA.is_match(name) {
            let style = if line.is_some() { Style::Anonymous } else { Style::Numbered };
            return key(JVM_LAMBDA.replace_all(name, "$1"), style);
        }
        let text = if is_go || name.contains("[go.shape") || name.contains("[...]") {
            without_type_arguments(name)
        } else {
            without_build_marks(name, file)
        };
        if let Some(closure) = (is_go && line.is_some()).then(|| go_closure(&text)).flatten() {
            return key(closure.into(), Style::Anonymous);
        }
        let style =
            if is_anonymous(&text) || is_minified(identity) { Style::Anonymous } else { Style::Named };
        key(text, style)
    }
}

pattern!(
    JVM_GENERATED = concat!(
        r"(\$\$Lambda|LambdaForm\$[A-Z]+|\$Proxy|Generated[A-Za-z]+Accessor|CGLIB\$\$)",
        r"(?:[0-9a-f]{6,8}|\$?[0-9]+)?(?:[/+._]0x[0-9a-fA-F]+)?(?:[/.][0-9]+)?"
    )
);
pattern!(JVM_LAMBDA = r"(lambda\$[^$.(]+\$)[0-9]+");
pattern!(GO_CLOSURE = r"([^.]+)(?:\.(?:func|gowrap|deferwrap)[0-9]+(?:\.[0-9]+)*|-range[0-9]+)+$");
pattern!(
    COMPILER_SUFFIX = concat!(
        r"(?:\.(?:llvm|isra|constprop|part|lto_priv|__uniq|cold|specialized|localalias)\.[0-9A-F]+",
        r"|\.cold|\.localalias| \[clone \.[^\]]+\]| \(\.[a-z_]+[.0-9A-F]*\))+$"
    )
);
pattern!(RUN_TIME_MARK = r"^(?:JS|LazyCompile|Function|InterpretedFunction):[*~^+]|(?: at 0x[0-9a-fA-F]+)");

/// `F[go.shape.int]` becomes `F[]`.
fn without_type_arguments(name: &str) -> Cow<'_, str> {
    if !name.contains('[') {
        return name.into();
    }
    let mut depth = 0usize;
    let is_outside = |&c: &char| {
        let before = depth;
        depth = match c {
            '[' => depth + 1,
            ']' => depth.saturating_sub(1),
            _ => depth,
        };
        before.min(depth) == 0
    };
    name.chars().filter(is_outside).collect::<String>().into()
}

/// Inlining puts the callers' names in front of a closure's, so only the enclosing function's is kept.
fn go_closure(name: &str) -> Option<String> {
    let could_be = name.contains(".func") || name.contains("wrap") || name.contains("-range");
    Some(format!("{}.func", &could_be.then(|| GO_CLOSURE.captures(name))??[1]))
}

fn without_build_marks<'a>(name: &'a str, file: Option<&str>) -> Cow<'a, str> {
    // In these languages `cold` after a dot is a method, and no compiler adds suffixes.
    let has_dotted_names = [".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".java"]
        .iter()
        .any(|extension| file.is_some_and(|file| file.ends_with(extension)));
    let suffix = (!has_dotted_names && name.contains('.')).then(|| COMPILER_SUFFIX.find(name)).flatten();
    let name = suffix.map_or(name, |suffix| &name[..suffix.start()]);
    match demangle(name) {
        Some(demangled) => demangled.into(),
        None if name.contains([':', ' ']) => RUN_TIME_MARK.replace_all(name, ""),
        None => name.into(),
    }
}

fn is_anonymous(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        "(anonymous)",
        "(anonymous function)",
        "<anonymous>",
        "<lambda>",
        "<listcomp>",
        "<dictcomp>",
        "<setcomp>",
        "<genexpr>",
        "{closure}",
    ];
    name.is_empty() || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// A minifier deals out short names afresh in every build, on very long lines.
fn is_minified(identity: Identity<'_>) -> bool {
    identity.name.len() <= 2 && identity.col.is_some_and(|col| col > 300)
}
