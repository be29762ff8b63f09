//! Any bytes are refused, or give a sound profile. Formats are told apart by content, so the seeds choose
//! the reader.

#![no_main]

#[path = "../../daemon/formats/tests/it/invariants.rs"]
mod invariants;

use flameline_formats::{Options, read};
use flameline_model::Progress;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A few compressed bytes can stand for gigabytes.
    let options = Options { max_input: 1 << 20, ..Options::default() };
    if let Ok(profiles) = read(bytes, &options, &Progress::default()) {
        invariants::check(&profiles);
    }
});
