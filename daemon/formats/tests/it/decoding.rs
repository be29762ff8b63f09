//! Compression, text encodings, the size limit and cancelling.

use std::io::{self, Read, Write};

use flameline_formats::{Error, Options, decode};
use flameline_model::Progress;
use flate2::{Compression, write::GzEncoder};

use crate::support::{assert_refused, folded, read};

const TEXT: &str = "main;größe 3\nmain 1\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{TEXT}").encode_utf16().flat_map(bytes_of).collect()
}

fn variants() -> Vec<Vec<u8>> {
    let (text, (first, second)) = (TEXT.as_bytes(), TEXT.as_bytes().split_at(9));
    let skippable_frame = b"\x50\x2a\x4d\x18\x02\0\0\0hi".to_vec();
    vec![
        format!("\u{feff}{TEXT}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip(text),
        gzip(&utf16(u16::to_le_bytes)),
        [gzip(first), gzip(second)].concat(),
        zstd(text),
        [skippable_frame, zstd(first), zstd(second)].concat(),
        zstd(&gzip(text)),
    ]
}

#[test]
fn every_way_to_save_a_text_decodes_to_the_same_bytes() {
    for variant in variants() {
        let mut decoded = String::new();
        decode(&variant[..], 1000, &Progress::default()).unwrap().read_to_string(&mut decoded).unwrap();
        assert_eq!(decoded, TEXT);
        assert_eq!(folded(&read(variant)), ["main 1", "main;größe 3"]);
    }
}

#[test]
fn a_source_may_give_one_byte_at_a_time() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }
    for variant in variants() {
        let profiles = flameline_formats::read(Trickle(&variant), &Options::default(), &Progress::default());
        assert_eq!(folded(&profiles.unwrap().current), ["main 1", "main;größe 3"]);
    }
}

#[test]
fn a_compressed_file_that_is_cut_or_altered_is_refused() {
    for (name, mut bytes) in [("gzip", gzip(TEXT.as_bytes())), ("zstd", zstd(TEXT.as_bytes()))] {
        let expected = format!("the {name} data is cut short or corrupt");
        (4..bytes.len()).for_each(|length| assert_refused(&bytes[..length], &expected));
        *bytes.last_mut().unwrap() ^= 1;
        assert_refused(bytes, &expected);
    }
}

#[test]
fn the_limit_counts_decompressed_bytes() {
    let file = gzip("a 1\n".repeat(256).as_bytes());
    let read = |max_input| {
        flameline_formats::read(&file[..], &Options { max_input, ..Options::default() }, &Progress::default())
    };
    assert_eq!(folded(&read(1024).unwrap().current), ["a 256"]);
    assert!(matches!(read(1023), Err(Error::TooLarge { limit: 1023 })));
}

#[test]
fn an_endless_input_is_refused_as_soon_as_it_passes_the_limit() {
    let (options, progress) = (Options { max_input: 1 << 20, ..Options::default() }, Progress::default());
    let error = flameline_formats::read(io::repeat(b'a'), &options, &progress).unwrap_err();
    assert_eq!(error.to_string(), "the input is larger than the limit of 1 MiB; raise it with --max-input");
    assert!(progress.bytes_done() <= 2 << 20);
}

#[test]
fn a_load_stops_when_it_is_cancelled() {
    struct Cancelling<'a>(&'a Progress);
    impl Read for Cancelling<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.0.bytes_done() > 600_000 {
                self.0.cancel();
            }
            io::repeat(b'a').read(buffer)
        }
    }
    let progress = Progress::default();
    let result = flameline_formats::read(Cancelling(&progress), &Options::default(), &progress);
    assert!(matches!(result, Err(Error::Cancelled)));
    assert!(progress.bytes_done() < 4 << 20);
}

#[test]
fn the_sources_own_error_is_not_blamed_on_the_data() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::TimedOut.into())
        }
    }
    let file = gzip(TEXT.as_bytes());
    let result =
        flameline_formats::read(file[..12].chain(Failing), &Options::default(), &Progress::default());
    assert!(matches!(result, Err(Error::Io(error)) if error.kind() == io::ErrorKind::TimedOut));
}
