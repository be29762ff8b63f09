use std::sync::Arc;

use flameline_analysis::{CallTree, Comparison, NodeId, Options, Shape, Span, TreeOptions, Width};
use flameline_model::Timing;

use crate::sketch::*;

/// Each node in preorder, as `path weight (self weight)`.
fn draw(comparison: Comparison, options: &TreeOptions) -> Vec<String> {
    let comparison = Arc::new(comparison);
    let mut tree = CallTree::new(comparison.clone(), options);
    let (mut lines, mut pending) = (Vec::new(), vec![NodeId::ROOT]);
    while let Some(id) = pending.pop() {
        let path: Vec<_> = tree.path(id).into_iter().map(|row| comparison.identity(row).name).collect();
        let [weight, own] = [tree.node(id).weight, tree.node(id).self_weight].map(|w| options.width.of(w));
        lines.push(format!("{} {weight} ({own})", path.join(";")));
        pending.extend(tree.children(id).rev());
    }
    lines
}

fn shaped(shape: Shape) -> TreeOptions {
    TreeOptions { shape, ..TreeOptions::default() }
}

#[test]
fn top_down_keeps_every_recursive_call_and_sorts_by_weight_then_name() {
    let tree = draw(alone("z 2\na;a 1\na 1\nb 5\n3"), &shaped(Shape::TopDown));
    assert_eq!(tree, [" 12 (3)", "b 5 (5)", "a 2 (1)", "a;a 1 (1)", "z 2 (2)"]);
}

#[test]
fn what_vanished_keeps_its_combined_width() {
    let comparison = || compare("gone 6\nkept 1", "kept 2");
    assert_eq!(draw(comparison(), &TreeOptions::default()), [" 9 (0)", "gone 6 (6)", "kept 3 (3)"]);
    let current = TreeOptions { width: Width::Current, ..TreeOptions::default() };
    assert_eq!(draw(comparison(), &current), [" 2 (0)", "kept 2 (2)", "gone 0 (0)"]);
}

#[test]
fn bottom_up_starts_from_self_weight() {
    let tree = draw(alone("m;a;x 4\nm;b;x 2\nx 1\nm 3\n5"), &shaped(Shape::BottomUp));
    let x = ["x 7 (1)", "x;a 4 (0)", "x;a;m 4 (4)", "x;b 2 (0)", "x;b;m 2 (2)"];
    assert_eq!(tree, [&[" 15 (5)"], &x[..], &["m 3 (3)"]].concat());
}

#[test]
fn a_sandwich_counts_recursion_once() {
    let profile = || alone("a;f;f;g 4\nb;f 2\nc 9");
    let f = id(&profile(), "f");
    assert_eq!(draw(profile(), &shaped(Shape::Callers(f))), [" 6 (0)", "a 4 (4)", "b 2 (2)"]);
    assert_eq!(draw(profile(), &shaped(Shape::Callees(f))), [" 6 (2)", "f 4 (0)", "f;g 4 (4)"]);
}

#[test]
fn hidden_frames_fold_into_their_callers() {
    let profile = alone("lib;mine;lib;callback 4\nmine;lib 2\nlib 1");
    let keep = profile.rows_named("lib").iter().map(|is_lib| !is_lib).collect();
    let tree = draw(profile, &TreeOptions { keep: Some(keep), ..TreeOptions::default() });
    assert_eq!(tree, [" 7 (1)", "mine 6 (2)", "mine;callback 4 (4)"]);
}

#[test]
fn a_span_cuts_the_samples_that_straddle_it() {
    let mut timed = profile("a 10\nb 10\nc 10\nd 10");
    timed.threads[0].timing = Timing::Consecutive { start_ms: 100.0 };
    let comparison = Comparison::new(None, side([timed]), Options::default()).unwrap();
    assert_eq!(comparison.current().duration_ms(), Some(40.0));
    let span = Some(Span { start: 106.0, end: 123.0 });
    let tree = draw(comparison, &TreeOptions { span, ..TreeOptions::default() });
    assert_eq!(tree, [" 17 (0)", "b 10 (10)", "a 4 (4)", "c 3 (3)"]);
}

#[test]
fn a_stamped_sample_does_not_stretch_over_a_pause() {
    let mut timed = profile("a 10\nb 10\nc 10");
    timed.threads[0].timing = Timing::At(vec![0.0, 11.0, 500.0]);
    let ends: Vec<f64> = run(timed).intervals(0).map(|interval| interval.span.end).collect();
    assert_eq!(ends, [11.0, 21.0, 510.0]);
}

#[test]
fn a_span_is_of_the_first_run_whose_timeline_it_was_drawn_on() {
    let runs = [100.0, 5000.0, 9000.0].map(|start_ms| {
        let mut timed = profile("a 10\nb 30");
        timed.threads[0].timing = Timing::Consecutive { start_ms };
        timed
    });
    let comparison = Comparison::new(None, side(runs), Options::default()).unwrap();
    let span = Some(Span { start: 105.0, end: 125.0 });
    let tree = draw(comparison, &TreeOptions { span, ..TreeOptions::default() });
    assert_eq!(tree, [" 20 (0)", "b 15 (15)", "a 5 (5)"]);
}

#[test]
fn a_span_holds_whole_samples() {
    let mut timed = profile("a 1\nb 1\nc 1");
    timed.threads[0].columns[0].unit = flameline_model::Unit::Count;
    timed.threads[0].timing = Timing::At(vec![0.0, 10.0, 20.0]);
    let comparison = Comparison::new(None, side([timed]), Options::default()).unwrap();
    let span = Some(Span { start: 3.0, end: 22.0 });
    let tree = draw(comparison, &TreeOptions { span, ..TreeOptions::default() });
    assert_eq!(tree, [" 2 (0)", "a 1 (1)", "b 1 (1)"]);
}
