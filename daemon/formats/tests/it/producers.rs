//! What single profilers do in their own way. The real recordings are of programs that spin for a known CPU time.

use flameline_model::{Identity, LineMeaning, Profile, StackId, Unit};
use serde_json::{Value, json};

use crate::support::*;

/// In milliseconds, the weight of the stacks that hold a function with `part` in its name.
fn inclusive(profile: &Profile, value_type: &str, part: &str) -> f64 {
    let of_thread = |thread: &flameline_model::Thread| {
        let column = thread.column(value_type).unwrap();
        let rows = thread.stacks.iter().zip(&column.weights);
        column.unit.convert(
            rows.filter(|&(&stack, _)| path(profile, stack).contains(part)).map(|(_, weight)| weight).sum(),
        )
    };
    profile.threads.iter().map(of_thread).sum()
}

#[track_caller]
fn assert_near(found: f64, known: f64) {
    assert!((found / known - 1.0).abs() < 0.1, "{found} is not within 10% of {known}");
}

#[test]
fn buns_waits_go_to_no_function() {
    let profile = read(fixture("v8/bun.cpuprofile"));
    assert_near(inclusive(&profile, "cpu", "timed"), 900.0);
    assert_near(inclusive(&profile, "cpu", "spinA"), 600.0);
}

#[test]
fn short_waits_of_bun_are_cut_and_v8s_long_samples_are_not() {
    let file = |start: f64| {
        let nodes = json!([{ "id": 1, "callFrame": { "functionName": "f" } }]);
        let deltas = [0, 1000, 5000, 5000, 5000];
        json!({ "nodes": nodes, "samples": [1, 1, 1, 1, 1], "timeDeltas": deltas, "startTime": start, "endTime": start + 17e3 })
    };
    assert_eq!(folded(&read(file(1.76e15).to_string())), [" 12000", "f 5000"]);
    assert_eq!(folded(&read(file(5e9).to_string())), ["f 17000"]);
}

#[test]
fn austins_header_gives_the_unit() {
    let profile = read(fixture("folded/austin.txt"));
    assert_eq!((profile.threads[0].columns[0].unit, &profile.warnings[..]), (Unit::Microseconds, &[][..]));
    let memory = read(
        "# austin: 3.7.0\n# mode: memory\n\nP1;T0:1;<frozen os>:f:3 4096\nP1;T0:1;/bin/x:g:3 -4096\nP2;T0:2;/bin/x:g:3 1\n",
    );
    assert_eq!(folded(&memory), ["process;thread;f 4096", "process;thread;g 1"]);
    assert_eq!(
        (memory.threads[0].columns[0].unit, codes(&memory.warnings)),
        (Unit::Bytes, vec!["negative-weights"])
    );
    assert_refused("# austin: 3.7.0\n# mode: full\n\nP1;T0:1 10,0,4096\n", "record without it");
    assert_refused(b"MOJ\x03\x01austin\x003.7.0\0", "mojo2austin");
}

#[test]
fn verniers_times_follow_its_timestamps() {
    let profile = read(fixture("firefox/vernier.json"));
    // By the program's own clock.
    assert_near(inclusive(&profile, "time", "spin_a"), 670.0);
    assert_near(inclusive(&profile, "time", "nap"), 500.0);
    assert!(inclusive(&profile, "cpu", "nap") < 5.0);
    assert_eq!(profile.threads[0].column("alloc_objects").unwrap().unit, Unit::Count);
    assert_eq!(profile.identity(function(&profile, "Kernel#sleep")).file, None);
}

