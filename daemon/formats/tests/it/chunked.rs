//! Long files are read in chunks on all cores, by shortcuts that know only the usual spelling. The same file in
//! another spelling takes none, and must give the same profile.

use flameline_model::Profile;

use crate::support::*;

/// Stacks that often start alike, from a seeded generator.
fn stacks(count: usize) -> Vec<Vec<usize>> {
    let mut seed = 1_u64;
    let mut random = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut stacks = vec![Vec::from_iter(0..12)];
    while stacks.len() < count {
        let mut stack = stacks[random(stacks.len())].clone();
        stack.truncate(stack.len().saturating_sub(random(5)).clamp(1, 30));
        stack.extend((0..random(5)).map(|_| random(300)));
        stacks.push(stack);
    }
    stacks
}

fn paths(profile: &Profile) -> Vec<String> {
    profile.threads[0].stacks.iter().map(|&stack| path(profile, stack)).collect()
}

fn spelled(stacks: &[Vec<usize>]) -> Vec<String> {
    stacks
        .iter()
        .map(|stack| Vec::from_iter(stack.iter().map(|function| format!("f{function}"))).join(";"))
        .collect()
}

#[track_caller]
fn assert_alike(first: &Profile, second: &Profile) {
    assert!(
        identities(first) == identities(second)
            && first.frames == second.frames
            && first.stacks == second.stacks
    );
    let [ours, theirs] = [first, second].map(|profile| &profile.threads[0]);
    assert!(ours.stacks == theirs.stacks && ours.columns[0].weights == theirs.columns[0].weights);
    assert_eq!((&first.warnings, &first.line_ticks), (&second.warnings, &second.line_ticks));
}

#[test]
fn perfs_text_with_inlined_frames_source_rows_and_odd_lines() {
    let (stacks, mut text) = (stacks(1500), String::new());
    for (sample, stack) in stacks.iter().enumerate() {
        text += &format!("my app 7 {sample}.000000: {} cycles: \n", 1 + sample % 9);
        for (row, function) in stack.iter().rev().enumerate() {
            text += &format!(
                "\t{function:16x} f{function}+0x1 ({})\n",
                if function % 3 == 1 { "inlined" } else { "/app" }
            );
            if function % 4 == 0 {
                text += &format!("  a.c:{}\n", function + 1);
            }
            match (sample % 700, row) {
                (300, 0) => text += "Warning: lost 3 chunks\n",
                (600, 0) => text += "\n",
                _ => {}
            }
        }
        text += "\n";
    }
    let profile = read(&text);
    assert!(paths(&profile) == spelled(&stacks));
    assert_alike(&profile, &read(text.replace('\n', "\r\n")));

    let broken =
        text.replacen("my app 7 1400.000000: 6 cycles: \n", "my app 7 1400.000000: 6 cycles: \n\t?\n", 1);
    let line = broken.lines().position(|line| line == "\t?").unwrap() + 1;
    assert_refused(broken, &format!("line {line}: expected a frame"));
}

#[test]
fn v8s_nodes_with_a_brace_in_a_name() {
    const NODES: usize = 16_000;
    let node = |id: usize| {
        let name = if id == 9000 { "a}b".into() } else { format!("f{}", id % 300) };
        let children = Vec::from_iter((2 * id..2 * id + 2).filter(|&child| child <= NODES));
        let ticks = if id.is_multiple_of(5) {
            r#","positionTicks":[{"line":3,"ticks":2},{"line":4,"ticks":1}]"#
        } else {
            ""
        };
        format!(
            r#"{{"id":{id},"callFrame":{{"functionName":"{name}","url":"a.js"}},"hitCount":{},"children":{children:?}{ticks}}}"#,
            id % 3
        )
    };
    let text = format!(r#"{{"nodes":[{}]}}"#, Vec::from_iter((1..=NODES).map(node)).join(","));
    let profile = read(&text);
    assert_eq!(paths(&profile)[..4], ["f1", "f1;f2", "f1;f2;f4", "f1;f2;f5"]);
    assert_alike(&profile, &read(text.replace(r#""id":"#, r#""id": "#)));

    let broken = text.replace(r#"{"id":7000,"#, r#"{"id":7000;"#);
    assert_refused(&broken, &format!("line 1, column {}: expected", broken.find(';').unwrap() + 1));
}

#[test]
fn speedscopes_samples_with_an_index_written_as_a_fraction() {
    let stacks = stacks(30_000);
    let mut samples = Vec::from_iter(stacks.iter().map(|stack| format!("{stack:?}")));
    samples[20_000] = samples[20_000].replace(']', ".0]");
    let frames = Vec::from_iter((0..300).map(|function| format!(r#"{{"name":"f{function}"}}"#))).join(",");
    let text = |samples: &[String]| {
        let (samples, weights) = (samples.join(",\n"), vec![1; stacks.len()]);
        format!(
            r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{{"frames":[{frames}]}},"profiles":[{{"type":"sampled","name":"p","unit":"none","startValue":0,"endValue":0,"samples":[{samples}],"weights":{weights:?}}}]}}"#
        )
    };
    assert!(paths(&read(text(&samples))) == spelled(&stacks));
    samples[15_000] = "[1;]".into();
    assert_refused(text(&samples), "line 15001, column 3: expected");
}

#[test]
fn folded_stacks_that_share_nothing_and_then_much() {
    let long = |function: usize| format!("f{function}{}", "x".repeat(60));
    let unshared =
        (0..12_000).map(|line| Vec::from_iter((0..5).map(|at| long(line * 7 % 9001 + at))).join(";"));
    let shared = stacks(1500).into_iter().map(|stack| Vec::from_iter(stack.into_iter().map(long)).join(";"));
    let lines = Vec::from_iter(unshared.chain(shared));
    assert!(paths(&read(lines.join(" 1\n") + " 1\n")) == lines);
}
