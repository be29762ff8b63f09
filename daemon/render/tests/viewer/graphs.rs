//! Where Aggregated, Diff, Sandwich and Radial put their frames, and how Diff colours them.

use flameline_analysis::{Metric, Width};
use flameline_render::viewer::{View, ViewError, ViewRequest, Window};

use crate::sketch;
use crate::support::{Page, WHOLE, name_of, rows_of};

const PROGRAM: &str = "main;print 30\nmain;parse;lex 40\nmain;parse 20\nmain;print;lex 5\n5";

fn colour(page: &Page, name: &str) -> i8 {
    let viewport = page.viewport(WHOLE, "");
    let frame = (0..viewport.frames.label.len()).find(|&frame| name_of(&viewport, frame) == name);
    viewport.frames.shapes.colour[frame.unwrap()]
}

#[test]
fn the_heaviest_sibling_is_on_the_left_and_unattributed_weight_keeps_its_room() {
    let expected = ["all 0-100", "main 0-95", "parse 0-60, print 60-95", "lex 0-40, lex 60-65"];
    assert_eq!(Page::alone(PROGRAM).rows(), expected);
}

#[test]
fn bottom_up_starts_from_self_weight() {
    assert_eq!(
        Page::alone(PROGRAM).with(|scene| scene.bottom_up = true).rows(),
        [
            "all 0-100",
            "lex 0-45, print 45-75, parse 75-95",
            "parse 0-40, print 40-45, main 45-75, main 75-95",
            "main 0-40, main 40-45"
        ]
    );
}

#[test]
fn a_window_has_only_its_own_rows_and_range() {
    let window = Window { left: 0.6, right: 1.0, first_row: 2, rows: 1, ..WHOLE };
    let viewport = Page::alone(PROGRAM).viewport(window, "");
    // 35 of the 40 in sight.
    assert_eq!(rows_of(&viewport), ["print 0-88"]);
    assert_eq!(viewport.bottom_row, 3);
}

#[test]
fn a_chain_folds_up_to_the_branch_point_and_unfolds_in_place() {
    let page = Page::alone("a;b;c;fork;x 60\na;b;c;fork;y 40").with(|scene| scene.fold = true);
    assert_eq!(page.rows(), ["all 0-100", "a (3) 0-100", "fork 0-100", "x 0-60, y 60-100"]);
    let first = page.key("a");
    let open = page.with(|scene| scene.unfolded = vec![vec![first]]);
    assert_eq!(open.rows(), ["all 0-100", "a 0-100", "b 0-100", "c 0-100", "fork 0-100", "x 0-60, y 60-100"]);
}

#[test]
fn neither_a_small_branch_nor_real_self_weight_is_folded_away() {
    for text in ["a;b;c;d 9999\na;b;tiny 1", "a;b;c;d 95\na;b 5"] {
        let rows = Page::alone(text).with(|scene| scene.fold = true).rows();
        assert_eq!(rows[1..3], ["a 0-100", "b 0-100"], "{text}");
    }
}

#[test]
fn radial_never_folds() {
    let page = Page::alone("a;b;c 1").with(|scene| (scene.view, scene.fold) = (View::Radial, true));
    assert_eq!(page.rows(), ["all 0-100", "a 0-100", "b 0-100", "c 0-100"]);
}

#[test]
fn only_my_code_gives_a_library_s_weight_to_its_caller() {
    let page = Page::alone("libStart;main;libSort;compare 30\nlibStart;main;libSort 50\nlibGc 20")
        .with(|scene| scene.only_my_code = true);
    assert_eq!(page.rows(), ["all 0-100", "main 0-80", "compare 0-30"]);
    assert_eq!(page.at(1, 0.1).instance.own.current, 50.0);
}

#[test]
fn a_sandwich_counts_recursion_once() {
    let page = Page::alone("main;walk;walk;visit 30\nother;walk 10\nmain;idle 60").centred_on("walk");
    assert_eq!(page.rows(), ["main 0-75, other 75-100", "walk 0-100", "walk 0-75", "visit 0-75"]);
    let centre = page.at(0, 0.5).instance.inclusive;
    assert_eq!((centre.current, centre.current_share), (40.0, Some(40.0)));
}

