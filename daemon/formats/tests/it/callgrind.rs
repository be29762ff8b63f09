use flameline_model::{Identity, Profile, Unit};

use crate::support::*;

/// A function's exact self and inclusive weight.
fn totals(profile: &Profile, name: &str) -> (f64, f64) {
    let all = &profile.exact_totals.as_ref().unwrap().functions;
    let named = all.iter().filter(|total| profile.identity(total.function).name == name);
    named.fold((0.0, 0.0), |sum, total| (sum.0 + total.self_weight, sum.1 + total.inclusive))
}

fn weights_by_line(profile: &Profile) -> Vec<String> {
    let thread = &profile.threads[0];
    let rows = thread.stacks.iter().zip(&thread.columns[0].weights).filter(|(_, weight)| **weight > 0.0);
    let mut rows: Vec<_> =
        rows.map(|(&stack, weight)| format!("{} {weight}", frames(profile, stack).join(";"))).collect();
    rows.sort();
    rows
}

#[test]
fn totals_are_those_of_callgrind_annotate() {
    let profile = read(fixture("callgrind/callgrind.out"));
    assert_eq!(totals(&profile, "sum"), (76_024.0, 76_024.0));
    assert_eq!(totals(&profile, "thrice"), (13.0, 57_025.0));
    assert_eq!(totals(&profile, "fib"), (2_917.0, 2_917.0));
    assert_eq!(totals(&profile, "(below main)"), (12.0, 78_976.0));
    assert_eq!(profile.identity(function(&profile, "sum")).file, Some("/home/dev/work/work.c"));
    assert!(profile.measure(&profile.threads[0].columns[0]).is_exact);
    assert_eq!(codes(&profile.warnings), ["estimated-graph"]);
}

#[test]
fn estimated_stacks_keep_the_weight_of_every_call() {
    let expected = [
        "(below main) 12",
        "(below main);fib 20",
        "(below main);fib;fib 2897",
        "(below main);once 10",
        "(below main);once;sum 19012",
        "(below main);thrice 13",
        "(below main);thrice;sum 57012",
    ];
    assert_eq!(folded(&read(fixture("callgrind/callgrind.out"))), expected);
}

#[test]
fn callers_instructions_jumps_and_caches_are_read() {
    let profile = read(fixture("callgrind/callers.out"));
    assert!(folded(&profile).contains(&"(below main);thrice;sum 57012".to_owned()));
    assert_eq!(identities(&profile).len(), 5);
    assert_eq!(profile.value_types()[..3], ["Ir", "Dr", "Dw"]);
    assert!(weights_by_line(&profile).iter().any(|row| row.starts_with("(below main) :11;once :7;sum :4 ")));
}

#[test]
fn cachegrind_has_lines_and_no_calls() {
    let profile = read(fixture("callgrind/cachegrind.out"));
    assert_eq!(folded(&profile), ["(below main) 17", "fib 2917", "once 10", "sum 76024", "thrice 13"]);
    assert!(weights_by_line(&profile).contains(&"sum /home/dev/work/work.c:4 76010".to_owned()));
    assert!(profile.counted_exactly && profile.warnings.is_empty());
}

#[test]
fn the_target_of_a_call_moves_no_position_and_inlined_code_has_its_file() {
    let text = "events: Ir\nfl=(1) a.c\nfn=(1) main\n10 1\ncfn=(2) f\ncalls=1 +20\n+1 7\nfi=(2) a.h\n-8 2\n\
                fn=(2)\n30 7\n";
    assert_eq!(weights_by_line(&read(text)), ["main :10 1", "main :11;f :30 7", "main a.h:3 2"]);
}

#[test]
fn the_files_of_two_processes_add_up() {
    let once = fixture("callgrind/callgrind.out");
    assert_eq!(totals(&read([&once[..], &once[..]].concat()), "thrice"), (26.0, 114_050.0));
}

#[test]
fn recursion_that_is_not_set_apart_counts_once() {
    // main calls a, which calls b, which calls a, which calls b. Each call's own cost is 1.
    let text = "events: Ticks\nfn=main\n1 5\ncfn=a\ncalls=1 1\n1 4\nfn=a\n1 2\ncfn=b\ncalls=2 1\n1 4\n\
                fn=b\n1 2\ncfn=a\ncalls=1 1\n1 2\n";
    assert_eq!(totals(&read(text), "a"), (2.0, 4.0));
}

#[test]
fn a_lifetime_is_no_caller() {
    let profile = read("events: Ir\nfn=<a::B<'_> as c::D<&'a u8>>::run'main\n1 5\n");
    assert_eq!(identities(&profile), [Identity::named("<a::B<'_> as c::D<&'a u8>>::run")]);
}

#[test]
fn xdebug_measures_time_which_is_not_exact() {
    let profile = read(
        "version: 1\ncreator: xdebug 3.3.0\nevents: Time_(10ns) Memory_(bytes)\n\nfl=(1) a.php\nfn=(1) f\n2 7 -8\n",
    );
    let column = &profile.threads[0].columns[0];
    assert_eq!((&*column.value_type, column.unit, column.weights[0]), ("Time", Unit::Nanoseconds, 70.0));
    assert!(!profile.measure(column).is_exact);
}

#[test]
fn broken_files_are_refused() {
    for name in ["callgrind/callgrind.out", "callgrind/cachegrind.out"] {
        let text = fixture_text(name);
        assert_refused(&text[..=text.trim_end().rfind('\n').unwrap()], "the file is cut short");
    }
    assert_refused("events: Ir\nfn=(3)\n1 1\n", "line 2: no earlier line gives a name to (3)");
    assert_refused("events: Ir\nfn=f\n1 -5\n", "cg_diff");
}
