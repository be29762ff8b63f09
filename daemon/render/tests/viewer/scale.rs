//! An answer's size depends on the window, and nothing recurses on depth.

use flameline_render::viewer::{Target, View, ViewRequest, ViewResponse, Window};

use crate::support::{Page, WHOLE, rows_of, timed};

fn many_functions() -> String {
    (0..20_000).map(|n| format!("main;a{};b{};c{n} 1\n", n % 7, n % 311)).collect()
}

#[test]
fn frames_too_narrow_to_see_become_dust_until_they_are_zoomed_to() {
    let page = Page::alone("wide 9998\nx 1\ny 1");
    assert_eq!(page.rows()[1], "wide 0-100");
    let close = page.viewport(Window { left: 0.9998, ..WHOLE }, "");
    assert!(rows_of(&close)[1].ends_with("x 0-50, y 50-100"));
}

#[test]
fn a_message_stays_small_in_every_view() {
    let mut page = Page::timeline(timed(&many_functions()));
    for view in [View::Aggregated, View::Timeline, View::Sandwich, View::Radial] {
        page.scene.view = view;
        let viewport = page.viewport(Window { pixels: 4000.0, ..WHOLE }, "c1");
        let bytes = serde_json::to_string(&viewport).unwrap().len();
        assert!(!viewport.frames.label.is_empty() && bytes < 150_000, "{view:?}: {bytes}");
    }
}

#[test]
fn a_search_reaches_a_frame_that_is_too_narrow_to_draw() {
    let found =
        Page::alone(&many_functions()).details(Target::Match { search: "c19999".into(), index: 0 }, None);
    assert_eq!(found.map(|frame| (frame.name, frame.row)), Some(("c19999".into(), 4)));
}

#[test]
fn a_very_deep_stack_is_sent_a_few_rows_at_a_time() {
    let frames: Vec<_> = (1..=7000).map(|depth| format!("f{depth}")).collect();
    let mut page = Page::timeline(timed(&format!("{} 1", frames.join(";"))));
    for view in [View::Aggregated, View::Timeline] {
        page.scene.view = view;
        let viewport = page.viewport(Window { first_row: 6999, ..WHOLE }, "");
        assert_eq!(rows_of(&viewport), ["f6999 0-100", "f7000 0-100"]);
        assert_eq!(page.at(7000, 0.5).address.path.len(), 7000);
        let scene = page.scene.clone();
        let request = ViewRequest::Minimap { scene, pixels: 500.0, bands: 20, search: String::new() };
        let ViewResponse::Minimap(minimap) = page.ask(request) else { panic!("not a minimap") };
        assert_eq!((minimap.shapes.row.len(), minimap.bottom_row), (20, 7000));
    }
}
