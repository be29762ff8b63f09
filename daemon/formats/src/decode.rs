//! From the bytes of a file to those of its format: decompression, the size limit and the text encoding.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flameline_model::Progress;
use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// A pprof file is gzip already, and an archive or a server may compress it again.
const MOST_LAYERS: usize = 3;

/// The bytes that hashes and snapshots are made of: decompressed and, for text, UTF-8 with no BOM.
///
/// `Error::from` recovers the [`Error`] from a failed read.
pub fn decode<'a>(
    source: impl Read + Send + 'a,
    max_input: u64,
    progress: &'a Progress,
) -> Result<impl Read + Send + 'a> {
    let mut source: Source<'a> = Box::new(Watched { source, progress });
    for _ in 0..MOST_LAYERS {
        let mut magic = Vec::new();
        source.by_ref().take(4).read_to_end(&mut magic)?;
        let whole = io::Cursor::new(magic.clone()).chain(source);
        source = match magic[..] {
            [0x1f, 0x8b, ..] => Box::new(Decompressed { name: "gzip", decoder: MultiGzDecoder::new(whole) }),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                Box::new(Decompressed { name: "zstd", decoder: zstd::Decoder::new(whole)? })
            }
            _ => Box::new(whole),
        };
    }
    let limited = Limited { source, limit: max_input, seen: 0, progress };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(limited))
}

/// [`String::from_utf8_lossy`], which is slow on the valid text that nearly all names are.
#[inline]
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// The byte that ends the lines of a text that starts with `head`. The CR of a CRLF is trailing space.
pub(crate) fn line_terminator(head: &[u8]) -> u8 {
    let head = head.trim_ascii_end();
    if !head.contains(&b'\n') && head.contains(&b'\r') { b'\r' } else { b'\n' }
}

/// Reports progress, and marks the source's own errors so that no decompressor is blamed for them.
struct Watched<'a, R> {
    source: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = loop {
            match self.source.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result.map_err(|error| io::Error::other(Error::from(error)))?,
            }
        };
        self.progress.advance(count as u64);
        Ok(count)
    }
}

/// Stops at the size limit, or when the load is cancelled.
struct Limited<'a> {
    source: Source<'a>,
    limit: u64,
    seen: u64,
    progress: &'a Progress,
}

impl Read for Limited<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.progress.is_cancelled() {
            return Err(io::Error::other(Error::Cancelled));
        }
        let count = if self.seen > self.limit { 0 } else { self.source.read(buffer)? };
        self.seen += count as u64;
        if self.seen > self.limit {
            return Err(io::Error::other(Error::TooLarge { limit: self.limit }));
        }
        Ok(count)
    }
}

/// Names the stage in a decompressor's errors.
struct Decompressed<R> {
    name: &'static str,
    decoder: R,
}

impl<R: Read> Read for Decompressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            io::Error::other(error.downcast().unwrap_or_else(|cause| {
                Error::invalid(format!("the {} data is cut short or corrupt: {cause}", self.name))
            }))
        })
    }
}
