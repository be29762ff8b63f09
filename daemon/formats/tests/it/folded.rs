//! Folded stacks, as the real tools write them.

use std::fmt::Write;

use flameline_formats::Options;
use flameline_model::{Counts, FunctionId, Identity, LineMeaning, Progress, Unit};

use crate::support::{assert_refused, codes, folded, identities, read, try_read};

#[test]
fn the_weight_follows_the_last_space_or_tab() {
    let profile = read("a b;c d 3\na b\t4\r\n  a b;c d   1.5  \nx 1e2\nx .25");
    assert_eq!(folded(&profile), ["a b 4", "a b;c d 4.5", "x 100.25"]);
    assert_eq!((profile.line_meaning, &profile.warnings[..]), (LineMeaning::AsWritten, &[][..]));
    assert_eq!(folded(&read("a 1\rb 2\r")), ["a 1", "b 2"]);
}

#[test]
fn a_line_shares_only_whole_frames_with_the_one_before() {
    let profile = read("a;b;c 1\na;b;cd 2\na;b 4\na;bc 8\na;b;c;d 16\nab 32\n 64\na;b 128");
    assert_eq!(folded(&profile), [" 64", "a;b 132", "a;b;c 1", "a;b;c;d 16", "a;b;cd 2", "a;bc 8", "ab 32"]);
}

#[test]
fn long_lines_that_start_alike_keep_their_own_frames() {
    // Names of every length put a separator on each side of each boundary between blocks.
    let lines = |length| {
        let name = "n".repeat(length);
        [
            format!("{name} 1"),
            format!("{name};a;{name} 2"),
            format!("{name};a;{name};b 3"),
            format!("{name};ab;{name} 4"),
        ]
    };
    let mut expected: Vec<String> = (1..300).flat_map(lines).collect();
    let mut read = folded(&read(expected.join("\n")));
    expected.sort();
    read.sort();
    assert_eq!(read, expected);
}

#[test]
fn a_frame_may_have_no_name() {
    assert_eq!(folded(&read("a;;b 1\n;a 2\na; 4")), [";a 2", "a; 4", "a;;b 1"]);
}

#[test]
fn numbers_are_counts_unless_a_unit_is_given() {
    let counted = &read("a 2").threads[0].columns[0];
    assert_eq!((counted.unit, &counted.counts), (Unit::Count, &Counts::Weights));
    let options = Options { unit: Unit::Microseconds, ..Options::default() };
    let profile = flameline_formats::read(&b"a 2"[..], &options, &Progress::default()).unwrap().current;
    let timed = &profile.threads[0].columns[0];
    assert_eq!((timed.unit, &timed.counts), (Unit::Microseconds, &Counts::Unknown));
}

#[test]
fn locations_ride_in_names() {
    let at = |name, file, line, col| Identity { name, file: Some(file), line, col };
    let cases = [
        ("f (a.py:12)", at("f", "a.py", Some(12), None)),
        ("f (a.py)", at("f", "a.py", None, None)),
        (
            "_find (<frozen importlib._bootstrap>:241)",
            at("_find", "<frozen importlib._bootstrap>", Some(241), None),
        ),
        ("f(int) (C:\\Apps (x86)\\a.cpp:7)", at("f(int)", "C:\\Apps (x86)\\a.cpp", Some(7), None)),
        ("block in f - lib/a.rb:12", at("block in f", "lib/a.rb", Some(12), None)),
        ("JS:*f /a.js:12:3", at("JS:*f", "/a.js", Some(12), Some(3))),
        ("JS:~get size /my app/a.js:1:2", at("JS:~get size", "/my app/a.js", Some(1), Some(2))),
        ("JS:^ node:fs:5:6", at("JS:^", "node:fs", Some(5), Some(6))),
        ("/app/a.py:Cart.add:9", at("Cart.add", "/app/a.py", Some(9), None)),
    ];
    for (spelling, expected) in cases {
        assert_eq!(identities(&read(format!("{spelling} 1"))), [expected]);
    }
    for plain in [
        "f (inlined)",
        "f(java.lang.String)",
        "Thread (tid:12)",
        "a - b",
        "serve (127.0.0.1:80)",
        "at 12:30:45",
    ] {
        assert_eq!(identities(&read(format!("{plain} 1"))), [Identity::named(plain)]);
    }
}