#[test]
fn async_profilers_settings_give_the_intervals() {
    // The counts are those of `jfr print`. The program spins for a second, and then sleeps for one.
    for (name, spin_ms) in
        [("cpu-and-wall", 100.0 * 10.0), ("nobatch", 98.0 * 10.0), ("jfrsync", 498.0 * 2.0)]
    {
        let profile = read(fixture(&format!("jfr/async-{name}.jfr.gz")));
        assert_eq!(profile.value_types()[0], "cpu");
        assert_eq!(
            [inclusive(&profile, "cpu", "spinA"), inclusive(&profile, "cpu", "nap")],
            [spin_ms, 0.0],
            "{name}"
        );
    }
    for (name, nap_ms) in [("cpu-and-wall", 50.0 * 20.0), ("nobatch", 50.0 * 20.0), ("wall", 20.0 * 50.0)] {
        assert_eq!(
            inclusive(&read(fixture(&format!("jfr/async-{name}.jfr.gz"))), "wall", "nap"),
            nap_ms,
            "{name}"
        );
    }
    assert_eq!(read(fixture("jfr/async-wall.jfr.gz")).value_types(), ["wall", "samples"]);
}

#[test]
fn roots_lose_their_ids() {
    for (root, expected) in [
        (
            "process 12:\"python -c import a; a.run()\";thread (0x7F01): Main",
            "process \"python -c import a; a.run()\";thread: Main",
        ),
        ("[pool-1 tid=12]", "[pool-1]"),
        ("[tid=12]", "[thread]"),
        ("my-app-12/13", "my-app"),
        ("app-?/13", "app"),
        ("app-4310", "app"),
        ("P12;T7f01", "process;thread"),
        (
            "Process64 shop (12) Args: shop.dll (x);Thread (13) (.NET Finalizer)",
            "Process64 shop;Thread (.NET Finalizer)",
        ),
    ] {
        assert_eq!(folded(&read(format!("{root};f 1\n"))), [format!("{expected};f 1")]);
    }
    for text in ["P1;f 1", "sha-256;f 1", "main;app-12/13 1", "main;P1;T2 1", "thread (pool);f 1"] {
        assert_eq!(folded(&read(text)), [text]);
    }
    assert_eq!(identities(&read("[a tid=1];f 1\n[a tid=2];f 1\n[a];f 1")).len(), 2);
}

#[test]
fn rbspys_places_need_no_line() {
    let at = |name, file| Identity { file: Some(file), ..Identity::named(name) };
    let profile =
        read("<main> - /app/bin/rails;each [c function] - (unknown);tap - <internal:kernel>;GET - /api 1");
    let expected = [
        at("<main>", "/app/bin/rails"),
        Identity::named("each"),
        at("tap", "<internal:kernel>"),
        Identity::named("GET - /api"),
    ];
    assert_eq!(identities(&profile), expected);
}

#[test]
fn rbspys_end_value_is_no_duration() {
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "rbspy@0.45.0",
        "shared": { "frames": [{ "name": "heavy" }] },
        "profiles": [{
            "type": "sampled", "name": "rbspy profile - pid 7", "unit": "seconds",
            "startValue": 0.0, "endValue": 1.0, "samples": [[0], [0]], "weights": [1.0, 2.0],
        }],
    });
    let profile = read(file.to_string());
    assert_eq!(folded(&profile), ["heavy 3"]);
    assert_eq!((profile.duration_ms, &profile.threads[0].warnings[..]), (None, &[][..]));
}

#[test]
fn dotnets_chromium_export_loses_its_pseudo_leaves() {
    let trace = |category: &str| {
        let event = |name, ts, dur| json!({ "name": name, "cat": category, "ph": "X", "ts": ts, "dur": dur });
        read(
            json!([event("Shop.Run()", 0, 5), event("CPU_TIME", 0, 3), event("UNMANAGED_CODE_TIME", 3, 2)])
                .to_string(),
        )
    };
    assert_eq!(folded(&trace("sampleEvent")), ["Shop.Run() 5000"]);
    assert_eq!(folded(&trace("mine")).len(), 2);
}

#[test]
fn hermes_functions_lie_where_they_are_defined() {
    let profile = read(std::fs::read(fixtures().join("../field/hermes-before.json")).unwrap());
    let file = Some("http://localhost:8081/index.bundle?platform=***&dev=***");
    let defined = Identity { name: "sortDeck", file, line: Some(200), col: Some(20) };
    assert_eq!(
        (profile.identity(function(&profile, "sortDeck")), profile.line_meaning),
        (defined, LineMeaning::Definition)
    );
    assert_eq!(profile.threads[0].stacks[0], StackId::EMPTY);
    assert_eq!(frames(&profile, profile.threads[0].stacks[4]), ["onPress :104", "sortDeck :203"]);
}

