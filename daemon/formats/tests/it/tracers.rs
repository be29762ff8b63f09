//! bcc, bpftrace, DTrace and macOS's `sample`.

use flameline_model::{Counts, Unit};

use crate::support::*;

#[test]
fn bcc_frames_lose_their_addresses_offsets_and_modules() {
    let profile = read(fixture("bcc/profile.txt"));
    let expected =
        [" 10", "main;[libm.so.6];Vec::push(int) [clone .cold] 20", "main;read;copy_user_generic_string 30"];
    assert_eq!(folded_thread(&profile, "my app", "cpu"), expected);
    assert_eq!(folded_thread(&profile, "swapper/0", "samples"), ["do_idle 4"]);
    assert_eq!(profile.threads[0].columns[0].counts, Counts::Given(vec![3.0, 2.0, 1.0]));
    assert_eq!(profile.module(function(&profile, "read")), Some("libc.so.6"));
    assert_eq!(profile.kind(function(&profile, "copy_user_generic_string")), Some("kernel"));
    assert_eq!(
        profile.warnings[0].message,
        "skipped 1 line that is no part of a stack; the first is line 23"
    );
}

#[test]
fn bcc_counts_events_unless_its_header_gives_a_time() {
    let stack = "\n    f\n    main\n    -                app (1)\n        7\n";
    for header in ["", "Sampling at every 1000 events of all threads by user stack for 1 secs."] {
        assert_eq!(read(format!("{header}{stack}")).value_types(), ["samples"]);
    }
    let waits = read(format!("Tracing off-CPU time (us) of all threads by user stack for 1 secs.{stack}"));
    assert_eq!(
        (folded(&waits), waits.threads[0].columns[0].unit),
        (vec!["main;f 7".into()], Unit::Microseconds)
    );
    let counted = read(
        "Tracing 1 functions for \"f\"... Hit Ctrl-C to end.\n  f\n  main\n    app [1]\n    7\n\nDetaching...\n",
    );
    assert_eq!(
        (folded_thread(&counted, "app", "samples"), counted.warnings),
        (vec!["main;f 7".into()], vec![])
    );
    assert_refused(format!("    waker:           irq\n{stack}"), "print it folded, with `-f`");
}

#[test]
fn dtrace_joins_kernel_and_user_stacks_and_other_keys_name_threads() {
    let profile = read(fixture("dtrace/both-stacks.txt"));
    assert_eq!(
        folded_thread(&profile, "shop", "samples"),
        ["[unknown];operator+(A, A);__read;[unix];read 5"]
    );
    assert_eq!(folded_thread(&profile, "worker", "samples"), ["main 2"]);
    assert_eq!((folded_thread(&profile, "main", "samples"), profile.warnings), (vec![" 4".into()], vec![]));
    assert_eq!(
        folded(&read("\n              a`f+0x1\n              0x10\n                3\n")),
        ["[unknown];f 3"]
    );
}

#[test]
fn dtrace_output_that_is_no_count_of_stacks_is_refused() {
    let header = "CPU     ID                    FUNCTION:NAME\n";
    assert_refused(format!("{header}  bash       12\n  sshd     3\n"), "rows that are no stacks");
    let histogram = "           value  ------------- Distribution ------------- count";
    assert_refused(format!("{header}              a`f\n{histogram}\n"), "line 3: this is a DTrace histogram");
}

#[test]
fn each_bpftrace_map_is_a_value_type() {
    let profile = read(fixture("bpftrace/two-maps.txt"));
    assert_eq!(profile.value_types(), ["cpu", "bytes"]);
    assert_eq!(folded_thread(&profile, "shop", "cpu"), ["main;[unknown] 2", "main;read;vfs_read 3"]);
    assert_eq!(folded_thread(&profile, "idle", "cpu"), [" 4"]);
    assert_eq!(folded_thread(&profile, "main", "bytes"), ["main;malloc 4096"]);
    assert_eq!(
        profile.warnings[0].message,
        "skipped 1 line that is no part of a stack; the first is line 20"
    );
    assert_refused("@[\n    f+1\n]:\n[1]    3 |@@@|\n", "line 3: the value is a histogram");
    assert_eq!(codes(&read("@[\n    f+1\n]: -3\n").warnings), ["negative-weights"]);
}

#[test]
fn a_tracer_that_outlived_its_program_is_told_why_names_are_missing() {
    let profile = read("Attaching 1 probe...\n\n@[\n    0x4011a5\n    0x401221\n]: 130\n");
    assert_eq!(codes(&profile.warnings), ["unsymbolicated"]);
    assert_eq!(read("@[\n    heavy+9\n    main+9\n    0x7f7ac72ea24a\n]: 130\n").warnings, []);
}

#[test]
fn macos_sample_gives_each_row_what_its_calls_leave() {
    let profile = read(fixture("macos-sample/two-threads.txt"));
    let expected = [
        "main 10",
        "main;-[Cart total:] 20",
        "main;-[Cart total:];[libz.dylib] 30",
        "main;-[Cart total:];[libz.dylib];[unknown] 10",
        "main;parse 30",
    ];
    assert_eq!(folded_thread(&profile, "com.apple.main-thread", "time"), expected);
    assert_eq!(folded_thread(&profile, "worker", "samples"), [" 1", "poll 9"]);
    assert_eq!(profile.module(function(&profile, "-[Cart total:]")), Some("Shop (Debug)"));
    assert_eq!(frames(&profile, profile.threads[0].stacks[0])[0], "main main.c:9");
    let excess = fixture_text("macos-sample/two-threads.txt").replace("3 parse", "5 parse");
    assert_refused(excess, "line 12: the calls count for more than their caller does");
}

#[test]
fn a_stack_with_no_count_is_a_cut_file() {
    for (name, end) in [
        ("bcc/profile.txt", "        4"),
        ("dtrace/both-stacks.txt", "  worker"),
        ("bpftrace/two-maps.txt", "]: 2"),
        ("macos-sample/two-threads.txt", "Total"),
    ] {
        let text = fixture_text(name);
        assert_refused(&text[..text.find(end).unwrap()], "the file is cut short");
    }
}
