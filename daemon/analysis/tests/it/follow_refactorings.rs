//! Renamed functions and moved files, and the pairing that applies when none is chosen.

use flameline_analysis::{Comparison, Matching, Options};

use crate::sketch::{follow, pairs, profile, side, warning};

const BEFORE: &str = "
    main|a.js|1;load|a.js|10 1
    main|a.js|1;rank|a.js|20 2
    main|a.js|1;save|a.js|30 3";

#[test]
fn a_function_with_a_new_name_in_its_old_place_is_paired() {
    let after = "main|a.js|1;load|a.js|12 10\nmain|a.js|1;order|a.js|22 20\nmain|a.js|1;save|a.js|32 30";
    assert_eq!(pairs(&follow(BEFORE, after)), [(1, 10), (2, 20), (3, 30)]);
}

#[test]
fn a_new_function_elsewhere_or_with_another_caller_is_no_rename() {
    let rest = "main|a.js|1;load|a.js|10 10\nmain|a.js|1;save|a.js|30 30";
    for new in ["main|a.js|1;order|a.js|40 20", "main|a.js|1;load|a.js|10;order|a.js|20 20"] {
        assert_eq!(pairs(&follow(BEFORE, &format!("{rest}\n{new}"))), [(1, 10), (3, 30)], "{new}");
    }
}

#[test]
fn a_file_with_the_same_functions_and_callers_was_moved() {
    let side = |file: &str, step: u32| {
        format!("main|m.js|1;load|{file}|1 {step}\nmain|m.js|1;rank|{file}|9 {}", 2 * step)
    };
    assert_eq!(pairs(&follow(&side("src/a.js", 1), &side("lib/b.js", 10))), [(1, 10), (2, 20)]);
    let twice = format!("{}\n{}", side("lib/b.js", 10), side("lib/c.js", 100));
    assert_eq!(pairs(&follow(&side("src/a.js", 1), &twice)), []);
}

#[test]
fn by_default_identity_is_exact_until_code_moves() {
    let compare = |current: &str| {
        Comparison::new(Some(side([profile(BEFORE)])), side([profile(current)]), Options::default()).unwrap()
    };
    assert_eq!(compare(BEFORE).matching(), Matching::Exact);
    let moved = compare(&BEFORE.replace("|30", "|33"));
    assert_eq!((moved.matching(), pairs(&moved)), (Matching::Follow, vec![(1, 1), (2, 2), (3, 3)]));
    assert_eq!(warning(&moved, "moved-functions"), None);
}
