//! Text in GitHub's Markdown.

use crate::format;

/// One of our sentences. Its names are escaped like any other text, so they lose their backticks.
pub(super) fn sentence(text: &str) -> String {
    escaped(&text.replace('`', ""))
}

/// Text that GitHub shows as it is: no markup, table cell, formula, link, mention or emoji comes of it.
pub(super) fn escaped(text: &str) -> String {
    const BREAK: &str = "&#8203;";
    let letters: Vec<char> = format::printable(text).chars().collect();
    let is_word =
        |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|letter| letter.is_alphanumeric());
    let mut escaped = String::with_capacity(text.len());
    for (at, &letter) in letters.iter().enumerate() {
        let (before, after) = (&letters[..at], &letters[at + 1..]);
        match letter {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Within a word an underscore is no markup, and left alone it keeps the name searchable.
            '_' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => escaped.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', letter]),
            // These are found after escapes are undone, so only an invisible space stops them.
            '@' => escaped.extend(["@", BREAK]),
            '#' => escaped.extend(["#", BREAK]),
            ':' if after.starts_with(&['/']) || opens_emoji(after) => escaped.extend([":", BREAK]),
            '.' if before.ends_with(&['w'; 3]) => escaped.extend([BREAK, "."]),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// Whether the text after a colon would make one, as `:thread:` does in `std::thread::spawn`.
fn opens_emoji(after: &[char]) -> bool {
    let in_code = |letter: &&char| matches!(letter, 'a'..='z' | '0'..='9' | '_' | '+' | '-');
    let length = after.iter().take_while(in_code).count();
    length > 0 && after.get(length) == Some(&':')
}

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn names_stay_text() {
        assert_eq!(escaped("parse_line"), "parse_line");
        assert_eq!(escaped("__init__ <T as A|B>"), r"\_\_init\_\_ &lt;T as A\|B&gt;");
        assert_eq!(escaped("![x](http://a) `b`\n"), r"!\[x\](http:&#8203;//a) \`b\`\\n");
        assert_eq!(escaped("@team #12 www.a.b"), "@&#8203;team #&#8203;12 www&#8203;.a.b");
        assert_eq!(escaped("std::thread::spawn a.rs:12"), "std::&#8203;thread::spawn a.rs:12");
    }
}