#[test]
fn a_compared_sandwich_says_which_caller_made_a_function_slower() {
    let page = Page::compared("a;hot 10\nb;hot 10\nrest 80", "a;hot 10\nb;hot 70\nrest 80").centred_on("hot");
    assert_eq!(page.rows(), ["b 0-80, a 80-100", "hot 0-100"]);
    assert_eq!(page.at(-1, 0.1).instance.inclusive.delta, 60.0);
    assert_eq!(page.at(-1, 0.9).instance.inclusive.delta, 0.0);
}

#[test]
fn a_diff_s_width_is_both_sides_or_either() {
    let rows = |widths| {
        Page::compared("kept 60\ngone 40", "kept 20\nnew 80").with(|scene| scene.widths = widths).rows()
    };
    assert_eq!(rows(Width::Combined)[1], "kept 0-40, new 40-80, gone 80-100");
    assert_eq!(rows(Width::Baseline)[1], "kept 0-60, gone 60-100");
    assert_eq!(rows(Width::Current)[1], "new 0-80, kept 80-100");
}

#[test]
fn colour_follows_the_share_delta_and_saturates_at_ten_points() {
    let runs = |text| [text; 5];
    let comparison = sketch::compare_runs(
        &runs("up 10000\nsoared 10000\ndown 40000\nsame 40000"),
        &runs("up 15000\nsoared 30000\ndown 15000\nsame 40000"),
    );
    let page = Page::new(comparison, View::Diff, Metric::Share);
    assert_eq!(["up", "soared", "down", "same"].map(|name| colour(&page, name)), [50, 100, -100, 0]);
}

#[test]
fn a_frame_whose_share_alone_moved_is_quiet() {
    let runs = |text| [text; 5];
    let page = |metric| {
        let (baseline, current) =
            ("a 30000\nb 30000\nc 30000\nhot 10000", "a 30000\nb 30000\nc 30000\nhot 110000");
        Page::new(sketch::compare_runs(&runs(baseline), &runs(current)), View::Diff, metric)
    };
    // `a` goes from 30% to 15% at the same weight.
    let share = page(Metric::Share);
    assert_eq!(share.at(1, 0.5).instance.inclusive.cost, None);
    assert!(colour(&share, "a").abs() < 5);
    assert_eq!(colour(&share, "hot"), 100);
    assert_eq!(colour(&page(Metric::Absolute), "a"), 0);
}

#[test]
fn a_function_that_only_moved_is_quiet_on_both_sides() {
    let page = Page::compared("parse|p.js|1 10", "parse|p.js|2 10");
    assert_eq!(page.rows()[1], "parse 0-50, parse 50-100");
    assert!([0.2, 0.8].iter().all(|&x| page.at(1, x).instance.inclusive.cost.is_none()));
}

#[test]
fn a_view_that_the_profile_cannot_have_is_refused() {
    let refusal = |view, window| {
        let Page { viewer, scene } = Page::alone(PROGRAM).with(|scene| scene.view = view);
        viewer.answer(ViewRequest::Viewport { scene, window, search: String::new() }).unwrap_err()
    };
    assert_eq!(refusal(View::Diff, WHOLE), ViewError::NoBaseline);
    assert_eq!(refusal(View::Timeline, WHOLE), ViewError::NoTiming);
    assert_eq!(refusal(View::Aggregated, Window { right: f64::NAN, ..WHOLE }), ViewError::BadWindow);
}

#[test]
fn a_diff_folds_the_runtime_above_the_users_code_and_nothing_else() {
    let load = "run|node:internal/main;load|node:internal/modules";
    let side = format!(
        "{load};compile|node:internal/modules;main|a.js;work|a.js;sort|node:x;merge|node:x 90\n{load};read|node:fs 10"
    );
    let page = Page::compared(&side, &side).with(|scene| scene.fold = true);
    let rows =
        ["all 0-100", "run (3) 0-100", "main 0-90, read 90-100", "work 0-90", "sort 0-90", "merge 0-90"];
    assert_eq!(page.rows(), rows);
    assert_eq!([page.at(2, 0.5).name, page.at(2, 0.95).name], ["main", "read"]);
}
