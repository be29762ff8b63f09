//! What a recorded name says about its definition.

use std::sync::LazyLock;

use regex::Regex;

use crate::Language;
use crate::names::jvm;

/// The name of the scope that a Java class without a name opens.
pub const ANONYMOUS_CLASS: &str = "(anonymous)";

/// What engines and compilers add before and after a name.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"^(?:[\w.-]+`|(?:JS|LazyCompile|Function|Script):[*~^+]?|(?:async|bound|get|set|new) )+";
    let after = r"(?:\.(?:isra|constprop|part|cold|llvm|lto_priv)(?:\.\d+)+|\.cold|::h[0-9a-f]{16}|\+0x[0-9a-f]+|\.abi0|-fm| \[clone [^\]]*\]| \(inlined?\)|_\[\w\])+$";
    Regex::new(&format!("{before}|{after}")).expect("the pattern is valid")
});

/// A qualified name, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbol {
    /// Packages, types and functions around it, the outermost first.
    pub scope: Vec<String>,
    pub name: String,
    pub form: Form,
    /// The path of the trait in Rust's `<Type as Trait>::name`.
    pub implements: Vec<String>,
    /// The types of the parameters, spelled as an outline spells them.
    pub parameters: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Named,
    /// A closure or a lambda. Its scope ends with the function that holds it, if that is known.
    Anonymous,
    TopLevel,
    /// Code that has a frame but no definition: a comprehension, an initialiser, the garbage collector.
    Unwritten,
}

impl Symbol {
    /// `language` is that of the function's file, where the profile names one.
    pub fn parse(recorded: &str, language: Option<Language>) -> Self {
        let text = DECORATION.replace_all(recorded.trim(), "");
        let mut symbol = Self::default();
        let (segments, parameters) = split(&text);
        symbol.parameters = parameters.map(parameter_types);
        for segment in segments {
            symbol.push(segment, language, text.contains("::"));
        }
        match symbol.form {
            Form::Named if symbol.scope.is_empty() => symbol.form = Form::Anonymous,
            Form::Named => symbol.name = symbol.scope.pop().unwrap_or_default(),
            _ => symbol.parameters = None,
        }
        symbol
    }

    fn push(&mut self, segment: &str, language: Option<Language>, is_path: bool) {
        let may_be_go = language.is_none_or(|language| language == Language::Go) && self.scope.len() >= 2;
        let is_numbered = |stem| segment.strip_prefix(stem).is_some_and(is_number);
        let previous = std::mem::take(&mut self.form);
        self.form = match segment {
            "<module>" | "(root)" | "<top-level>" => Form::TopLevel,
            "<lambda>" | "<computed>" | "<anonymous>" | "(anonymous)" | "(anonymous function)" => {
                Form::Anonymous
            }
            "<locals>" | "(anonymous namespace)" => previous,
            "operator()" if previous == Form::Anonymous => previous,
            "<init>" => {
                self.scope.extend(self.scope.last().cloned());
                Form::Named
            }
            _ if segment.starts_with('{') || is_numbered("$_") => Form::Anonymous,
            _ if may_be_go
                && (is_numbered("func") || (previous == Form::Anonymous && is_number(segment))) =>
            {
                Form::Anonymous
            }
            _ if segment.starts_with("lambda$") => {
                self.scope.extend(segment.split('$').nth(1).map(String::from));
                Form::Anonymous
            }
            // Only a Rust path's first segment or an `impl` is a type. Later brackets hold type arguments.
            _ if is_path && segment.starts_with('<') => {
                if !self.scope.is_empty() && !segment.starts_with("<impl ") {
                    self.form = previous;
                    return;
                }
                self.push_impl(&segment[1..]);
                Form::Named
            }
            _ if segment.starts_with("(*") => {
                self.scope.push(type_name(&segment[1..]));
                Form::Named
            }
            _ if segment.starts_with(['<', '(']) || segment.contains("$$Lambda") => Form::Unwritten,
            _ if previous == Form::Unwritten && language.is_none() => previous,
            _ => {
                self.push_name(segment, language);
                Form::Named
            }
        };
    }

    /// `A as T>`, `A>`, `impl T for A>` or `impl A>`.
    fn push_impl(&mut self, text: &str) {
        let text = text.strip_suffix('>').unwrap_or(text);
        let (owner, implements) = match text.strip_prefix("impl ") {
            Some(text) => {
                text.split_once(" for ").map_or((text, ""), |(implements, owner)| (owner, implements))
            }
            None => text.rsplit_once(" as ").unwrap_or((text, "")),
        };
        let path = |text: &str| -> Vec<String> {
            let outer = text.split('<').next().unwrap_or_default();
            outer.split("::").map(type_name).filter(|name| !name.is_empty()).collect()
        };
        let owner = path(owner);
        // In the `impl` form the path so far is the block's module, which says more than the type's.
        let skipped = if self.scope.is_empty() { 0 } else { owner.len().saturating_sub(1) };
        self.scope.extend(owner.into_iter().skip(skipped));
        self.implements = path(implements);
    }

