//! The SVG as a picture. Its script is tested in a browser, in tests/svg.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::support::{Sandbox, folded, seeded, stacks};

#[derive(Clone, Debug)]
struct Frame {
    title: String,
    label: Option<String>,
    fill: String,
    x: f64,
    y: f64,
    width: f64,
}

impl Frame {
    fn name(&self) -> &str {
        self.title.lines().next().unwrap().rsplit_once(" (").unwrap().0
    }
}

/// Parses as strict XML.
fn frames(svg: &str) -> Vec<Frame> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let frame = |title: roxmltree::Node<'_, '_>| {
        let rect = title.next_sibling_element().unwrap();
        let [x, y, width] = ["x", "y", "width"].map(|name| rect.attribute(name).unwrap().parse().unwrap());
        let label = rect.next_sibling_element().and_then(|text| text.text()).map(str::to_owned);
        Frame {
            title: title.text().unwrap().to_owned(),
            label,
            fill: rect.attribute("fill").unwrap().into(),
            x,
            y,
            width,
        }
    };
    document.descendants().filter(|node| node.has_tag_name("title")).map(frame).collect()
}

fn draw(profile: &str, options: &str) -> Vec<Frame> {
    frames(&Sandbox::with(&[("p", profile)]).run(&format!("svg p {options}")).text())
}

fn diff(baseline: &str, current: &str, options: &str) -> BTreeMap<String, Frame> {
    let svg = Sandbox::with(&[("a", baseline), ("b", current)]).run(&format!("diff a b {options}")).text();
    frames(&svg).into_iter().map(|frame| (frame.name().to_owned(), frame)).collect()
}

/// The weight of every call path, worked out naively, with `(self)` and `(deeper)` as steps.
fn expected_paths(stacks: &[(Vec<String>, u32)], max_depth: usize) -> BTreeMap<Vec<String>, f64> {
    let mut paths = BTreeMap::new();
    for (names, weight) in stacks {
        let mut path = names.clone();
        if max_depth > 0 && names.len() > max_depth {
            path.splice(max_depth.., ["(deeper)".to_owned()]);
        } else if stacks.iter().any(|(other, _)| other.len() > names.len() && other.starts_with(names)) {
            path.push("(self)".to_owned());
        }
        (0..=path.len())
            .for_each(|end| *paths.entry(path[..end].to_vec()).or_default() += f64::from(*weight));
    }
    paths
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn widths_are_weights_and_children_tile_their_parent(
        stacks in stacks(),
        width in 100..3000_u32,
        max_depth in 0..6_usize,
        inverted: bool,
    ) {
        let options = format!("--min-width 0 --width {width} --max-depth {max_depth} {}", if inverted { "--inverted" } else { "" });
        let frames = draw(&folded(&stacks), &options);
        let mut expected = expected_paths(&stacks, max_depth);
        let scale = f64::from(width - 20) / expected[&Vec::new()];
        let step = if inverted { 16.0 } else { -16.0 };
        let mut pending = vec![(&frames[0], Vec::new())];
        while let Some((parent, path)) = pending.pop() {
            prop_assert!((parent.width - expected.remove(&path).unwrap() * scale).abs() < 0.002, "{path:?}");
            let is_within = |frame: &&Frame| (parent.x..parent.x + parent.width).contains(&(frame.x + frame.width / 2.0));
            let children: Vec<_> = frames.iter().filter(|frame| frame.y == parent.y + step).filter(is_within).collect();
            let mut edge = parent.x;
            for child in &children {
                prop_assert!((child.x - edge).abs() < 0.0015);
                edge = child.x + child.width;
                pending.push((child, [&path[..], &[child.name().to_owned()]].concat()));
            }
            prop_assert!(children.is_empty() || (edge - parent.x - parent.width).abs() < 0.0015);
            prop_assert!(children.is_sorted_by(|a, b| a.width > b.width - 0.002));
        }
        prop_assert!(expected.is_empty(), "not drawn: {expected:?}");
    }

    #[test]
    fn the_order_of_stacks_changes_no_byte(
        (stacks, shuffled) in stacks().prop_flat_map(|stacks| (Just(stacks.clone()), Just(stacks).prop_shuffle())),
    ) {
        // Few distinct weights make ties, and tenths make sums that depend on their order.
        let text = |stacks: &[(Vec<String>, u32)]| -> String {
            stacks.iter().map(|(names, weight)| format!("{} 0.{}\n", names.join(";"), 1 + weight % 3)).collect()
        };
        let sandbox = Sandbox::with(&[("first", &text(&stacks)), ("second", &text(&shuffled))]);
        prop_assert_eq!(sandbox.run("svg first").text(), sandbox.run("svg second").text());
    }
}

#[test]
fn any_name_stays_text() {
    let names = ["</title><script>alert(1)</script>", "a&amp]]><!--", "nul\0esc\x1b\u{ffff}", "\"'日本語"];
    let frames = draw(&format!("{} 1\n", names.join(";")), "--title <b>&");
    let drawn: Vec<_> = frames[1..].iter().map(Frame::name).collect();
    assert_eq!(drawn, [names[0], names[1], r"nul\u{0}esc\u{1b}\u{ffff}", names[3]]);
}

