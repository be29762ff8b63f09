//! A window that slides over the decoded bytes.

use std::io::{self, BufRead, Read};

use crate::Result;
use crate::decode::Source;

/// Small enough to stay in the processor's cache between being filled and being parsed.
pub(crate) const WINDOW: usize = 256 << 10;

/// A [`BufRead`] whose buffer grows when a reader needs to see more at once, and that can go back to a mark.
pub(crate) struct Input<'a> {
    source: Source<'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Nothing from here on may be dropped from the buffer.
    mark: Option<usize>,
    /// The window is treated as all there is.
    frozen: bool,
    ended: bool,
    /// Where the buffer's first byte is.
    origin: Position,
}

/// Counted from 0, the column in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    offset: u64,
    line: usize,
    column: usize,
}

impl Position {
    /// Where a text that starts here ends, given where it would end from the start of a file.
    pub fn plus(self, length: Self) -> Self {
        let column = if length.line == 0 { self.column + length.column } else { length.column };
        Self { offset: self.offset + length.offset, line: self.line + length.line, column }
    }

    pub fn after(self, bytes: &[u8]) -> Self {
        let breaks = memchr::memchr_iter(b'\n', bytes).count();
        let last_break = if breaks == 0 { None } else { memchr::memrchr(b'\n', bytes) };
        let column = last_break.map_or(bytes.len(), |last| bytes.len() - last - 1);
        self.plus(Self { offset: bytes.len() as u64, line: breaks, column })
    }
}

impl<'a> Input<'a> {
    pub fn new(source: impl Read + Send + 'a) -> Self {
        let (source, origin) = (Box::new(source), Position::default());
        Self { source, buffer: Vec::new(), start: 0, end: 0, mark: None, frozen: false, ended: false, origin }
    }

    /// An input that is in memory already.
    pub fn of(bytes: Vec<u8>) -> Self {
        Self { end: bytes.len(), buffer: bytes, ended: true, ..Self::new(io::empty()) }
    }

    /// The bytes that are buffered and not yet consumed.
    #[inline]
    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Consumes `count` bytes of the window and returns them.
    #[inline]
    pub fn split_off(&mut self, count: usize) -> &[u8] {
        self.start += count;
        &self.buffer[self.start - count..self.start]
    }

    /// How far the window has slid.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.origin.offset + self.start as u64
    }

    /// Lengthens the window, or returns false at the end of the input. What is kept at least doubles, so
    /// scanning the window anew after each call takes linear time.
    #[cold]
    pub fn grow(&mut self) -> io::Result<bool> {
        if self.ended || self.frozen {
            return Ok(false);
        }
        let dropped = self.mark.unwrap_or(self.start);
        self.origin = self.origin.after(&self.buffer[..dropped]);
        self.buffer.copy_within(dropped..self.end, 0);
        (self.start, self.end, self.mark) = (self.start - dropped, self.end - dropped, self.mark.map(|_| 0));

        let (kept, wanted) = (self.end, WINDOW.max(2 * self.end));
        while self.end < wanted && !self.ended {
            // The buffer follows the data in steps, so that memory is touched only when there is use for it.
            let step = wanted.min(self.end + WINDOW);
            self.buffer.resize(self.buffer.len().max(step), 0);
            let count = self.source.read(&mut self.buffer[self.end..step])?;
            self.end += count;
            self.ended = count == 0;
        }
        Ok(self.end > kept)
    }

    /// Where the window starts.
    pub fn position(&self) -> Position {
        self.origin.after(&self.buffer[..self.start])
    }

    /// Takes back bytes that were [read](Read::read), and that start at `position`.
    pub fn unread(&mut self, mut bytes: Vec<u8>, position: Position) {
        bytes.extend(self.window());
        (self.start, self.end, self.buffer, self.origin) = (0, bytes.len(), bytes, position);
    }

    /// Lets `look` read on, then goes back to where it started.
    pub fn look_ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        self.mark = Some(self.start);
        let seen = look(self);
        self.start = self.mark.take().unwrap_or(self.start);
        self.frozen = false;
        seen
    }

    /// Makes the rest of a [`Self::look_ahead`] end with the window.
    pub fn freeze(&mut self) {
        self.frozen = true;
    }

    /// The line and column of the window's byte `offset`, for a message.
    pub fn place(&self, offset: usize) -> String {
        let Position { line, column, .. } =
            self.origin.after(&self.buffer[..self.end.min(self.start + offset)]);
        format!("line {}, column {}", line + 1, column + 1)
    }

    /// All that is left, for formats that cannot be streamed.
    pub fn rest(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A large read goes straight to its destination.
        if self.start == self.end && buffer.len() >= WINDOW / 16 && !self.ended {
            return self.source.read(buffer);
        }
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Input<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start == self.end {
            self.grow()?;
        }
        Ok(self.window())
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.start += count;
    }
}
