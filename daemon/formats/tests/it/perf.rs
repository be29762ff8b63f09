use flameline_model::{Counts, Identity, Timing, Unit};

use crate::support::*;

const TWO_SAMPLES: &str = "\
my app 2  70/71 [001]  10.001000:    2000 cpu-clock:pppH: 
\t            1172 <A as B>::hit(int (*)(char))+0x1f (/opt/my app (x86)/app (deleted))
\t            11db main+0xd (/opt/app)

my app 2  70/71 [001]  10.003500:    3000 cpu-clock:pppH: 
\tffffffff81000e46 [unknown] ([kernel.kallsyms])
\t           2724a [unknown] (/usr/lib/libc.so.6)
\t            11e0 main+0x12 (/opt/app)
\t 606258d4c544155 [unknown] ([unknown])

";

#[test]
fn names_hold_spaces_and_brackets_and_lose_their_offsets() {
    let profile = read(TWO_SAMPLES);
    let hit = "<A as B>::hit(int (*)(char))";
    assert_eq!(
        folded(&profile),
        ["[unknown];main;[libc.so.6];[[kernel.kallsyms]] 3000", &format!("main;{hit} 2000")]
    );
    assert_eq!(profile.module(function(&profile, hit)), Some("/opt/my app (x86)/app (deleted)"));
    assert_eq!(profile.kind(function(&profile, "[[kernel.kallsyms]]")), Some("kernel"));
    let thread = &profile.threads[0];
    assert_eq!((&*thread.name, thread.pid, thread.tid), ("my app 2", Some(70), Some(71)));
    assert_eq!(thread.timing, Timing::At(vec![0.0, 2.5]));
    assert_eq!(profile.warnings, []);
}

#[test]
fn a_clock_period_is_time() {
    let column = &read(TWO_SAMPLES).threads[0].columns[0];
    assert_eq!(
        (&*column.value_type, column.unit, &column.counts),
        ("cpu-clock", Unit::Nanoseconds, &Counts::OnePerRow)
    );
    let cycles = read(TWO_SAMPLES.replace("cpu-clock", "cycles"));
    assert_eq!(cycles.threads[0].columns[0].unit, Unit::Count);
}

#[test]
fn the_text_reads_the_same_however_it_was_saved() {
    let expected = folded(&read(TWO_SAMPLES));
    let variants = [
        TWO_SAMPLES.replace('\n', "\r\n"),
        TWO_SAMPLES.replace('\t', "        "),
        TWO_SAMPLES.replace("\n\n", "\n"),
        TWO_SAMPLES.replace('\n', "\n\n"),
        TWO_SAMPLES.replace('\n', "\r"),
        TWO_SAMPLES.trim_end().to_owned(),
        format!("\n\n# ========\n# cmdline : perf record 1 2.5: a: b\n{TWO_SAMPLES}"),
    ];
    for text in variants {
        let profile = read(&text);
        assert_eq!((folded(&profile), codes(&profile.warnings)), (expected.clone(), vec![]), "{text}");
    }
}

#[test]
fn samples_with_a_short_header_or_none_stay_apart() {
    let chain = "\t            1172 hit\n\t            11db main\n\n";
    let with_thread = format!("app 70\n{chain}").repeat(2);
    for text in [with_thread.replace('\n', "\n\n"), with_thread.replace('\t', "        "), chain.repeat(2)] {
        let profile = read(&text);
        assert_eq!((folded(&profile), profile.warnings), (vec!["main;hit 2".to_owned()], vec![]), "{text}");
    }
}

#[test]
fn other_lines_are_counted() {
    let profile =
        read(format!("$ perf script\nWarning:\nProcessed 12 events and lost 1 chunks!\n{TWO_SAMPLES}"));
    assert_eq!(folded(&profile), folded(&read(TWO_SAMPLES)));
    assert_eq!(
        profile.warnings[0].message,
        "skipped 3 lines that are no part of a sample; the first is line 1"
    );
}

#[test]
fn event_types_are_never_added() {
    let text = "a 1 1.0: 5 cycles:u: \n\t1 f (m)\n\na 1 2.0: 7 cycles:k: \n\t1 g (m)\n\n\
                a 1 [000] 3.0: sched:sched_switch: prev_comm=a prev_pid=1 ==> next_pid=0\n\t1 h (m)\n\n";
    let profile = read(text);
    assert_eq!(profile.value_types(), ["cycles:u", "cycles:k", "sched:sched_switch"]);
    let by_type: Vec<_> =
        profile.value_types().iter().flat_map(|name| folded_thread(&profile, "a", name)).collect();
    assert_eq!(by_type, ["f 5", "g 7", "h 1"]);
    assert_eq!(profile.threads[0].columns[1].counts, Counts::Given(vec![0.0, 1.0, 0.0]));
}

