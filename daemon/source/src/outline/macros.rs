//! The macros and conditionals of C and C++ that stand where the grammar expects none.

use std::sync::LazyLock;

use regex::Regex;

/// In each alternative, the one group is what has to go.
static MACRO: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"_*[A-Z][A-Z0-9]*_[A-Z0-9_]+(?:\((?:[^()\n]|\([^()\n]*\))*\))?";
    let keyword =
        "void|bool|char|int|unsigned|long|float|double|auto|const|constexpr|static|inline|explicit|virtual";
    let alternatives = [
        // `LIB_NAMESPACE_BEGIN`, `Q_OBJECT` or `LIB_PRIVATE:`, alone on a line.
        format!(r"^[ \t]*({name}:?)[ \t]*(?://.*)?\r?$"),
        // A conditional may cut a declaration in two. Both of its branches stay.
        r"^[ \t]*(#[ \t]*(?:if|el|endif)(?:.*\\\r?\n)*.*)".to_owned(),
        // `class LIB_API Parser`
        format!(r"(?-u:\b)(?:class|struct)[ \t]+({name})[ \t]+\w"),
        // `static LIB_INLINE Token next(`
        format!(
            r"^[ \t]*(?:(?:static|inline)[ \t]+)*({name})[ \t]+(?:(?:{keyword})(?-u:\b)|[\w:<>]+[ \t*&]+\w)"
        ),
        // `next() const LIB_NOEXCEPT {`
        format!(r"\)[ \t]*(?:const[ \t]+)?({name})[ \t]*(?:[{{:]|\r?$)"),
    ];
    Regex::new(&format!("(?m){}", alternatives.join("|"))).expect("the pattern is valid")
});

/// `text` with spaces for what looks like one of them, so that every offset and line stays as it is.
pub(super) fn blanked(text: &str) -> String {
    let mut blanked = String::with_capacity(text.len());
    for found in MACRO.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next()) {
        blanked.push_str(&text[blanked.len()..found.start()]);
        blanked.extend(found.as_str().bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    }
    blanked.push_str(&text[blanked.len()..]);
    blanked
}