#[test]
fn a_suffix_is_a_kind_and_no_part_of_the_name() {
    let profile = read("run_[j];read_[k] 1\nrun_[j] 2\nmain;run_[j] 4");
    assert_eq!(folded(&profile), ["main;run 4", "run 2", "run;read 1"]);
    assert_eq!([0, 1, 2].map(|id| profile.kind(FunctionId(id))), [Some("jit"), Some("kernel"), None]);
}

#[test]
fn lines_that_are_no_samples_are_counted_from_the_first() {
    let profile = read("\n# run 2\nSamples: 12\na 1\n#private;b 2\na -3\na NaN\n7\nx;-[A set:] 4\n");
    assert_eq!(folded(&profile), ["#private;b 2", "a 1", "x;-[A set:] 4"]);
    assert_eq!(codes(&profile.warnings), ["skipped-lines", "negative-weights"]);
    assert_eq!(profile.warnings[1].message, "left out 1 stack whose weight is negative: line 6");
    assert_eq!(profile.warnings[0].message, "skipped 4 lines that are not samples; the first is line 2");
}

#[test]
fn weights_stay_within_the_exact_range() {
    assert_refused("a 1\nb 9007199254740992", "line 2: the weight is more than 2^53 − 1");
    assert_refused("a 1e999", "line 1: the weight is more than");
    assert_refused("a 9007199254740991\nb 1", "add up to more than 2^53 − 1");
}

#[test]
fn two_counts_are_a_baseline_and_a_current() {
    let profiles =
        try_read("a;f (a.py:3) 3 5\na 0 2\na;worker 7 4 0\n 1 8\n# note\na;read_[k]\t1\t1").unwrap();
    assert_eq!(folded(&profiles.baseline.unwrap()), [" 1", "a;f 3", "a;read 1", "a;worker 7 4"]);
    assert_eq!(folded(&profiles.current), [" 8", "a 2", "a;f 5", "a;read 1"]);
    assert_eq!(identities(&profiles.current)[1].line, Some(3));
    assert_eq!(identities(&profiles.current).len(), 4);
}

#[test]
fn a_name_may_end_in_a_number() {
    let profile = read("main;worker 1 5\nmain 2");
    assert_eq!(folded(&profile), ["main 2", "main;worker 1 5"]);
    assert_eq!(profile.warnings, []);
    assert_eq!(folded(&read("thread 1 5\nthread 1;task 2 7")), ["thread 1 5", "thread 1;task 2 7"]);
    assert_eq!(folded(&read("1234 5\n77 2")), ["1234 5", "77 2"]);
}

#[test]
fn a_difference_with_a_stray_single_count_is_called_ambiguous() {
    let profile = read("a 1 2\nb 3 4\nc 5 6\nd 7");
    assert_eq!(codes(&profile.warnings), ["ambiguous-counts"]);
    assert!(profile.warnings[0].message.contains("line 4 has one"));
}

#[test]
fn a_stack_may_be_deeper_and_longer_than_any_buffer() {
    let profile = read(format!("x 1\n{}leaf 2\ny 4", "recurse;".repeat(150_000)));
    let thread = &profile.threads[0];
    assert_eq!(thread.columns[0].weights, [1.0, 2.0, 4.0]);
    assert_eq!(profile.frames_of(thread.stacks[1]).count(), 150_001);
}

#[test]
fn the_tables_are_the_same_at_any_thread_count() {
    let mut text = String::new();
    for line in 0..40_000 {
        let weight = if line == 30_000 { "none" } else { "1" };
        writeln!(text, "main;module{};function{};leaf{} {weight}", line % 7, line % 1009, line / 3).unwrap();
    }
    let [one, many] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| read(&text))
    });
    assert_eq!(identities(&one), identities(&many));
    assert!(one.stacks == many.stacks && one.threads[0].stacks == many.threads[0].stacks);
    assert_eq!(many.threads[0].stacks.len(), 39_999);
    assert_eq!(
        crate::support::path(&many, many.threads[0].stacks[39_998]),
        "main;module1;function648;leaf13333"
    );
    assert_eq!(many.warnings[0].message, "skipped 1 line that is not a sample: line 30001");
}

