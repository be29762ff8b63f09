//! Counting matches, and stepping through them.

use flameline_render::viewer::Target;

use crate::support::{Page, WHOLE, name_of};

const PROGRAM: &str = "main;parse;parseArgs 40\nmain;print;parse 10\nmain;print;get[0] 30\nidle 20";

#[test]
fn nested_matches_count_as_frames_but_once_in_the_share() {
    let found = Page::alone(PROGRAM).search("^PARSE");
    assert_eq!((found.frames, found.current_share, found.baseline_share), (3, Some(50.0), None));
    assert!(found.complete && !found.literal);
}

#[test]
fn an_unfinished_pattern_is_plain_text_and_a_whole_name_matches_itself() {
    let page = Page::alone(PROGRAM);
    let unfinished = page.search("get[");
    assert_eq!((unfinished.frames, unfinished.literal), (1, true));
    assert_eq!(page.search("get[0]").frames, 1);
    assert_eq!(page.search("nowhere").frames, 0);
}

#[test]
fn matches_come_from_left_to_right_and_then_from_the_root() {
    let page = Page::alone(PROGRAM);
    let nth = |index| page.details(Target::Match { search: "parse".into(), index }, None);
    let found: Vec<_> = (0..4).filter_map(nth).map(|frame| (frame.name, frame.row)).collect();
    assert_eq!(found, [("parse".into(), 2), ("parseArgs".into(), 3), ("parse".into(), 3)]);
}

#[test]
fn a_folded_chain_is_lit_by_a_match_inside_it() {
    let viewport = Page::alone("a;b;c;d 1").with(|scene| scene.fold = true).viewport(WHOLE, "^b$");
    let matched = viewport.frames.shapes.matched.iter().map(|&frame| name_of(&viewport, frame as usize));
    assert_eq!(matched.collect::<Vec<_>>(), ["a"]);
}

#[test]
fn a_diff_gives_each_side_s_share() {
    let found = Page::compared("hot 10\nrest 90", "hot 150\nrest 50").search("hot");
    assert_eq!((found.baseline_share, found.current_share), (Some(10.0), Some(75.0)));
}

#[test]
fn a_sandwich_counts_only_the_stacks_of_its_function() {
    let found = Page::alone(PROGRAM).centred_on("print").search("^parse$");
    assert_eq!((found.frames, found.current_share), (1, Some(10.0)));
}
