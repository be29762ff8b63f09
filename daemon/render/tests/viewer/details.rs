//! Finding a frame by a click, a key or an address, and what is said about it.

use flameline_render::viewer::{Step, Target, ViewRequest, ViewResponse};

use crate::support::Page;

const PROGRAM: &str =
    "main|m.js|1;parse|p.js|5;lex 40\nmain|m.js|1;parse|p.js|5 20\nmain|m.js|1;print;lex 10\n30";

#[test]
fn a_frame_has_its_own_weights_its_function_s_and_its_stack() {
    let frame = Page::alone(PROGRAM).at(3, 0.65);
    assert_eq!(
        (frame.instance.inclusive.current, frame.instance.inclusive.current_share),
        (10.0, Some(10.0))
    );
    assert_eq!(frame.function.unwrap().measures.own.current, 50.0);
    assert_eq!(frame.stack.iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["lex", "print", "main"]);
}

#[test]
fn a_point_on_no_frame_finds_none() {
    let page = Page::alone(PROGRAM);
    for (row, x) in [(3, 0.5), (1, 0.8), (4, 0.1), (-1, 0.1)] {
        assert!(page.details(Target::Point { row, x }, None).is_none(), "{row}, {x}");
    }
}

#[test]
fn a_diff_s_frame_has_both_sides_and_their_deltas() {
    let frame = Page::compared("f 20\nf;g 30\nrest 50", "f 120\nf;g 30\nrest 50").at(1, 0.1);
    let (own, inclusive) = (frame.instance.own, frame.instance.inclusive);
    assert_eq!((own.baseline, own.current, own.delta, own.share_delta), (20.0, 120.0, 100.0, Some(40.0)));
    assert_eq!((inclusive.baseline_share, inclusive.current_share), (Some(50.0), Some(75.0)));
    assert!(frame.explanation.is_some());
}

#[test]
fn arrows_go_to_the_parent_the_first_child_and_across_to_cousins() {
    let page = Page::alone(PROGRAM);
    let step = |row, x, step| page.details(Target::Point { row, x }, Some(step)).map(|to| (to.name, to.left));
    assert_eq!(step(3, 0.65, Step::Up), Some(("print".into(), 0.6)));
    assert_eq!(step(1, 0.65, Step::Down), Some(("parse".into(), 0.0)));
    assert_eq!(step(3, 0.1, Step::Right), Some(("lex".into(), 0.6)));
    assert_eq!(step(3, 0.65, Step::Left), Some(("lex".into(), 0.0)));
    assert_eq!(step(2, 0.65, Step::Right), None);
    assert_eq!(step(0, 0.5, Step::Up), None);
}

#[test]
fn an_address_finds_its_frame_after_lines_and_weights_have_moved() {
    let address = Page::alone(PROGRAM).at(3, 0.1).address;
    let next = Page::alone("main|m.js|2;print;lex 80\nmain|m.js|2;parse|p.js|9;lex 20");
    let found = next.details(Target::Address { address }, None).unwrap();
    assert_eq!((found.name.as_str(), found.left), ("lex", 0.8));
}

#[test]
fn a_copied_stack_runs_from_the_outermost_frame_whichever_way_the_graph_does() {
    for bottom_up in [false, true] {
        let page = Page::alone(PROGRAM).with(|scene| scene.bottom_up = bottom_up);
        let request = ViewRequest::Stack { scene: page.scene.clone(), address: page.at(3, 0.1).address };
        let ViewResponse::Stack(text) = page.ask(request) else { panic!("not a stack") };
        assert_eq!(text, "main (m.js:1)\nparse (p.js:5)\nlex");
    }
}

#[test]
fn a_function_s_frame_is_the_call_that_changed_most() {
    let page =
        Page::compared("wide;f 5000\nnarrow;f 100\nrest 5000", "wide;f 5000\nnarrow;f 2100\nrest 5000");
    let frame = page.details(Target::Function { key: page.key("f") }, None).unwrap();
    assert_eq!((frame.stack[1].name.as_str(), frame.instance.inclusive.delta), ("narrow", 2000.0));
}
