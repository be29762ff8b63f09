use flameline_model::{FunctionId, Identity, Profile, StackId, Unit, nearly_equal};

use crate::support::*;

const LEN: &str = "<built-in method builtins.len>";

/// A function's self time, its inclusive time, and each caller with the inclusive time under it.
type Totals = (f64, f64, Vec<(usize, f64)>);

/// Statistics in the oldest form of marshal, with no references. Function `n` is named `fn`.
fn marshalled(functions: &[Totals]) -> Vec<u8> {
    let integer = |value: usize| [&b"i"[..], &(value as u32).to_le_bytes()].concat();
    let float = |value: f64| [&b"g"[..], &value.to_le_bytes()].concat();
    let text = |text: &str| [&[b'z', text.len() as u8], text.as_bytes()].concat();
    let tuple = |items: &[Vec<u8>]| [vec![b')', items.len() as u8], items.concat()].concat();
    let dict = |entries: Vec<[Vec<u8>; 2]>| [vec![b'{'], entries.concat().concat(), vec![b'0']].concat();
    let key = |number: usize| tuple(&[text("a.py"), integer(number + 1), text(&format!("f{number}"))]);
    let entry = |(number, (own, inclusive, callers)): (usize, &Totals)| {
        let call = |&(caller, time): &(usize, f64)| {
            [key(caller), tuple(&[integer(1), integer(1), float(0.0), float(time)])]
        };
        let calls = integer(callers.len() + usize::from(number == 0));
        [
            key(number),
            tuple(&[
                calls.clone(),
                calls,
                float(*own),
                float(*inclusive),
                dict(callers.iter().map(call).collect()),
            ]),
        ]
    };
    dict(functions.iter().enumerate().map(entry).collect())
}

fn self_weights(profile: &Profile) -> Vec<f64> {
    let (thread, mut sums) = (&profile.threads[0], vec![0.0; profile.functions.len()]);
    for (&stack, weight) in thread.stacks.iter().zip(&thread.columns[0].weights) {
        assert_ne!(stack, StackId::EMPTY);
        sums[profile.leaf_function(stack).index()] += weight;
    }
    sums
}

#[test]
fn totals_are_exact() {
    let profile = read(fixture("cprofile/small.prof"));
    let (totals, name) =
        (profile.exact_totals.as_ref().unwrap(), |function: FunctionId| profile.identity(function).name);
    let mut functions: Vec<_> =
        totals.functions.iter().map(|f| (name(f.function), f.self_weight, f.inclusive)).collect();
    functions.sort_by_key(|function| function.0);
    assert_eq!(functions, [(LEN, 4.0, 4.0), ("main", 1.0, 7.5), ("read", 0.5, 3.5), ("walk", 2.0, 3.0)]);
    let callers = totals
        .edges
        .iter()
        .filter(|edge| name(edge.callee) == LEN)
        .map(|edge| (name(edge.caller), edge.weight));
    assert_eq!(callers.collect::<Vec<_>>(), [("read", 3.0), ("walk", 1.0)]);
    assert_eq!(profile.threads[0].columns[0].unit, Unit::Seconds);
}

#[test]
fn the_graph_is_marked_as_an_estimate() {
    let profile = read(fixture("cprofile/small.prof"));
    let (under_read, under_walk) = (format!("main;read;{LEN} 3"), format!("main;walk;{LEN} 1"));
    assert_eq!(folded(&profile), ["main 1", "main;read 0.5", &under_read, "main;walk 2", &under_walk]);
    assert_eq!(codes(&profile.warnings), ["estimated-graph"]);
}

#[test]
fn a_built_in_has_no_location() {
    let profile = read(fixture("cprofile/small.prof"));
    assert_eq!(profile.identity(function(&profile, LEN)), Identity::named(LEN));
    assert_eq!(
        profile.identity(function(&profile, "walk")),
        Identity { name: "walk", file: Some("app.py"), line: Some(20), col: None }
    );
}

#[test]
fn a_cycle_is_broken_at_the_call_that_closes_it() {
    let profile = read(marshalled(&[
        (1.0, 7.0, vec![]),
        (2.0, 6.0, vec![(0, 6.0), (2, 1.0)]),
        (4.0, 5.0, vec![(1, 5.0)]),
    ]));
    assert_eq!(folded(&profile), ["f0 1", "f0;f1 2", "f0;f1;f2 4"]);
}

#[test]
fn exponentially_many_paths_give_few_stacks_and_lose_no_weight() {
    // Each function is called by the two before it, so the paths to the last are a Fibonacci number.
    let callers = |number: usize| (number.saturating_sub(2)..number).map(|caller| (caller, 1.0)).collect();
    let functions: Vec<Totals> =
        (0..300).map(|number| (1.0, 300.0 - number as f64, callers(number))).collect();
    let profile = read(marshalled(&functions));
    assert!(profile.stacks.len() <= 64 * 300);
    assert!(self_weights(&profile).iter().all(|&weight| nearly_equal(weight, 1.0)));
}

#[test]
fn a_real_recording_keeps_each_self_weight() {
    let profile = read(fixture("../recorded/python/profiles/after.cprofile.prof"));
    let (weights, totals) = (self_weights(&profile), &profile.exact_totals.as_ref().unwrap().functions);
    // As Python's own `marshal.load` reads the file.
    assert!(totals.len() == 175 && nearly_equal(weights.iter().sum(), 6.483131037));
    assert!(totals.iter().all(|total| nearly_equal(total.self_weight, weights[total.function.index()])));
}

#[test]
fn a_chain_may_be_100_000_deep() {
    let callers = |number: usize| Vec::from_iter(number.checked_sub(1).map(|caller| (caller, 1.0)));
    let functions: Vec<Totals> = (0..100_000).map(|number| (0.0, 1.0, callers(number))).collect();
    assert_eq!(read(marshalled(&functions)).stacks.len(), 100_001);
}

#[test]
fn broken_data_is_refused() {
    assert_refused(&fixture("cprofile/small.prof")[..100], "the file is cut short");
    assert_refused(marshalled(&[(-1.0, 1.0, vec![])]), "function 0: a time is -1e0");
    assert_refused(b"{)\x03r\x09\0\0\0", "byte 8: there is no value 9");
    assert_refused([&b"{"[..], &b")\x03".repeat(100_000)].concat(), "nest deeper");
}