#[test]
fn a_source_line_goes_on_the_frame() {
    let profile = read(fixture("perf/dwarf-srcline.txt"));
    assert_eq!(profile.value_types(), ["cpu-clock", "page-faults"]);
    let sums = profile.threads[0].columns.iter().map(|column| column.weights.iter().sum::<f64>());
    assert_eq!(sums.collect::<Vec<_>>(), [7.0 * 10_000_000.0, 4.0 * 1000.0]);
    let expected = [
        "_start",
        "+__libc_start_main_impl libc-start.c:360",
        "__libc_start_call_main libc-start.c:58",
        "main w.c:14",
        "spin w.c:6",
        "+mix w.c:4",
    ];
    assert_eq!(frames(&profile, profile.threads[0].stacks[0]), expected);
    assert!(identities(&profile).iter().all(|identity| *identity == Identity::named(identity.name)));
}

#[test]
fn a_source_row_with_no_line_gives_none() {
    for row in ["??:0", ":0", "a.c:0", "a.c:?", "[kernel.kallsyms][ffffffff823f2230]", "add+12", "std::f+3"] {
        let profile = read(format!(
            "a 1 1.0: 5 cycles: \n\t1 f (m)\n  {row}\n\t2 g (inlined)\n\t2 h (m)\n  a.c:3 (discriminator 2)\n\n"
        ));
        assert_eq!(frames(&profile, profile.threads[0].stacks[0]), ["h a.c:3", "+g", "f"], "{row}");
    }
}

#[test]
fn samples_with_no_call_chain_have_one_frame() {
    let profile = read(fixture("perf/no-call-chains.txt"));
    assert_eq!(folded(&profile).last().unwrap(), &format!("spin {}", 6 * 10_101_010));
    assert_eq!(codes(&profile.warnings), ["no-call-chains"]);

    let with_data_address = read("  a 1 1.0: 1 page-faults:  7f00aa00  5561e854 add (/bin/a)\n  a.c:4\n");
    assert_eq!(frames(&with_data_address, with_data_address.threads[0].stacks[0]), ["add a.c:4"]);
}

#[test]
fn any_field_of_the_header_may_be_left_out() {
    let chain = "\t            1172 f\n\t            11db main\n\n";
    let cases = [
        ("", "", None, 1),
        ("w 28670 ", "w", Some(28670), 1),
        ("w 28670 cycles: ", "w", Some(28670), 1),
        ("w 28670 9 cycles: ", "w", Some(28670), 9),
        ("w 28670   686.456027:          9 ", "w", Some(28670), 9),
        ("w   686.456027: cycles: ", "w", None, 1),
        ("kworker/0:1 5/6 [003] K   686.456027507: 9 cycles: ", "kworker/0:1", Some(6), 9),
        (":-1 -1 [003] 686.456027: 9 cycles: ", ":-1", None, 9),
    ];
    for (header, name, tid, weight) in cases {
        let profile = read(format!("{header}\n{chain}{header}\n{chain}"));
        assert_eq!(folded(&profile), [format!("main;f {}", 2 * weight)], "{header}");
        assert_eq!(
            (&*profile.threads[0].name, profile.threads[0].tid, profile.warnings.len()),
            (name, tid, 0)
        );
    }
}

#[test]
fn side_band_records_are_no_samples() {
    let records = "w 1 1.000000: PERF_RECORD_COMM exec: w:1/1\nw 1 1.000000: PERF_RECORD_COMM: w:1/1\n\
                   w 1 1.000000: PERF_RECORD_EXIT(1:1):(0:0)\n";
    let profile = read(format!("{records}{TWO_SAMPLES}"));
    assert_eq!((profile.threads.len(), profile.value_types()), (1, vec!["cpu-clock"]));
}

#[test]
fn a_runtime_symbol_gives_its_location() {
    let profile = read("node 1 1.0: 5 cycles: \n\t1f JS:*f /a.js:12:3+0x2a (/tmp/perf-1.map)\n\n");
    assert_eq!(
        identities(&profile),
        [Identity { name: "JS:*f", file: Some("/a.js"), line: Some(12), col: Some(3) }]
    );
}

#[test]
fn a_cut_or_broken_sample_is_refused() {
    assert_refused(
        &TWO_SAMPLES[..TWO_SAMPLES.find("libc.so").unwrap()],
        "line 7: the text ends inside a sample",
    );
    assert_refused(TWO_SAMPLES.replace("11db main", "main"), "line 3: expected a frame");
}

#[test]
fn folded_stacks_that_resemble_a_header_stay_folded() {
    assert_eq!(read("worker 1 2.5: step: a;b 3\n").format, read("a 1\n").format);
}

#[test]
fn a_stack_may_be_100_000_deep() {
    let profile = read(format!("a 1 1.0: 5 cycles: \n{}\n", "\t1 f (m)\n".repeat(100_000)));
    assert_eq!(profile.frames_of(profile.threads[0].stacks[0]).count(), 100_000);
}

#[test]
fn code_with_line_0_stays_in_its_function() {
    let sample = |line| format!("app 1 1.0: 1000 cpu-clock:\n\t10 work (/app)\n  /src/a.c:{line}\n\n");
    let profile = read(format!("{}\n{}{}", flameline_formats::PERF_ALL_FRAMES, sample(7), sample(0)));
    let files = profile.functions.iter().filter_map(|function| function.file).count();
    let leaves =
        profile.threads[0].stacks.iter().map(|&stack| profile.identity(profile.leaf_function(stack)).file);
    assert_eq!((files, leaves.collect::<Vec<_>>()), (1, vec![Some("/src/a.c"); 2]));
}