#[test]
fn a_title_or_total_that_ends_in_a_number_is_pointed_out() {
    for text in ["\nSaved in March 2026\na;b 3\n", "a;b 3\nTotal 3\n"] {
        let warnings = read(text).warnings;
        assert_eq!(codes(&warnings), ["ambiguous-line"]);
        assert!(warnings[0].message.starts_with("line 2 "), "{warnings:?}");
    }
    for text in
        ["idle 2\na;b 3\n", "GC Thread 2\nGC Thread;b 3\n", "(garbage collector) 2\na;b 3\n", "my f 2\n"]
    {
        assert_eq!(read(text).warnings, [], "{text}");
    }
}

#[test]
fn a_runtimes_own_work_is_tagged_in_any_format() {
    use flameline_model::Activity::*;
    let profile = read("main 1\n(garbage collector) 1\n(program) 1\n(idle) 1\nruntime.gcBgMarkWorker 1\n");
    let activities: Vec<_> = profile.functions.iter().map(|function| function.activity).collect();
    assert_eq!(
        activities,
        [None, Some(GarbageCollection), Some(Engine), Some(Waiting), Some(GarbageCollection)]
    );
}

#[test]
fn a_title_above_a_blank_line_and_a_total_of_the_rest_are_no_samples() {
    for text in
        ["Page 1\n\na;b 3\na;c 4\n", "\nReport\nMarch 2026\n\na;b 3\na;c 4\n", "a;b 3\na;c 4\nTotal 7\n"]
    {
        let profile = read(text);
        assert_eq!(
            (folded(&profile), codes(&profile.warnings)),
            (vec!["a;b 3".into(), "a;c 4".into()], vec!["skipped-lines"])
        );
    }
    assert_eq!(folded(&read("idle 2\n\na;b 3\n\na;c 4\n")).len(), 3);
    assert_eq!(folded(&read("a 2\n\na;b 3\na;c 4\n")).len(), 3);
}

#[test]
fn a_semicolon_in_an_array_type_ends_no_frame() {
    let names = |text: &str| identities(&read(text)).iter().map(|it| it.name.to_owned()).collect::<Vec<_>>();
    assert_eq!(names("f<[[u8; 4]; N]>;<[T; 2]>::g 1"), ["f<[[u8; 4]; N]>", "<[T; 2]>::g"]);
    assert_eq!(names("f([I)V;g([J)V; h[0];[x] 1"), ["f([I)V", "g([J)V", " h[0]", "[x]"]);
    // Both lines have the same first block, which ends in the semicolon.
    let start = "n".repeat(124);
    assert_eq!(
        names(&format!("{start}[u8;x 1\n{start}[u8; 3] 1")),
        [format!("{start}[u8"), "x".into(), format!("{start}[u8; 3]")]
    );
}

#[test]
fn other_text_whose_lines_end_in_numbers_is_refused() {
    for text in [
        "  PID TTY  TIME\n  12 pts/0    5\n  13 pts/1    7\n",
        "a\tb\tc\t1\nd\te\tf\t2\n",
        "1 2 3 4\n5 6 7 8\n",
        "Dear reader,\nsee page 5\nand write back.\n",
        "    read\n    main\n        12\n\n    write\n    main\n        3\n",
        "int f() {\n  for (i = 0; i < n; i++) x += 1\n}\n",
        "started\nexit 0\nok\nok\nok\nretry 3\n",
    ] {
        assert_refused(text, "not a profile");
    }
    assert_eq!(folded(&read(format!("{}a;b 1\n", "the program's own output\n".repeat(99)))), ["a;b 1"]);
    assert_eq!(folded(&read("a banner\nmain 1\nparse 2\n")), ["main 1", "parse 2"]);
}

#[test]
fn a_well_known_report_is_refused_by_name_unless_stacks_follow() {
    for (text, advice) in [
        ("panic: boom\n\ngoroutine 1 [running]:\ncreated by main.f in goroutine 1\n", "a goroutine dump"),
        ("Full thread dump OpenJDK 17\n", "a Java thread dump"),
        ("Flat profile:\n", "gprof"),
        ("--- Execution profile ---\nTotal samples : 5\n", "asprof -o jfr"),
        ("78,976 (100.0%)  PROGRAM TOTALS\n", "callgrind_annotate"),
    ] {
        assert_refused(text, advice);
        assert!(folded(&read(format!("{text}\na;b 1\na;c 1\n"))).contains(&"a;b 1".into()));
    }
}