#[test]
fn v8_profiles_of_one_thread_count_once_where_they_overlap() {
    let profile = |id: u32, source: &str, start: u32| {
        let nodes = json!([{ "id": 1, "callFrame": { "functionName": format!("f{id}") } }]);
        let data = json!({ "startTime": start, "endTime": start + 10, "source": source, "timeDeltas": [0, 9],
                           "cpuProfile": { "nodes": nodes, "samples": [1, 1] } });
        json!({ "ph": "P", "name": "Profile", "id": id, "ts": start, "args": { "data": data } })
    };
    let events = [
        profile(1, "SelfProfiling", 0),
        profile(2, "Inspector", 1),
        profile(3, "Internal", 2),
        profile(4, "Inspector", 20),
    ];
    let trace = read(json!(events).to_string());
    let stacks = trace.threads.iter().flat_map(|thread| folded_column(&trace, thread, &thread.columns[0]));
    assert_eq!(stacks.collect::<Vec<_>>(), ["f3 10", "f4 10"]);
}

#[test]
fn a_hybrid_cpus_core_types_add_up_and_other_events_stay_apart() {
    let script = |events: &[&str]| {
        let sample = |event| format!("app 1 1.000000: 5 {event}: \n\t            1172 f+0x1 (/app)\n\n");
        read(events.iter().map(sample).collect::<String>())
    };
    for events in [
        ["cpu_atom/cycles/P", "cpu_core/cycles/P"],
        ["cpu_atom/cycles:u/", "cpu_core/cycles:u/"],
        ["cpu_atom/cycles/ppu", "cpu_core/cycles,period=5/pppu"],
        ["armv8_cortex_a55/cycles/", "armv8_cortex_a76/cycles/"],
    ] {
        let profile = script(&[events[0], "cpu_core/instructions/", events[1]]);
        assert_eq!(
            (profile.value_types()[0], folded(&profile)),
            ("cycles", vec!["f 10".into()]),
            "{events:?}"
        );
        assert_eq!(folded_thread(&profile, "app", events[0]), ["f 5"]);
    }
    assert_eq!(folded(&script(&["cpu_atom/event=0x3c/", "cpu_core/event=0x3c/"])), ["f 5"]);
}

#[test]
fn older_simpleperf_parts_its_fields_with_tabs() {
    let profile = read(
        "my app\t12 [001] 5.000100:\t\t250 cpu-cycles:\nffffffc000a1b2c3\tread ([kernel.kallsyms])\n      7f1a2b3c4d\tA::f(int) (/lib/a.so)\n            1172\tmain (/app)\n\n",
    );
    assert_eq!(
        (folded_thread(&profile, "my app", "cpu-cycles"), profile.warnings),
        (vec!["main;A::f(int);read 250".into()], vec![])
    );
}

#[test]
fn samplys_symbol_file_names_the_addresses() {
    let text = fixture_text("firefox/samply.json");
    let libs = &serde_json::from_str::<Value>(&text).unwrap()["libs"];
    let id = libs.as_array().unwrap().iter().find(|lib| lib["name"] == "w").unwrap()["breakpadId"]
        .as_str()
        .unwrap()
        .to_lowercase();
    let frames = json!([{ "function": 1, "file": 2, "line": 4 }, { "function": 0, "file": 2, "line": 9 }]);
    let library = json!({ "debug_id": format!("{}-{}", &id[..8], &id[8..32]), "known_addresses": [[0x1172, 0]],
                          "symbol_table": [{ "rva": 0x1150, "symbol": 0, "frames": frames }] });
    let symbols = json!({ "string_table": ["outer", "helper", "work.c"], "data": [library] });
    let profile = read(format!("{text}\n{symbols}"));
    assert!(folded(&profile).contains(&"0x27249 in libc.so.6@EC61AC93;outer;helper 20".into()));
    assert_eq!(profile.identity(function(&profile, "helper")).file, Some("work.c"));
    assert_refused(symbols.to_string(), "this is samply's symbol file");
}
