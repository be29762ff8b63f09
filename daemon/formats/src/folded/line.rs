//! One line of folded stacks: frames joined by `;`, then a space or a tab, then the weight.

pub(super) enum Line<'a> {
    Blank,
    /// A comment, a banner, or anything else that is no sample.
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
    let is_comment = stack.starts_with(b"# ") || stack.starts_with(b"// ") || stack == b"#";
    is_comment || ((stack.ends_with(b":") || stack.ends_with(b" =")) && !stack.contains(&b';'))
}
