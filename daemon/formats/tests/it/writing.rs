//! The writers behind `convert` and `filter`.

use flameline_formats::write::{self, Samples};
use flameline_model::{Counts, Profile, Unit};
use serde_json::{Value, json};

use crate::support::{folded, folded_column, identities, path, read};

/// Two threads, in seconds and in milliseconds.
fn two_threads() -> Profile {
    let profile = |name, unit, samples: Value, weights: Value| json!({"type": "sampled", "name": name, "unit": unit, "startValue": 0, "endValue": 1, "samples": samples, "weights": weights});
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": "main", "file": "a.py", "line": 3}, {"name": "x;\"y\"\n"}]},
        "profiles": [
            profile("one", "seconds", json!([[0, 1], [], [0, 1]]), json!([0.01, 0.01, 0.01])),
            profile("two", "milliseconds", json!([[0], [0, 1], [1]]), json!([0.5, 2, 0])),
        ],
    });
    read(file.to_string())
}

fn as_folded(profile: &Profile, threads: &[usize], wanted: &str) -> (String, Unit) {
    let (samples, mut out) = (Samples { profile, threads, value_type: profile.value_types()[0] }, Vec::new());
    let unit = write::folded(&samples, |stack| path(profile, stack).contains(wanted), &mut out).unwrap();
    (String::from_utf8(out).unwrap(), unit)
}

#[test]
fn folded_input_keeps_its_names_and_weights() {
    let profile = read("f - a.rb:3;read_[k] 1.5\ng 2\nf - a.rb:3;read 4\nf - a.rb:3;read_[k] 1\n");
    assert_eq!(as_folded(&profile, &[0], "read").0, "f - a.rb:3;read_[k] 2.5\nf - a.rb:3;read 4\n");
}

#[test]
fn folded_time_is_written_in_a_unit_that_makes_it_whole() {
    let profile = two_threads();
    let first = "main (a.py:3);x:\"y\"  20\n 10\n";
    assert_eq!(as_folded(&profile, &[0], ""), (first.into(), Unit::Milliseconds));
    let both = "main (a.py:3);x:\"y\"  22000\n 10000\nmain (a.py:3) 500\n";
    assert_eq!(as_folded(&profile, &[0, 1], ""), (both.into(), Unit::Microseconds));
    assert_eq!(identities(&read(both))[0], identities(&profile)[0]);
}

#[test]
fn speedscope_has_a_profile_for_each_thread() {
    let (profile, mut out) = (two_threads(), Vec::new());
    write::speedscope(&Samples { profile: &profile, threads: &[1], value_type: "time" }, &mut out).unwrap();
    let written: Value = serde_json::from_slice(&out).unwrap();
    assert_eq!(
        written["shared"]["frames"],
        json!([{"name": "main", "file": "a.py", "line": 3}, {"name": "x;\"y\"\n"}])
    );
    let expected = json!([{"type": "sampled", "name": "two", "unit": "milliseconds", "startValue": 0, "endValue": 2.5, "samples": [[0], [0, 1]], "weights": [0.5, 2]}]);
    assert_eq!(written["profiles"], expected);
    assert_eq!(read(out).threads[0].warnings, []);
}

fn through_pprof(profile: &Profile, threads: &[usize]) -> Profile {
    let mut out = Vec::new();
    write::pprof(&Samples { profile, threads, value_type: profile.value_types()[0] }, &mut out).unwrap();
    read(out)
}

#[test]
fn pprof_keeps_threads_identities_and_sample_counts() {
    let profile = two_threads();
    let both = through_pprof(&profile, &[0, 1]);
    assert_eq!(identities(&both), identities(&profile));
    let second = &both.threads[1];
    assert_eq!(second.name, "two");
    assert_eq!(folded_column(&both, second, &second.columns[0]), ["main 500000", "main;x;\"y\"\n 2000000"]);
    let first = through_pprof(&profile, &[0]);
    assert_eq!(first.threads[0].column("time").unwrap().counts, Counts::Given(vec![2.0, 1.0]));
}

#[test]
fn pprof_carries_fractions_over_so_that_the_total_is_kept() {
    assert_eq!(folded(&through_pprof(&read("a 0.25\nb 0.25\nc 0.25\nd 1.25"), &[0])), ["b 1", "d 1"]);
}

#[test]
fn pprof_says_when_it_rounds() {
    let rounds = |profile: &Profile| {
        write::pprof_rounds(&Samples { profile, threads: &[0], value_type: profile.value_types()[0] })
    };
    assert_eq!(
        [read("a 0.25"), read("a 2"), two_threads()].map(|profile| rounds(&profile)),
        [true, false, false]
    );
}

#[test]
fn pprof_names_a_function_that_has_no_name_or_file() {
    assert_eq!(folded(&through_pprof(&read("a;;b 2"), &[0])), ["a;(anonymous);b 2"]);
}

#[test]
fn speedscope_leaves_out_threads_with_no_weight_but_keeps_one() {
    let written_threads = |profile: &Profile| {
        let (threads, mut out) = (Vec::from_iter(0..profile.threads.len()), Vec::new());
        write::speedscope(
            &Samples { profile, threads: &threads, value_type: profile.value_types()[0] },
            &mut out,
        )
        .unwrap();
        Vec::from_iter(read(out).threads.into_iter().map(|thread| thread.name))
    };
    assert_eq!(
        written_threads(&read("idle 1 1.0: 0 cycles: \n\nbusy 2 2.0: 5 cycles: \n\t1 f (m)\n")),
        ["busy"]
    );
    assert_eq!(written_threads(&read("a 0")), ["main"]);
}
