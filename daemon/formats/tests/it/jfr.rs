//! The expected values are those of `jfr print --json`.

use flameline_model::{Identity, Timing, Unit};

use crate::support::*;

const MAIN: &str = "Work.main([Ljava/lang/String;)V";

#[test]
fn overloads_differ_by_descriptor_and_lines_go_on_the_frame() {
    let profile = read(fixture("jfr/work.jfr"));
    let expected = [format!("{MAIN};Work.spin(I)J 21"), format!("{MAIN};Work.spin(J)J 9")];
    assert_eq!(folded_thread(&profile, "main", "samples"), expected);
    assert!(identities(&profile).iter().all(|identity| *identity == Identity::named(identity.name)));
    let main = profile.threads.iter().find(|thread| thread.name == "main").unwrap();
    assert_eq!(frames(&profile, main.stacks[0]), [&format!("{MAIN} :23"), "Work.spin(I)J :6"]);
    assert!(matches!(&main.timing, Timing::At(times) if times.len() == 30));
}

#[test]
fn counts_become_time_at_the_recorded_period() {
    let profile = read(fixture("jfr/work.jfr"));
    assert_eq!(profile.value_types(), ["cpu", "samples", "alloc_space"]);
    assert_eq!(profile.threads[0].columns[0].unit, Unit::Nanoseconds);
    assert_eq!(folded_thread(&profile, "main", "cpu")[1], format!("{MAIN};Work.spin(J)J {}", 9 * 20_000_000));
}

#[test]
fn a_cpu_time_sample_weighs_its_own_period() {
    let profile = read(fixture("jfr/cpu-time.jfr.gz"));
    let expected = [format!("{MAIN};Work.spin(I)J 180000000"), format!("{MAIN};Work.spin(J)J 100000000")];
    assert_eq!(folded_thread(&profile, "main", "cpu"), expected);
}

#[test]
fn with_no_period_samples_stay_counts() {
    assert_eq!(read(fixture("../recorded/java/profiles/after.jfr")).value_types(), ["samples"]);
}

#[test]
fn allocations_weigh_bytes() {
    let profile = read(fixture("jfr/work.jfr"));
    let lambda = "Work$$Lambda$87+0x00007f82bc007a08/330084561.run()V";
    let expected = format!("java.lang.Thread.run()V;{lambda};Work.allocate()V 385461664");
    assert_eq!(folded_thread(&profile, "allocator", "alloc_space"), [expected]);
    assert_eq!(profile.module(function(&profile, "java.lang.Thread.run()V")), Some("java.lang"));
}

#[test]
fn chunks_add_up() {
    let profile = read(fixture("jfr/work.jfr").repeat(2));
    assert_eq!(folded_thread(&profile, "main", "samples")[0], format!("{MAIN};Work.spin(I)J 42"));
}

#[test]
fn a_broken_chunk_is_named() {
    let whole = fixture("jfr/work.jfr");
    let with = |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
    assert_refused([&whole[..], &whole[..1000]].concat(), "chunk 1: it ends after 1000 of 119056 bytes");
    assert_refused(with(8, &[0x7f; 8]), "the file is cut short");
    assert_refused(with(4, &[0, 0, 0, 9]), "version 0.9");
    assert_refused(with(24, &[0; 8]), "JFR.dump");
    assert_refused(with(68, &[0]), "chunk 0, byte 69: an event has the impossible size 0");
}
