//! The locations and kinds that profilers write inside a frame's name.

use flameline_model::{Builder, Frame, FrameId, Identity};

const KINDS: &[(&str, &str)] = &[
    ("_[k]", "kernel"),
    ("_[j]", "jit"),
    ("_[i]", "inlined"),
    ("_[w]", "waker"),
    ("_[0]", "interpreted"),
    ("_[1]", "jit"),
    // rbspy.
    (" [c function] - (unknown)", "native"),
    (" [c function] - (unknown):0", "native"),
    (" - (unknown)", "native"),
];

/// Splits a location off a name, in whichever way one is written.
pub(crate) fn locate(text: &str) -> Identity<'_> {
    let located =
        in_parentheses(text).or_else(|| after_dash(text)).or_else(|| v8(text)).or_else(|| austin(text));
    located.unwrap_or(Identity::named(text))
}

/// A new frame for a name as a folded file spells it.
pub(super) fn frame(builder: &mut Builder, spelling: &str) -> FrameId {
    let kind = KINDS.iter().find_map(|&(suffix, kind)| Some((spelling.strip_suffix(suffix)?, kind)));
    let function = builder.function(locate(kind.map_or(spelling, |(name, _)| name)));
    if let Some((_, kind)) = kind {
        builder.set_kind(function, kind);
    }
    builder.spelled_frame(Frame::of(function), spelling)
}

/// `f (a.py:12)` and `f (a.py)`, from py-spy and from Flameline itself.
fn in_parentheses(text: &str) -> Option<Identity<'_>> {
    let inner = text.strip_suffix(')')?;
    // The path may hold parentheses too, as `Program Files (x86)` does.
    let mut depth = 0;
    let open = inner.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth < 0
    })?;
    let (name, place) = (&inner[..open], &inner[open + 1..]);
    // An anonymous function's space goes when it starts a line.
    let name = if name.is_empty() { name } else { name.strip_suffix(' ')? };
    at(name, place)
        .or_else(|| is_file(place).then_some(Identity { file: Some(place), ..Identity::named(name) }))
}

/// `f - a.rb:12` and `f - a.rb`, from rbspy.
fn after_dash(text: &str) -> Option<Identity<'_>> {
    const EXTENSIONS: [&str; 8] = [".rb", ".rake", ".ru", ".erb", ".haml", ".slim", ".jbuilder", ".gemspec"];
    let mut dashes = memchr::memchr_iter(b'-', text.as_bytes());
    let dash = dashes.find(|&at| text[..at].ends_with(' ') && text[at + 1..].starts_with(' '))?;
    let (name, place) = (&text[..dash - 1], &text[dash + 2..]);
    let (file, line) = number_after_colon(place).map_or((place, None), |(file, line)| (file, Some(line)));
    let is_ruby = EXTENSIONS.iter().any(|extension| file.ends_with(extension))
        || ["<internal:", "(eval"].iter().any(|start| file.starts_with(start))
        || file.starts_with('/') && (file.contains("/bin/") || file.contains("/exe/"))
        || file == "-e";
    at(name, place).or_else(|| is_ruby.then_some(Identity { name, file: Some(file), line, col: None }))
}

/// `JS:*f /a.js:12:3`, from V8's map for perf. The name may hold spaces, as `get size` does, and so may a path.
fn v8(text: &str) -> Option<Identity<'_>> {
    number_after_colon(number_after_colon(text)?.0)?;
    let gap = [" file://", " /"].iter().find_map(|start| text.find(start)).or_else(|| text.rfind(' '))?;
    at(&text[..gap], &text[gap + 1..])
}

/// `/a.py:f:12`, from Austin.
fn austin(text: &str) -> Option<Identity<'_>> {
    let (rest, line) = number_after_colon(text)?;
    let (file, name) = rest.rsplit_once(':')?;
    let is_python = file.ends_with(".py") || file.starts_with('<') && file.ends_with('>');
    // A script in `bin` has no extension.
    (is_python || file.starts_with('/') && !file.contains([':', ' '])).then_some(Identity {
        name,
        file: Some(file),
        line: Some(line),
        col: None,
    })
}

/// `place` is `FILE:LINE` or `FILE:LINE:COLUMN`.
fn at<'a>(name: &'a str, place: &'a str) -> Option<Identity<'a>> {
    let (rest, last) = number_after_colon(place)?;
    let (file, line, col) =
        number_after_colon(rest).map_or((rest, last, None), |(file, line)| (file, line, Some(last)));
    // `Thread (tid:12)` and `(127.0.0.1:80)` name no file.
    let is_place = is_file(file) || file.contains(['/', '\\', '<']) || file.starts_with("node:");
    is_place.then_some(Identity { name, file: Some(file), line: Some(line), col })
}

fn number_after_colon(text: &str) -> Option<(&str, u64)> {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((rest.strip_suffix(':')?, text[rest.len()..].parse().ok()?))
}

/// Whether `text` ends like a source file, and not like `java.lang.String` or a version.
fn is_file(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(stem, extension)| {
        let is_lower = extension.bytes().all(|byte| byte.is_ascii_lowercase());
        !stem.is_empty()
            && (1..=6).contains(&extension.len())
            && (is_lower || extension.len() == 1 && extension >= "A")
    })
}