    fn push_name(&mut self, segment: &str, language: Option<Language>) {
        if segment.starts_with("operator") {
            return self.scope.push(segment.replace(' ', ""));
        }
        let name = segment.split(['<', '[']).next().filter(|name| !name.is_empty()).unwrap_or(segment);
        // A JVM class is `Outer$Inner`, `Outer$1Local` or `Outer$1`, where JavaScript's `$` is a letter.
        if language.is_none_or(|language| language == Language::Java) && name.starts_with(char::is_uppercase)
        {
            let classes = name.trim_end_matches(';').split('$').filter(|class| !class.is_empty());
            let written =
                classes.map(|class| class.trim_start_matches(|letter: char| letter.is_ascii_digit()));
            self.scope
                .extend(written.map(|class| if class.is_empty() { ANONYMOUS_CLASS } else { class }.into()));
        } else {
            self.scope.push(name.into());
        }
    }
}

/// Splits at the separators outside brackets, and takes the parameter list off the end.
fn split(text: &str) -> (Vec<&str>, Option<&str>) {
    // perf's JVM agents write a class as `Lshop/Planner;`.
    let mut rest = text.strip_prefix('L').filter(|rest| rest.contains(";::")).unwrap_or(text);
    let mut segments = Vec::new();
    loop {
        let (segment, after) = rest.split_at(segment_length(rest));
        segments.extend(Some(segment).filter(|segment| !segment.is_empty()));
        let mut after = after;
        if after.starts_with('(') {
            let (list, tail) = after.split_at(group_length(after));
            after = tail.trim_start_matches(" const");
            if !after.starts_with("::") {
                return (segments, Some(list));
            }
        }
        match after.chars().next() {
            None => return (segments, None),
            // What came before was a C++ return type.
            Some(' ') if after.contains('(') => segments.clear(),
            Some(' ') => return (vec![text], None),
            Some(_) => {}
        }
        rest = after.strip_prefix("::").unwrap_or(&after[1..]);
    }
}

fn segment_length(text: &str) -> usize {
    if let Some(sign) = text
        .strip_prefix("operator")
        .filter(|sign| !sign.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    {
        let own = if sign.starts_with("()") { 2 } else { 0 };
        return "operator".len() + sign[own..].find('(').map_or(sign.len(), |at| at + own);
    }
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        at += match byte {
            b'(' if at > 0 => break,
            // JavaScript's private methods start with `#`.
            b'#' if at == 0 => 1,
            b'.' | b':' | b'/' | b'#' | b' ' => break,
            b'(' | b'<' | b'[' | b'{' => group_length(&text[at..]),
            _ => 1,
        };
    }
    at
}

/// The length of the bracketed group that `text` starts with. A JVM descriptor's `[` never closes, so only
/// the group's own kind of bracket counts.
fn group_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let open = bytes[0];
    let close = if open == b'(' { b')' } else { open + 2 };
    let mut depth = 0;
    let end = (0..bytes.len()).find(|&at| {
        let is_arrow = bytes[at] == b'>' && bytes[at - 1] == b'-';
        depth += i32::from(bytes[at] == open) - i32::from(bytes[at] == close && !is_arrow);
        depth == 0
    });
    end.map_or(bytes.len(), |end| end + 1)
}

/// From a JVM descriptor, `([ILjava/lang/String;)`, or from source text, `(int[], std::map<K, V> const&)`.
fn parameter_types(list: &str) -> Vec<String> {
    let list = list.strip_prefix('(').unwrap_or(list);
    let mut rest = list.strip_suffix(')').unwrap_or(list);
    if let Some(types) = jvm::types(rest) {
        let written = |(class, dimensions): (&str, usize)| {
            let inner = class.rsplit('$').next().unwrap_or(class);
            inner.trim_start_matches(|letter: char| letter.is_ascii_digit()).to_owned()
                + &"[]".repeat(dimensions.min(1))
        };
        return types.into_iter().map(written).collect();
    }
    let mut types = Vec::new();
    while !rest.is_empty() {
        let mut end = 0;
        while let Some(&byte) = rest.as_bytes().get(end).filter(|&&byte| byte != b',') {
            end += if matches!(byte, b'<' | b'(') { group_length(&rest[end..]) } else { 1 };
        }
        let brackets = if rest[..end].ends_with("[]") { "[]" } else { "" };
        types.push(parameter_type(&rest[..end]) + brackets);
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    types
}

/// `Vec` for `&'a mut std::vec::Vec<T>`, and `string` for `std::string const&`.
pub fn type_name(spelling: &str) -> String {
    let outer = spelling.trim_start_matches(['[', '&', '*']).split(['<', '[']).next().unwrap_or_default();
    words(outer).rfind(|word| *word != "const").unwrap_or_default().into()
}

/// A [`type_name`] that has one spelling for each integer type: `unsigned` is `unsigned int`.
pub fn parameter_type(spelling: &str) -> String {
    let name = type_name(spelling);
    if !["char", "short", "int", "long", "unsigned"].contains(&name.as_str()) {
        return name;
    }
    let telling = words(spelling).filter(|word| ["unsigned", "char", "short", "long"].contains(word));
    Some(telling.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty()).unwrap_or(name)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The identifiers of a text, in order.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$')
        .filter(|word| !word.is_empty())
}
