//! One line of folded stacks: frames joined by `;`, then a space or a tab, then the weight.

pub(super) enum Line<'a> {
    Blank,
    Comment,
    /// A stack whose weight is negative, as when more was freed than allocated.
    Negative,
    /// A banner, or anything else that is no sample.
    Other,
    /// The stack is empty when the weight stands alone after a space.
    Sample {
        stack: &'a [u8],
        weight: f64,
    },
}

impl<'a> Line<'a> {
    #[inline]
    pub fn parse(line: &'a [u8]) -> Self {
        let line = line.trim_ascii_end();
        match split_weight(line) {
            _ if line.is_empty() => Self::Blank,
            Some((stack, weight)) if !is_prose(stack.trim_ascii_start()) => {
                Self::Sample { stack: stack.trim_ascii_start(), weight }
            }
            _ if is_comment(line.trim_ascii_start()) => Self::Comment,
            _ if is_negative(line) => Self::Negative,
            _ => Self::Other,
        }
    }
}

/// What comes before the last space or tab, and the number after it.
#[inline]
pub(super) fn split_weight(text: &[u8]) -> Option<(&[u8], f64)> {
    let gap =
        text.iter().rposition(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))?;
    let (before, number) = (&text[..gap], &text[gap + 1..]);
    if !matches!(text[gap], b' ' | b'\t') || number.starts_with(b"-") {
        return None;
    }
    Some((before.trim_ascii_end(), str::from_utf8(number).ok()?.parse().ok()?))
}

/// A comment or a `Samples: 12` may end in a number too. A private JavaScript method starts with `#`, and an
/// Objective-C selector ends in `:`, but the first has no space after it and the second has callers.
fn is_prose(stack: &[u8]) -> bool {
    is_comment(stack) || ((stack.ends_with(b":") || stack.ends_with(b" =")) && !stack.contains(&b';'))
}

fn is_comment(line: &[u8]) -> bool {
    line.starts_with(b"# ") || line.starts_with(b"// ") || line == b"#"
}

fn is_negative(line: &[u8]) -> bool {
    let Some(gap) = memchr::memrchr2(b' ', b'\t', line) else { return false };
    let weight = str::from_utf8(&line[gap + 1..]).ok().and_then(|number| number.parse::<f64>().ok());
    weight.is_some_and(|weight| weight.is_finite() && weight.is_sign_negative())
        && !is_prose(line[..gap].trim_ascii())
}

/// Whether the `; ` after `before` may be the first that [ends no frame](frame_ends). Far more often it leads to an
/// anonymous function.
pub(super) fn may_be_inner(before: &[u8]) -> bool {
    memchr::memrchr3(b';', b'[', b'"', before).is_some_and(|at| before[at] != b';')
}

/// Where each of a stack's frames ends. A `; ` ends none inside Rust's `[u8; 32]`, or inside the command that
/// py-spy quotes in `process 12:"…"`. A JVM descriptor such as `([I)V` never closes its bracket.
pub(super) fn frame_ends(stack: &[u8]) -> Vec<usize> {
    let (mut ends, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0_usize, false);
    for (at, byte) in stack.iter().enumerate() {
        match byte {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            b'"' => is_quoted ^= stack[start..].starts_with(b"process "),
            b';' => {
                let rest = &stack[at + 1..];
                let closes =
                    || memchr::memchr3(b'[', b']', b';', rest).is_some_and(|next| rest[next] == b']');
                if !(rest.starts_with(b" ") && (is_quoted || depth > 0 && closes())) {
                    ends.push(at);
                    (start, depth, is_quoted) = (at + 1, 0, false);
                }
            }
            _ => {}
        }
    }
    ends.push(stack.len());
    ends
}

/// Whether a line is a sample with a caller, written as no table or source code would be.
pub(super) fn is_plain_stack(line: &[u8]) -> bool {
    let Line::Sample { stack, .. } = Line::parse(line) else { return false };
    line.starts_with(stack)
        && memchr::memchr_iter(b';', stack).any(|at| stack.get(at + 1).is_some_and(|&next| next != b' '))
}
