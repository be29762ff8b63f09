//! Damaged files of every format are refused or read whole, with no panic. A hang would stall these tests.

use std::io::Write;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::invariants;
use crate::support::*;

/// How many bytes of each fixture's variants a test reads, so that large ones do not make it slow.
const BUDGET: usize = 1_000_000;

/// Numbers and punctuation that sit at the edge of some rule.
const EDGES: &[&[u8]] = &[
    b"0",
    b"-1",
    b"1e999",
    b"1e308",
    b"0.5",
    b"4294967296",
    b"18446744073709551615",
    b"null",
    b"[]",
    b"{}",
    b"\"\"",
    b"\n",
    b"\t",
    "é".as_bytes(),
    b"\0",
    b"\xff\xff\xff\x7f",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
];

#[derive(Clone, Debug)]
enum Edit {
    Set(u8),
    Overwrite(&'static [u8]),
    Delete(usize),
    Repeat(usize),
    /// Keeps text well-formed, so that the damage reaches past its syntax.
    ReplaceNextNumber(&'static [u8]),
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn there_is_a_fixture_of_every_format() {
    let mut formats: Vec<_> =
        seeds().iter().filter_map(|(_, bytes)| Some(try_read(bytes).ok()?.current.format)).collect();
    formats.sort_unstable();
    formats.dedup();
    assert_eq!(formats.len(), 17, "{formats:?}");
}

#[test]
fn a_cut_file_never_panics_and_only_open_ended_formats_accept_it() {
    for (path, bytes) in seeds() {
        let whole = try_read(&bytes).map(|profiles| profiles.current.format);
        let step = bytes.len().div_ceil(cases(&bytes));
        for length in (0..bytes.trim_ascii_end().len()).step_by(step) {
            let Ok(profiles) = try_read(&bytes[..length]) else { continue };
            invariants::check(&profiles);
            // Text may end after any sample, and protobuf after any field.
            let is_open_ended = ["folded", "perf script", "pprof", "Callgrind", "bcc", "bpftrace", "DTrace"]
                .iter()
                .any(|format| whole.as_ref().is_ok_and(|whole| whole == format));
            // Tables follow the call graph of macOS's report, and `Sampling process 12` alone is a folded line.
            let is_whole_report = whole.as_ref().is_ok_and(|whole| *whole == "macOS sample")
                && (length > bytes.len() - 50 || !bytes[..length].contains(&b'\n'));
            assert!(
                is_open_ended || is_whole_report,
                "{} reads as {} when cut at {length}",
                path.display(),
                profiles.current.format
            );
        }
    }
}

#[test]
fn a_mutated_file_never_panics() {
    for (path, bytes) in seeds() {
        let result = TestRunner::new(seeded(cases(&bytes) as u32)).run(
            &prop::collection::vec((any::<Index>(), edit()), 1..4),
            |edits| {
                let mut bytes = bytes.clone();
                edits.iter().for_each(|(at, edit)| edit.apply(&mut bytes, at));
                try_read(&bytes).iter().for_each(invariants::check);
                Ok(())
            },
        );
        assert!(result.is_ok(), "{}: {result:?}", path.display());
    }
}

fn cases(fixture: &[u8]) -> usize {
    (BUDGET / fixture.len()).clamp(30, 250)
}

/// Each profile among the fixtures, and one of them compressed.
fn seeds() -> Vec<(PathBuf, Vec<u8>)> {
    let is_profile = |path: &PathBuf| {
        !["md", "py", "c", "java", "jfc"].iter().any(|other| path.extension().unwrap() == *other)
    };
    let paths = files_under(&fixtures()).into_iter().filter(is_profile);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&fixture("v8/small.cpuprofile")).unwrap();
    paths
        .map(|path| (path.clone(), std::fs::read(path).unwrap()))
        .chain([("gzip".into(), gzip.finish().unwrap())])
        .collect()
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        2 => any::<u8>().prop_map(Edit::Set),
        1 => select(EDGES).prop_map(Edit::Overwrite),
        1 => (1..40_usize).prop_map(Edit::Delete),
        1 => (1..40_usize).prop_map(Edit::Repeat),
        4 => select(EDGES).prop_map(Edit::ReplaceNextNumber),
    ]
}

impl Edit {
    fn apply(&self, bytes: &mut Vec<u8>, at: &Index) {
        let at = at.index(bytes.len() + 1);
        let up_to = |count: usize| at..bytes.len().min(at + count);
        let (range, replacement) = match *self {
            Self::Set(byte) => (up_to(1), vec![byte]),
            Self::Overwrite(edge) => (up_to(edge.len()), edge.to_vec()),
            Self::Delete(count) => (up_to(count), Vec::new()),
            Self::Repeat(count) => (at..at, bytes[up_to(count)].to_vec()),
            Self::ReplaceNextNumber(edge) => {
                let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                (
                    start..start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count(),
                    edge.to_vec(),
                )
            }
        };
        bytes.splice(range, replacement);
    }
}
