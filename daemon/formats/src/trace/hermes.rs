//! The entries that Hermes, React Native's engine, writes into `stackFrames`.

use flameline_model::{Builder, Frame, FrameId, Identity};

/// Where an entry was executing, and where its function is defined. All count from 1.
#[derive(Default)]
pub(super) struct Place {
    pub line: Option<u64>,
    pub column: Option<u64>,
    pub function_line: Option<u64>,
    pub function_column: Option<u64>,
}

/// The entry at the bottom of every stack. Its own samples are idle time.
pub(super) fn is_root(name: &str, category: &str) -> bool {
    name == "[root]" && category == "root"
}

impl Place {
    /// The frame of an entry that is named `NAME(URL:LINE:COLUMN)`, where the name may be empty.
    pub fn frame(&self, name: &str, builder: &mut Builder) -> Option<FrameId> {
        let (name, url) =
            name.strip_suffix(&format!(":{}:{})", self.line?, self.column?))?.split_once('(')?;
        let file = Some(url).filter(|url| !url.is_empty());
        let function =
            builder.function(Identity { name, file, line: self.function_line, col: self.function_column });
        let line = self.line.and_then(|line| u32::try_from(line).ok()).filter(|&line| line > 0);
        Some(builder.frame(Frame { line, ..Frame::of(function) }))
    }
}