#[test]
fn names_are_tidied_with_the_original_in_the_tooltip() {
    let tidied = &draw("array5Array3set 1234\n", "")[1];
    assert_eq!(tidied.title, "array::Array::set (1,234, 100.0%)\nrecorded as array5Array3set");
    assert_eq!(tidied.label.as_deref(), Some("array::Array::set"));
    assert_eq!(draw("array5Array3set 1\n", "--raw-names")[1].name(), "array5Array3set");
    assert_eq!(draw("f 1\n", "--no-labels")[1].label, None);
}

#[test]
fn narrow_frames_are_left_out_and_narrow_labels_cut() {
    // Of 1,380 pixels, `thin` gets 0.1, `thinner` 0.05 and `a_long_name` 50, which holds six characters.
    let frames = draw("wide 26597\na_long_name 1000\nthin 2\nthinner 1\n", "");
    assert_eq!(frames.iter().map(Frame::name).collect::<Vec<_>>(), ["all", "wide", "a_long_name", "thin"]);
    assert_eq!([frames[2].label.as_deref(), frames[3].label.as_deref()], [Some("a_lon…"), None]);
}

#[test]
fn a_label_loses_its_import_path_first() {
    // 138 pixels hold 18 characters.
    let frames = draw("rest 9\nexample.com/shop/search.Find 1\n", "");
    assert_eq!(frames[2].label.as_deref(), Some("search.Find"));
}

#[test]
fn the_warm_palette_runs_from_dark_red_to_yellow() {
    let stacks: String = (0..50).map(|number| format!("f{number} 1\n")).collect();
    for frame in &draw(&stacks, "")[1..] {
        let channels = frame.fill.trim_matches(['r', 'g', 'b', '(', ')']).split(',');
        let [red, green, blue] = channels.map(|it| it.parse().unwrap()).collect::<Vec<f64>>()[..] else {
            panic!()
        };
        let along = green / 230.0;
        assert!((red - 205.0 - 50.0 * along).abs() <= 1.0 && (blue - 55.0 * along).abs() <= 1.0, "{frame:?}");
    }
}

#[test]
fn a_diff_says_when_functions_only_moved() {
    let sandbox = Sandbox::with(&[("a", "f (x.py:1) 5\n"), ("b", "f (x.py:8) 5\n")]);
    let exact = sandbox.run("diff a b --match exact").text();
    assert!(exact.contains("Some functions only moved") && frames(&exact)[1].title.contains("\nmoved:"));
    assert!(!sandbox.run("diff a b").text().contains("moved"));
}

#[test]
fn a_function_has_one_colour() {
    let frames = draw("f;g 2\ng 1\n", "");
    assert!(frames[2].fill == frames[3].fill && frames[1].fill != frames[2].fill, "{frames:?}");
    let frames = draw("f (x.py:1);g (x.py:5);h (y.py:1) 1\n", "--palette module");
    assert!(frames[1].fill == frames[2].fill && frames[2].fill != frames[3].fill, "{frames:?}");
}

#[test]
fn a_stack_of_100_000_frames_is_drawn_whole() {
    let deep = format!("{}leaf 1\n", "f;".repeat(99_999));
    assert_eq!(draw(&deep, "").len(), 34);
    assert_eq!(
        Sandbox::with(&[("p", &deep)]).run("svg p --max-depth 0").text().matches("<title>").count(),
        100_001
    );
}

#[test]
fn a_diff_is_red_blue_and_white_scaled_to_the_largest_change() {
    let frames = diff("up 10\ndown 30\nsame 10\n", "up 50\ndown 10\nsame 10\n", "--metric absolute");
    let fills = ["up", "down", "same"].map(|name| &*frames[name].fill);
    assert_eq!(fills, ["rgb(255,0,0)", "rgb(105,105,255)", "rgb(255,255,255)"]);
    assert_eq!(frames["up"].title, "up (50, 71.4%; +40, +51.4 pp, +400.0%; baseline 10)");
    assert!((frames["up"].width - 1380.0 * 50.0 / 70.0).abs() < 0.002);
}

#[test]
fn a_parent_is_coloured_by_its_children_and_a_share_that_only_made_way_is_quiet() {
    let frames = diff("p;a 5\np;b 5\nq 10\n", "p;a 15\np;b 15\nq 10\n", "");
    assert_eq!([&frames["p"].fill, &frames["q"].fill], ["rgb(255,0,0)", "rgb(255,255,255)"]);
    assert!(frames["p"].title.contains("+20, +25.0 pp") && frames["q"].title.contains("0, -25.0 pp"));
}

#[test]
fn combined_widths_show_what_vanished() {
    let (baseline, current) = ("gone 30\nkept 5\n", "kept 5\n");
    assert!(!diff(baseline, current, "").contains_key("gone"));
    assert_eq!(diff(baseline, current, "--widths combined")["gone"].width, 1035.0);
}

#[test]
fn a_diff_names_both_sides_and_an_empty_one_has_nothing_red() {
    let sandbox = Sandbox::with(&[("old.txt", "f 5\n"), ("new.txt", "f 0\n")]);
    let svg = sandbox.run("diff old.txt new.txt").text();
    assert!(["baseline: old.txt", "current: new.txt", "No samples"].iter().all(|words| svg.contains(words)));
    let combined = sandbox.run("diff old.txt new.txt --widths combined").text();
    assert!(
        !combined.contains("NaN") && frames(&combined).iter().all(|frame| frame.fill == "rgb(255,255,255)")
    );
}
