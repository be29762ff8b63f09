//! Bytes in, a [`Profile`] out, whatever wrote them.
//!
//! The crate is pure: the caller opens the file, and adds its name to an [`Error`]. Formats are told apart by
//! content alone. Text and JSON are streamed, nothing recurses on stack depth, and the result does not depend
//! on the number of threads.
//!
//! ```
//! use flameline_formats::{Options, read};
//! use flameline_model::Progress;
//!
//! let profile = read(&b"main;parse 3\nmain 1\n"[..], &Options::default(), &Progress::default())?.current;
//! assert_eq!(profile.threads[0].columns[0].weights, [3.0, 1.0]);
//! # Ok::<(), flameline_formats::Error>(())
//! ```

mod activity;
mod address;
mod call_graph;
mod chunks;
mod decode;
mod detect;
mod dotnet;
mod error;
mod input;
mod intervals;
mod json;
mod lines;
mod memo;
mod prefixes;
mod recorder;
mod roots;
pub mod scrub;
pub mod secrets;
mod unread;
mod values;
mod wire;

mod callgrind;
mod cprofile;
mod firefox;
mod folded;
mod jfr;
mod macos_sample;
mod otlp;
mod perf;
mod pprof;
mod speedscope;
mod stack_list;
mod trace;
mod v8;
pub mod write;

use std::io::{self, Read};

use flameline_model::{Profile, Progress, Unit, Warning};

pub use decode::decode;
use detect::Reader;
pub use error::{Error, Result};
use input::Input;
pub use perf::{PERF_ALL_FRAMES, PERF_SCRIPT_ARGUMENTS, is_perf_data};
pub use pprof::join_pprof;

/// The default of `--max-input`: 2 GiB.
pub const DEFAULT_MAX_INPUT: u64 = 2 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// What the numbers are in text that does not say, such as folded stacks.
    pub unit: Unit,
    /// The most bytes that an input may have after decompression.
    pub max_input: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { unit: Unit::Count, max_input: DEFAULT_MAX_INPUT }
    }
}

/// What one file holds.
#[derive(Clone, Debug)]
pub struct Profiles {
    pub current: Profile,
    /// Present when the file holds a difference.
    pub baseline: Option<Profile>,
    /// Present when the file does not say that it is a difference, and only has negative values. It is what to
    /// tell a user who takes the file as one profile.
    pub if_one_side: Option<Warning>,
}

impl From<Profile> for Profiles {
    fn from(current: Profile) -> Self {
        Self { current, baseline: None, if_one_side: None }
    }
}

/// Reads `source` to its end. `progress` advances by the bytes taken from it, before decompression. The
/// [`secrets`] in its URLs are masked.
pub fn read(source: impl Read + Send, options: &Options, progress: &Progress) -> Result<Profiles> {
    let mut profiles = read_unmasked(source, options, progress)?;
    secrets::Masks::of(&profiles).apply_to(&mut profiles);
    Ok(profiles)
}

fn read_unmasked(source: impl Read + Send, options: &Options, progress: &Progress) -> Result<Profiles> {
    let result = decode(source, options.max_input, progress).and_then(|decoded| {
        let mut input = Input::new(decoded);
        let mut profiles = detect::read(READERS, &mut input, options)?;
        for profile in profiles.baseline.iter_mut().chain([&mut profiles.current]) {
            dotnet::mend(profile);
            roots::drop_ids(profile);
            activity::tag(profile);
        }
        // A compressed file's checksum comes last.
        io::copy(&mut input, &mut io::sink())?;
        Ok(profiles)
    });
    if progress.is_cancelled() { Err(Error::Cancelled) } else { result }
}

/// Binary formats are tried first, then JSON, then text. Within each, the first that fits reads the file.
const READERS: &[Reader] = &[
    Reader::binary(jfr::detect, jfr::read),
    Reader::binary(cprofile::detect, cprofile::read),
    Reader::binary(unread::is_perfetto, unread::refuse_perfetto),
    Reader::binary(otlp::detect, otlp::read_protobuf),
    Reader::binary(pprof::detect, pprof::read),
    Reader::json(speedscope::KEYS, speedscope::read),
    Reader::json(v8::KEYS, v8::read),
    Reader::json(trace::KEYS, trace::read),
    Reader::json(firefox::KEYS, firefox::read),
    Reader::json(otlp::KEYS, otlp::read_json),
    Reader::text(folded::opens_plainly, folded::read),
    Reader::text(callgrind::detect, callgrind::read),
    Reader::text(macos_sample::detect, macos_sample::read),
    Reader::text(stack_list::bpftrace::detect, stack_list::bpftrace::read),
    Reader::text(stack_list::bcc::detect, stack_list::bcc::read),
    Reader::text(stack_list::dtrace::detect, stack_list::dtrace::read),
    Reader::text(perf::detect, perf::read),
    Reader::text(folded::detect, folded::read),
];
