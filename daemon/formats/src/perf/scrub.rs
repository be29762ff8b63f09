//! What is kept of `perf script` text: each sample's header and frames.
//!
//! `--header` gives the command line and the host, `-F +srccode` the source, and a tracepoint its arguments.

use std::borrow::Cow;

use super::is_chain_row;
use super::lines::{FrameRow, Header};
use crate::secrets::Masks;
use crate::{Result, decode};

/// It tells the format even when there are no samples.
const HEADING: &[u8] = b"# ========\n# captured on";

pub(crate) fn scrub(bytes: &[u8], masks: &Masks) -> Result<Option<Vec<u8>>> {
    let terminator = decode::line_terminator(bytes);
    let (mut out, mut above) = (Vec::new(), Above::Nothing);
    let mut lines = bytes.split_inclusive(|&byte| byte == terminator).peekable();
    while let Some(line) = lines.next() {
        let text = String::from_utf8_lossy(line);
        let Some(kept) = kept_part(&text, lines.peek().copied().unwrap_or_default(), &mut above) else {
            continue;
        };
        match masks.apply(kept) {
            Cow::Borrowed(kept) if kept.len() == text.len() => out.extend(line),
            changed => {
                out.extend(changed.bytes());
                out.extend((kept.len() < text.len()).then_some(terminator));
            }
        }
    }
    if out.trim_ascii().is_empty() {
        out = HEADING.to_vec();
    }
    Ok((out != bytes).then_some(out))
}

#[derive(PartialEq)]
enum Above {
    Nothing,
    Header,
    Frame,
}

fn kept_part<'a>(line: &'a str, next: &[u8], above: &mut Above) -> Option<&'a str> {
    let is_frame = |line: &[u8]| {
        (line.starts_with(b"\t") || is_chain_row(line)) && FrameRow::parse(line.trim_ascii()).is_some()
    };
    if line.trim_ascii().is_empty() {
        *above = Above::Nothing;
        return Some(line);
    }
    if is_frame(line.as_bytes()) {
        *above = Above::Frame;
        return Some(line);
    }
    if line.starts_with(['#', '|']) {
        return None;
    }
    if let Some(header) = Header::parse(line) {
        *above = Above::Header;
        let is_side_band = header.event.unwrap_or(header.rest).trim_ascii_start().starts_with("PERF_RECORD_");
        let is_plain = header.rest.trim_ascii().is_empty() || header.frame().is_some();
        let fields = if is_plain { 0 } else { header.rest.len() };
        return (!is_side_band).then(|| &line[..line.len() - fields]);
    }
    // A row that gives a frame's line, or a header that has only the thread.
    let belongs = match above {
        Above::Nothing => is_frame(next) || FrameRow::parse(line.trim_ascii().as_bytes()).is_some(),
        _ => line.starts_with(' '),
    };
    belongs.then_some(line)
}
