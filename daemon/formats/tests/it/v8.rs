//! V8's .cpuprofile and .heapprofile.

use flameline_model::{Counts, FunctionId, Identity, LineTicks, Timing, Unit};

use crate::support::{assert_refused, folded, identities, read};

fn node(id: u32, name: &str, rest: &str) -> String {
    let frame =
        format!(r#"{{"functionName":"{name}","scriptId":"0","url":"","lineNumber":-1,"columnNumber":-1}}"#);
    format!(r#"{{"id":{id},"callFrame":{frame}{}{rest}}}"#, if rest.is_empty() { "" } else { "," })
}

/// From 100 to 200 microseconds.
fn cpu(nodes: &[String], samples: &str, deltas: &str) -> String {
    format!(
        r#"{{"nodes":[{}],"startTime":100,"endTime":200,"samples":[{samples}],"timeDeltas":[{deltas}]}}"#,
        nodes.join(",")
    )
}

fn tree() -> [String; 5] {
    [
        node(1, "(root)", r#""children":[2,4,5]"#),
        node(2, "main", r#""hitCount":3,"children":[3]"#),
        node(3, "work", r#""hitCount":1"#),
        node(4, "(idle)", ""),
        node(5, "(garbage collector)", ""),
    ]
}

#[test]
fn each_sample_lasts_until_the_next_and_the_last_until_the_end() {
    let profile = read(cpu(&tree(), "3,4,5,2", "10,20,5,25"));
    assert_eq!(folded(&profile), [" 5", "(garbage collector) 25", "main 40", "main;work 20"]);
    let thread = &profile.threads[0];
    assert_eq!(
        (thread.columns[0].unit, &thread.timing),
        (Unit::Microseconds, &Timing::Consecutive { start_ms: 0.11 })
    );
    assert_eq!((identities(&profile).len(), profile.duration_ms), (3, Some(0.1)));
}

#[test]
fn samples_are_ordered_by_their_timestamps() {
    // At 110, 150 and 130.
    assert_eq!(
        folded(&read(cpu(&tree(), "2,3,5", "10,40,-20"))),
        ["(garbage collector) 20", "main 20", "main;work 50"]
    );
    assert_eq!(folded(&read(cpu(&tree(), "2,3", "10,120"))), ["main 120"]);
}

#[test]
fn nodes_may_come_in_any_order_with_any_ids_and_name_their_parents() {
    let nodes =
        [node(70, "leaf", r#""parent":9"#), node(9, "main", ""), node(0, "(root)", r#""children":[9]"#)];
    assert_eq!(folded(&read(cpu(&nodes, "70", "0"))), ["main;leaf 100"]);
}

#[test]
fn positions_count_from_one_and_ticks_are_summed_by_line() {
    let frame =
        r#""callFrame":{"functionName":"}","url":"file:///a%20b.js","lineNumber":0,"columnNumber":4}"#;
    let nodes = [
        format!(
            r#"{{"id":1,{frame},"children":[2],"positionTicks":[{{"line":3,"ticks":2}},{{"line":2,"ticks":1}}]}}"#
        ),
        format!(r#"{{"positionTicks":[{{"ticks":5,"line":3}}],{frame},"id":2}}"#),
    ];
    let profile = read(cpu(&nodes, "2", "0"));
    assert_eq!(
        identities(&profile),
        [Identity { name: "}", file: Some("file:///a%20b.js"), line: Some(1), col: Some(5) }]
    );
    let ticks = |line, ticks| LineTicks { thread: 0, function: FunctionId(0), line, ticks };
    assert_eq!(profile.line_ticks, [ticks(2, 1), ticks(3, 7)]);
}

#[test]
fn a_profile_with_no_nodes_or_samples_opens() {
    assert_eq!(read(cpu(&[], "", "")).threads[0].stacks, []);
    assert_eq!(read(cpu(&tree(), "", "")).threads[0].stacks, []);
}

#[test]
fn hit_counts_serve_only_when_there_are_no_samples() {
    let profile =
        read(format!(r#"{{"profile":{{"nodes":[{}],"startTime":0,"endTime":8000}}}}"#, tree().join(",")));
    assert_eq!(folded(&profile), ["main 6", "main;work 2"]);
}

#[test]
fn the_older_nested_layout_has_seconds_timestamps_and_lines_from_one() {
    let head = r#"{"functionName":"(root)","id":1,"children":[{"functionName":"f","url":"a.js","lineNumber":3,"id":2}]}"#;
    let profile = read(format!(
        r#"{{"head":{head},"startTime":1,"endTime":2,"samples":[2,1],"timestamps":[1250000,1500000]}}"#
    ));
    assert_eq!(folded(&profile), [" 500000", "f 250000"]);
    assert_eq!((profile.format, identities(&profile)[0].line), ("cpuprofile", Some(3)));
}

#[test]
fn a_last_timestamp_with_no_sample_is_the_end() {
    let profile = read(r#"{"head":{"functionName":"f","id":1},"samples":[1],"timestamps":[10,17]}"#);
    assert_eq!(folded(&profile), ["f 7"]);
}

#[test]
fn a_broken_tree_or_sample_is_named() {
    assert_refused(cpu(&tree(), "2,6", "1,1"), "sample 1: node 6 does not exist");
    assert_refused(cpu(&tree(), "2,3", "1"), "`samples` has 2 entries and `timeDeltas` has 1");
    assert_refused(cpu(&[node(1, "a", r#""children":[2]"#)], "", ""), "node 1: its child 2 does not exist");
    assert_refused(cpu(&[node(1, "a", ""), node(1, "b", "")], "", ""), "node 1: two nodes have this id");
    assert_refused(
        cpu(&[node(1, "a", r#""children":[2]"#), node(2, "b", r#""children":[1]"#)], "", ""),
        "form a cycle",
    );
    assert_refused(
        cpu(&[node(1, "a", r#""children":[2]"#), node(2, "b", r#""children":[2]"#)], "", ""),
        "form a cycle",
    );
    assert_refused(cpu(&[r#"{"id":1}"#.into()], "", ""), "has no `callFrame`");
}

#[test]
fn a_heap_profile_has_sizes_and_counts_its_samples() {
    let leaf = node(3, "grow", r#""selfSize":96,"children":[]"#);
    let main =
        format!(r#"{{"children":[{leaf}],"selfSize":32,"callFrame":{{"functionName":"main"}},"id":2}}"#);
    let head = node(1, "(root)", &format!(r#""selfSize":0,"children":[{main}]"#));
    let samples = r#"{"size":48,"nodeId":3},{"size":32,"nodeId":2},{"size":48,"nodeId":3}"#;
    let profile = read(format!(r#"{{"samples":[{samples}],"head":{head}}}"#));
    assert_eq!(folded(&profile), ["main 32", "main;grow 96"]);
    let column = &profile.threads[0].columns[0];
    assert_eq!(
        (profile.format, column.unit, &column.counts),
        ("heapprofile", Unit::Bytes, &Counts::Given(vec![2.0, 1.0]))
    );
}

#[test]
fn a_heap_profile_may_be_nested_100_000_deep() {
    let open = r#"{"callFrame":{"functionName":"f"},"selfSize":0,"children":["#.repeat(99_999);
    let leaf = r#"{"callFrame":{"functionName":"f"},"selfSize":8}"#;
    let profile = read(format!(r#"{{"head":{open}{leaf}{}}}"#, "]}".repeat(99_999)));
    assert_eq!(profile.frames_of(profile.threads[0].stacks[0]).count(), 100_000);
}
