//! Files that Flameline knows but does not read, and how to make one that it does.

use crate::{Error, Input, Options, Profiles, Result, wire};

const HEAP_SNAPSHOT: &str = "this is a V8 heap snapshot, which holds objects and no call stacks; record \
                             allocations with `node --heap-prof SCRIPT`";
const SVG: &str = "this is an SVG picture; open the profile that it was drawn from, or record one as data, as \
                   with `py-spy record --format speedscope` or `perf script > profile.txt`";
const HTML: &str = "this is an HTML page; save the profile as data, as with `pyinstrument -r speedscope` or \
                    `asprof -o collapsed`, or give a URL that answers with a profile";
const PERF_DATA: &str = "this is perf's binary recording, which is read only from a plain file; convert it with `perf script -i FILE > profile.txt`";
const PROGRAM: &str =
    "this is a program, not its profile; record one with `flameline record -o DIR -- COMMAND`";
const UTF16: &str = "this looks like UTF-16 text with no byte order mark; save it as UTF-8, as with \
                     `iconv -f UTF-16LE -t UTF-8 FILE` (or UTF-16BE)";

/// What is drawn from profiles, and so often lies beside them.
pub(crate) const PICTURES: [&str; 2] = [SVG, HTML];

const TAR: &str = "this is a tar archive; unpack it with `tar -xf FILE` and open the profile inside";
const TAR_MAGIC_AT: usize = 257;

