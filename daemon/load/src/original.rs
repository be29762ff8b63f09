//! The bytes that a run was read from, for hashes and snapshots.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::ptr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use flameline_formats::{decode, scrub};
use flameline_model::{Profile, Progress, Unit};
use flameline_store::sha256;
use tempfile::SpooledTempFile;

use crate::Stamp;
use crate::stream::LARGEST_IN_MEMORY;

#[derive(Debug)]
pub(crate) struct Original {
    /// The path or URL, as it may be shown.
    pub label: String,
    /// What its numbers were taken to be, if it is folded text.
    pub unit: Unit,
    kept: Kept,
    sha256: OnceLock<String>,
}

#[derive(Debug)]
pub(crate) enum Kept {
    Copy(Mutex<SpooledTempFile>),
    /// Good for as long as the file keeps this stamp.
    InPlace(PathBuf, Stamp),
    Nowhere,
}

impl Original {
    pub(crate) fn new(label: &str, unit: Unit, kept: Kept) -> Self {
        Self { label: label.to_owned(), unit, kept, sha256: OnceLock::new() }
    }

    /// Of the decompressed bytes and, for text, of its UTF-8 with no BOM. Computed on first use.
    pub fn sha256(&self) -> io::Result<&str> {
        if let Some(known) = self.sha256.get() {
            return Ok(known);
        }
        let hash = self.read(|bytes| {
            let progress = Progress::default();
            sha256(decode(bytes, u64::MAX, &progress).map_err(io::Error::other)?)
        })?;
        Ok(self.sha256.get_or_init(|| hash))
    }

    pub fn size(&self) -> io::Result<u64> {
        match &self.kept {
            Kept::Copy(copy) => copy.lock().unwrap_or_else(PoisonError::into_inner).seek(SeekFrom::End(0)),
            Kept::InPlace(_, stamp) => Ok(stamp.size),
            Kept::Nowhere => Err(self.lost()),
        }
    }

    /// Lends exactly the bytes that were loaded, or fails.
    pub fn read<T>(&self, take: impl FnOnce(&mut (dyn Read + Send)) -> io::Result<T>) -> io::Result<T> {
        match &self.kept {
            Kept::Copy(copy) => {
                let mut copy = copy.lock().unwrap_or_else(PoisonError::into_inner);
                copy.rewind()?;
                take(&mut *copy)
            }
            Kept::InPlace(path, stamp) => {
                let changed = || io::Error::other(format!("{} has changed since it was read", self.label));
                let mut file = File::open(path).map_err(|_| changed())?;
                let taken = take(&mut file);
                if Stamp::of(&file.metadata()?) == *stamp { taken } else { Err(changed()) }
            }
            Kept::Nowhere => Err(self.lost()),
        }
    }

    /// Without what is no part of the `profile` that was read from it.
    pub fn scrubbed(self: &Arc<Self>, profile: &Profile) -> io::Result<Arc<Self>> {
        if !scrub::applies_to(profile) {
            return Ok(self.clone());
        }
        let (mut plain, progress) = (Vec::new(), Progress::default());
        self.read(|bytes| {
            decode(bytes, u64::MAX, &progress).map_err(io::Error::other)?.read_to_end(&mut plain)
        })?;
        let failed = |cause| io::Error::other(format!("{}: {cause}", self.label));
        let Some(kept) = scrub::scrub(&plain).map_err(failed)? else { return Ok(self.clone()) };
        let mut copy = SpooledTempFile::new(LARGEST_IN_MEMORY);
        copy.write_all(&kept)?;
        Ok(Arc::new(Self::new(&self.label, self.unit, Kept::Copy(Mutex::new(copy)))))
    }

    /// False too when either's bytes are gone.
    pub fn has_bytes_of(&self, other: &Self) -> bool {
        self.size().ok() == other.size().ok() && self.is_start_of(other)
    }

    /// Whether `other` has the same bytes, and perhaps more after them.
    pub fn is_start_of(&self, other: &Self) -> bool {
        if ptr::eq(self, other) {
            return true;
        }
        // Locking in the order of their addresses cannot deadlock.
        let result = match ptr::from_ref(self) < ptr::from_ref(other) {
            true => self.read(|own| other.read(|others| starts(own, others))),
            false => other.read(|others| self.read(|own| starts(own, others))),
        };
        result.unwrap_or(false)
    }

    fn lost(&self) -> io::Error {
        let folder = std::env::temp_dir();
        io::Error::other(format!("no copy of {} could be kept in {}", self.label, folder.display()))
    }
}

/// Fails if `second` is the shorter.
fn starts(first: &mut dyn Read, second: &mut dyn Read) -> io::Result<bool> {
    let (mut left, mut right) = (vec![0; 1 << 16], vec![0; 1 << 16]);
    loop {
        let count = first.read(&mut left)?;
        second.read_exact(&mut right[..count])?;
        if count == 0 || left[..count] != right[..count] {
            return Ok(count == 0);
        }
    }
}
