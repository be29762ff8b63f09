//! Bytes on their way in, and the private copy that is taken as they pass.

use std::io::{self, Read, Write};

use tempfile::SpooledTempFile;

/// A copy stays in memory up to this size, so that a folder of small runs does not use up file handles.
pub(crate) const LARGEST_IN_MEMORY: usize = 1 << 20;

pub(crate) struct Stream {
    pub reader: Box<dyn Read + Send>,
    /// Known for a regular file, and when a server tells.
    pub size: Option<u64>,
}

/// Copies what is read. A copy that cannot be written is given up, since the load can do without it.
pub(crate) struct Copying<R> {
    source: R,
    pub copy: Option<SpooledTempFile>,
}

impl<R> Copying<R> {
    pub fn new(source: R, wanted: bool) -> Self {
        Self { source, copy: wanted.then(|| SpooledTempFile::new(LARGEST_IN_MEMORY)) }
    }
}

impl<R: Read> Read for Copying<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.copy.take_if(|copy| copy.write_all(&buffer[..count]).is_err());
        Ok(count)
    }
}