/// By how the file starts.
const MAGIC: &[(&[u8], &str)] = &[
    (
        b"SIMPLEPERF",
        "this is a simpleperf report; convert the recording with `pprof_proto_generator.py -i perf.data`",
    ),
    (b"Nettrace", "this is a .NET trace; convert it with `dotnet-trace convert --format Speedscope FILE`"),
    (
        b"JAVA PROFILE 1.0",
        "this is a Java heap dump; record with `java -XX:StartFlightRecording=settings=profile,filename=out.jfr`",
    ),
    (
        b"go 1.2",
        "this is a Go execution trace; extract a profile with `go tool trace -pprof=sched FILE > sched.pb.gz`",
    ),
    (b"heap profile: ", LEGACY_PPROF),
    (b"heap_v2/", "this is a jemalloc heap profile; convert it with `jeprof --collapsed PROGRAM FILE`"),
    (b"goroutine profile: total", LEGACY_PPROF),
    (b"--- contention:", LEGACY_PPROF),
    (b"--- mutex:", LEGACY_PPROF),
    (b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0", LEGACY_PPROF),
    (b"v8-version,", "this is V8's tick log; record with `node --cpu-prof SCRIPT` instead of `--prof`"),
    (b"MOJ\x01", MOJO),
    (b"MOJ\x02", MOJO),
    (b"MOJ\x03", MOJO),
    (b"MOJ\x04", MOJO),
    (
        b"\xdc\xdfJSLB",
        "this is the Firefox Profiler's binary JSLB container; save the profile as JSON, as with `samply record -o \
         profile.json.gz`",
    ),
    (b"gmon\x01\0\0\0", "this is gprof's data, which holds no stacks; record with `perf record -g COMMAND`"),
    (b"\x7fELF", PROGRAM),
    (b"\xcf\xfa\xed\xfe", PROGRAM),
    (b"MZ\x90\0", PROGRAM),
    (b"PK\x03\x04", "this is a zip archive; unpack it with `unzip FILE` and open the profile inside"),
    (b"\xfd7zXZ\0", "this is compressed with xz; unpack it with `xz -dk FILE`"),
    (b"BZh91AY&SY", "this is compressed with bzip2; unpack it with `bzip2 -dk FILE`"),
    (b"\x04\x22\x4d\x18", "this is compressed with LZ4; unpack it with `lz4 -d FILE`"),
    (b"version https://git-lfs", "this is a Git LFS pointer; fetch the file itself with `git lfs pull`"),
];

const MOJO: &str = "this is Austin's binary MOJO format; convert it with `mojo2austin FILE profile.txt`";

const GHC: &str =
    "this is a GHC profiling report; convert it with `inferno-collapse-ghcprof FILE > profile.folded`";

/// Text that is no folded stacks, by a phrase that it holds.
const REPORTS: &[(&str, &str)] = &[
    ("Time and Allocation Profiling Report", GHC),
    (
        "Full thread dump ",
        "this is a Java thread dump; fold several with `stackcollapse-jstack.pl FILE`, or record with `java \
         -XX:StartFlightRecording=settings=profile,filename=out.jfr`",
    ),
    ("Flat profile:", "this is gprof's report, which holds no stacks; record with `perf record -g COMMAND`"),
    (
        "PROGRAM TOTALS",
        "this is the report of `callgrind_annotate` or `cg_annotate`; open the file that it was made from",
    ),
    ("\ntime_unit: ", "this is Massif's output, which is a series of heaps; read it with `ms_print FILE`"),
    (
        "Statistical profiling result from",
        "this is the output of `node --prof-process`; record with `node --cpu-prof SCRIPT`",
    ),
    (
        "--- Execution profile ---",
        "this is async-profiler's text report; record with `asprof -o jfr` or `-o collapsed`",
    ),
    ("Timer unit: ", "this is line_profiler's report; record with `py-spy record --format speedscope`"),
    (
        "Measure Mode: ",
        "this is ruby-prof's report; print it with `ruby-prof -p call_tree`, which is the Callgrind format",
    ),
    ("\nHeaviest stack for", SPINDUMP),
    ("\nData Source:      Stackshots", SPINDUMP),
    ("PeriodType: ", "this is the output of `pprof -raw`; open the profile that it was made from"),
    ("\n-----------+------", "this is the output of `pprof -traces`; open the profile that it was made from"),
    (
        "<trace-query-result>",
        "this is an export of Instruments; convert it with `inferno-collapse-xctrace FILE`",
    ),
    (
        "Level,Function Name,",
        "this is Visual Studio's call tree; convert it with `inferno-collapse-vsprof FILE`",
    ),
    ("Function Stack,CPU Time", "this is VTune's report; convert it with `inferno-collapse-vtune FILE`"),
    (
        "stacks with outstanding allocations",
        "this is the output of bcc's `memleak`, which lists only the top stacks; record with `stackcount`",
    ),
];

const SPINDUMP: &str = "this is a spindump report; record with `sample PID -f profile.txt`";

const GOROUTINES: &str =
    "this is a goroutine dump, which has no weights; fetch `/debug/pprof/goroutine` without `?debug=2`";

const LEGACY_PPROF: &str = "this is one of pprof's legacy formats; convert it with `go tool pprof -proto [PROGRAM] FILE > profile.pb.gz`";

/// By a key path in their JSON.
const JSON: &[(&str, &str)] = &[
    ("snapshot.meta", HEAP_SNAPSHOT),
    ("recording.events", "this is the output of `jfr print`; open the .jfr file itself"),
    ("linux-perf-json-version", "this is the output of `perf data convert`; use `perf script > profile.txt`"),
    (
        "cost_centres",
        "this is GHC's JSON profile; write the report with `+RTS -p`, and convert that with `inferno-collapse-ghcprof FILE`",
    ),
    (
        "data[].known_addresses",
        "this is samply's symbol file; open the profile beside it, which is read with it",
    ),
    ("root_frame", "this is pyinstrument's own JSON; write it with `pyinstrument -r speedscope`"),
    (
        "frame_records",
        "this is a pyinstrument session; convert it with `pyinstrument --load FILE -r speedscope`",
    ),
    (
        "raw_timestamp_deltas",
        "this is stackprof's JSON; convert the dump with `stackprof --stackcollapse FILE`",
    ),
];

/// What to tell the user about a file that starts with `head`.
pub(crate) fn advice(head: &[u8]) -> Option<&'static str> {
    let by_magic = MAGIC.iter().find(|(magic, _)| head.starts_with(magic)).map(|&(_, advice)| advice);
    by_magic
        .or_else(|| crate::is_perf_data(head).then_some(PERF_DATA))
        .or_else(|| {
            head.get(TAR_MAGIC_AT..)?.starts_with(b"ustar").then_some(TAR).filter(|_| head.contains(&0))
        })
        .or_else(|| markup(head))
        .or_else(|| report(head))
        .or_else(|| is_bare_utf16(head).then_some(UTF16))
}

