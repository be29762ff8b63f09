//! Calls in the order of time, and spans of it in the other views.

use flameline_analysis::Span;
use flameline_model::{Builder, Metric, Timing, Unit};
use flameline_render::viewer::{Rounded, View, Window};

use crate::sketch;
use crate::support::{Page, WHOLE, timed};

const CALLS: &str = "main;a 10\nmain;a;x 10\nmain;b 40\n10\nmain;a 30";

#[test]
fn a_call_lasts_while_its_stack_does() {
    let page = Page::timeline(timed(CALLS));
    assert_eq!(page.rows(), ["main 0-100", "main 0-60, main 70-100", "a 0-20, b 20-60, a 70-100", "x 10-20"]);
    let first = page.at(2, 0.05);
    assert_eq!(first.time, Some(Span { start: 0.0, end: 20.0 }));
    assert_eq!((first.instance.inclusive.current, first.instance.own.current), (20.0, 10.0));
    assert_eq!(first.function.unwrap().measures.inclusive.current, 50.0);
}

#[test]
fn a_span_feeds_the_other_views_and_cuts_the_samples_on_its_edges() {
    let span = Some(Span { start: 15.0, end: 35.0 });
    let page = Page::timeline(timed(CALLS)).with(|scene| (scene.view, scene.span) = (View::Aggregated, span));
    assert_eq!(page.rows(), ["all 0-100", "main 0-100", "b 0-75, a 75-100", "x 75-100"]);
    assert_eq!(page.at(0, 0.5).instance.inclusive.current, 20.0);
    assert_eq!(page.search("^x$").current_share, Some(25.0));
    assert_eq!(page.centred_on("a").at(0, 0.5).instance.inclusive.current, 5.0);
}

#[test]
fn a_garbage_collection_neither_cuts_the_running_calls_nor_adds_to_their_weight() {
    let page = Page::timeline(timed("run;a 40\n(garbage collector) 20\nrun;b 40"));
    assert_eq!(page.rows(), ["main 0-100", "run 0-100", "a 0-40, (garbage collector) 40-60, b 60-100"]);
    let weights = |page: &Page, row| {
        let instance = page.at(row, 0.5).instance;
        (instance.inclusive.current, instance.own.current)
    };
    assert_eq!([0, 1, 2].map(|row| weights(&page, row)), [(100.0, 0.0), (80.0, 0.0), (20.0, 20.0)]);

    let mine = page.with(|scene| scene.only_my_code = true);
    assert_eq!(mine.rows(), ["main 0-100", "run 0-100", "a 0-40, b 60-100"]);
    assert_eq!([0, 1].map(|row| weights(&mine, row)), [(100.0, 20.0), (80.0, 0.0)]);
}

#[test]
fn one_lost_stack_does_not_end_a_call_but_a_stretch_outside_the_program_does() {
    let page = Page::timeline(timed("run 20\n(program) 10\nrun 20\n(program) 10\n(program) 10\nrun 30"));
    assert_eq!(page.rows()[1..], ["run 0-50, (program) 50-70, run 70-100", "(program) 20-30"]);
}

#[test]
fn each_thread_has_a_lane_on_the_one_axis_and_the_heaviest_comes_first() {
    let mut builder = Builder::default();
    let threads =
        [("ui", 0.0, "paint 50"), ("worker", 25.0, "load;read 75")].map(|(name, start_ms, text)| {
            let mut thread = sketch::thread(&mut builder, name, Unit::Milliseconds, text);
            thread.timing = Timing::Consecutive { start_ms };
            thread
        });
    let page = Page::timeline(builder.finish("sketch", threads.into()));
    assert_eq!(page.rows(), ["worker 0-100", "load 25-100", "read 25-100", "ui 0-100", "paint 0-50"]);
}

#[test]
fn a_metric_holds_its_value_until_the_next_and_keeps_its_peaks() {
    let mut profile = timed("main 100");
    let (times_ms, values) = (vec![30.0, 55.0, 56.0], vec![1.0, 9.0, 2.0]);
    profile.metrics.push(Metric { name: "heap".into(), unit: Unit::Bytes, times_ms, values });
    // Twelve pixels make four steps of 25 ms.
    let track = Page::timeline(profile).viewport(Window { pixels: 12.0, ..WHOLE }, "").tracks.remove(0);
    assert_eq!(track.values, [None, Some(Rounded(1.0)), Some(Rounded(9.0)), Some(Rounded(2.0))]);
    assert_eq!((track.least, track.greatest), (1.0, 9.0));
}

#[test]
fn a_search_counts_calls_and_not_samples() {
    let found = Page::timeline(timed(CALLS)).search("^a$");
    assert_eq!((found.frames, found.current_share), (2, Some(50.0)));
}

#[test]
fn all_instances_are_those_of_the_run_that_is_shown() {
    let runs = crate::sketch::side([timed("f 60\ng 10\nf 30"), timed("f 10\ng 10")]);
    let comparison = flameline_analysis::Comparison::new(None, runs, Default::default()).unwrap();
    let page =
        Page::new(comparison, flameline_render::viewer::View::Timeline, flameline_analysis::Metric::Share);
    let frame = page.at(1, 0.1);
    assert_eq!(
        (frame.instance.inclusive.current, frame.function.unwrap().measures.inclusive.current),
        (60.0, 90.0)
    );
}
