//! Stacks that start alike, or repeat, are found by their text. Each must still keep its own frames.

use flameline_formats::write::{self, Samples};
use flameline_model::Profile;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{path, read};

/// Enough for indices of one, two and three digits, and for varints of two bytes.
const FUNCTIONS: usize = 200;

/// Of many lengths, so that frames end on every side of a block's edge.
fn name(function: usize) -> String {
    format!("f{function}{}", "x".repeat(function % 50))
}

/// Each stack is the start of an earlier one and then some more frames. There are more than a batch holds.
fn stacks() -> impl Strategy<Value = Vec<Vec<usize>>> {
    let branch = (any::<prop::sample::Index>(), 0..6usize, prop::collection::vec(0..FUNCTIONS, 0..12));
    prop::collection::vec(branch, 300..700).prop_map(|branches| {
        let mut stacks = vec![vec![0]];
        for (earlier, dropped, more) in branches {
            let earlier = earlier.get(&stacks);
            stacks.push([&earlier[..earlier.len().saturating_sub(dropped).max(1)], &more].concat());
        }
        stacks
    })
}

fn spelled(stacks: &[Vec<usize>]) -> Vec<String> {
    stacks.iter().map(|stack| Vec::from_iter(stack.iter().copied().map(name)).join(";")).collect()
}

fn paths(profile: &Profile) -> Vec<String> {
    profile.threads[0].stacks.iter().map(|&stack| path(profile, stack)).collect()
}

fn speedscope(samples: &[String]) -> String {
    let frames = Vec::from_iter((0..FUNCTIONS).map(|function| format!(r#"{{"name":"{}"}}"#, name(function))));
    format!(
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{{"frames":[{}]}},
        "profiles":[{{"type":"sampled","name":"p","unit":"none","startValue":0,"endValue":0,
        "samples":[{}],"weights":{:?}}}]}}"#,
        frames.join(","),
        samples.join(" , "),
        vec![1; samples.len()]
    )
}

proptest! {
    #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn in_folded_text_and_pprof(stacks in stacks()) {
        let mut expected = spelled(&stacks);
        let profile = read(expected.join(" 1\n") + " 1");
        prop_assert_eq!(&paths(&profile), &expected);

        let mut pprof = Vec::new();
        write::pprof(&Samples { profile: &profile, threads: &[0], value_type: "samples" }, &mut pprof).unwrap();
        // The writer may merge and reorder samples.
        let mut found = paths(&read(pprof));
        for paths in [&mut found, &mut expected] {
            paths.sort();
            paths.dedup();
        }
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn in_speedscope_however_an_index_is_spelled(stacks in stacks(), odd in 0..600usize) {
        let sample = |(at, stack): (usize, &Vec<usize>)| match at {
            _ if at == odd => format!("{stack:?}").replace(']', ".0]"),
            _ if at % 5 == 0 => format!("{stack:?}").replace(',', " ,\n"),
            _ => format!("{stack:?}").replace(' ', ""),
        };
        let samples = Vec::from_iter(stacks.iter().enumerate().map(sample));
        prop_assert_eq!(paths(&read(speedscope(&samples))), spelled(&stacks));
    }
}

#[test]
fn a_fault_after_a_known_prefix_is_found() {
    let start = "1,".repeat(40);
    let profile = read(speedscope(&[format!("[{start}2]"), format!("[{start}2]"), format!("[{start}-2]")]));
    let fault = profile.threads[0].fault.as_deref().unwrap();
    assert!(fault.contains("sample 2: a frame index is -2"), "{fault}");
}