/// Perfetto's protobuf would pass for a broken pprof file. It is a list of packets, each with a sequence id.
pub(crate) fn is_perfetto(head: &[u8]) -> bool {
    const SEQUENCE_ID: (u32, Option<&[u8]>) = (10, None);
    let packets = wire::fields(head).map_while(|(tag, body)| body.filter(|_| tag == 1));
    let is_binary = |packet: &&[u8]| packet.iter().any(|&byte| byte <= 0x08);
    packets.take_while(is_binary).take(8).any(|packet| wire::fields(packet).any(|field| field == SEQUENCE_ID))
}

pub(crate) fn refuse_perfetto(_: &mut Input, _: &Options) -> Result<Profiles> {
    Err(Error::invalid(
        "this is a Perfetto trace; convert it with `traceconv json FILE trace.json`, or start Chromium with \
         `--trace-startup-format=json`",
    ))
}

pub(crate) fn json_keys() -> impl Iterator<Item = &'static str> {
    JSON.iter().map(|&(key, _)| key)
}

pub(crate) fn json_advice(found: &[&str]) -> Option<&'static str> {
    JSON.iter().find(|(key, _)| found.contains(key)).map(|&(_, advice)| advice)
}

/// What to tell the user about text that has no stacks, if it is a well-known report.
pub(crate) fn report_advice(head: &[u8]) -> Option<&'static str> {
    let is_goroutine = |line: &str| line.starts_with("goroutine ") && line.ends_with("]:");
    let by_phrase =
        REPORTS.iter().find(|(phrase, _)| memchr::memmem::find(head, phrase.as_bytes()).is_some());
    crate::lines::of_head(head)
        .any(is_goroutine)
        .then_some(GOROUTINES)
        .or(by_phrase.map(|&(_, advice)| advice))
}

fn markup(head: &[u8]) -> Option<&'static str> {
    let head = head.trim_ascii_start();
    // A function may be named `<svg>`.
    if !head.starts_with(b"<") || crate::folded::starts_with_sample(head) {
        return None;
    }
    let opening = String::from_utf8_lossy(&head[..head.len().min(2048)]).to_lowercase();
    let kinds = [("<!doctype html", HTML), ("<html", HTML), ("<svg", SVG)];
    kinds.into_iter().find(|(tag, _)| opening.contains(tag)).map(|(_, advice)| advice)
}

/// Text whose lines end in numbers, and so would pass for folded stacks.
fn report(head: &[u8]) -> Option<&'static str> {
    let kinds: [(&[u8], _); 4] = [
        (b"\n# Overhead ", "this is the output of `perf report`; use `perf script > profile.txt`"),
        (b"\n# Children ", "this is the output of `perf report`; use `perf script > profile.txt`"),
        (b"flat%   sum%", "this is the output of `pprof -top`; open the profile that it was made from"),
        (
            b"ncalls  tottime",
            "this is cProfile's report; save its data with `python -m cProfile -o FILE SCRIPT`",
        ),
    ];
    let opening = &head[..head.len().min(2048)];
    kinds
        .into_iter()
        .find(|(sign, _)| memchr::memmem::find(opening, sign).is_some())
        .map(|(_, advice)| advice)
}

fn is_bare_utf16(head: &[u8]) -> bool {
    let Some(opening) = head.get(..8) else { return false };
    let is_ascii = |high: u8, low: u8| high == 0 && (b'\t'..=b'~').contains(&low);
    opening.chunks(2).all(|pair| is_ascii(pair[0], pair[1]))
        || opening.chunks(2).all(|pair| is_ascii(pair[1], pair[0]))
}
