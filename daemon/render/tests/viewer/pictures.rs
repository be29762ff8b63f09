//! An exported SVG holds what is on the screen.

use flameline_analysis::{Span, Width};
use flameline_render::viewer::{Picture, View};

use crate::support::{Page, timed};

/// Each frame's name and width in per cent, in the file's order.
fn exported(page: &Page, left: f64, right: f64) -> String {
    let mut svg = Vec::new();
    page.viewer.write_svg(&mut svg, &Picture { scene: page.scene.clone(), left, right }).unwrap();
    let frame = regex::Regex::new(r#"<title>(\S+) [^<]*</title><rect [^>]* width="([\d.]+)""#).unwrap();
    let spell =
        |found: regex::Captures| format!("{} {:.0}", &found[1], found[2].parse::<f64>().unwrap() / 13.8);
    frame.captures_iter(&String::from_utf8(svg).unwrap()).map(spell).collect::<Vec<_>>().join(", ")
}

fn page(view: View) -> Page {
    Page::timeline(timed("m;b 10\nm;a;libX 60\nm;b 30")).with(|scene| scene.view = view)
}

#[test]
fn the_view_and_its_zoom() {
    assert_eq!(exported(&page(View::Aggregated), 0.0, 1.0), "all 100, m 100, a 60, libX 60, b 40");
    assert_eq!(exported(&page(View::Aggregated), 0.0, 0.6), "all 100, m 100, a 100, libX 100");
    assert_eq!(exported(&page(View::Timeline), 0.0, 1.0), "main 100, m 100, b 10, a 60, libX 60, b 30");
    assert_eq!(exported(&page(View::Sandwich).centred_on("a"), 0.0, 1.0), "a 100, libX 100, m 100");
}

#[test]
fn what_narrows_or_turns_it() {
    let span = Some(Span { start: 0.0, end: 40.0 });
    let narrowed =
        page(View::Aggregated).with(|it| (it.span, it.only_my_code, it.bottom_up) = (span, true, true));
    assert_eq!(exported(&narrowed, 0.0, 1.0), "all 100, a 75, m 75, b 25, m 25");
    let by_baseline = Page::compared("a 80\nb 20", "a 10\nb 90").with(|it| it.widths = Width::Baseline);
    assert_eq!(exported(&by_baseline, 0.0, 1.0), "all 100, a 80, b 20");
}
