use crate::sketch::*;

/// Functions of `a.js` as `name line col weight`, apart by commas. `_` is an anonymous one.
fn paired(baseline: &str, current: &str) -> Vec<(u32, u32)> {
    let text = |functions: &str| -> String {
        let line = |function: &str| {
            let [name, line, col, weight] = function.split_whitespace().collect::<Vec<_>>()[..] else {
                panic!("{function} needs four fields")
            };
            format!("main;{}|a.js|{line}|{col} {weight}\n", name.trim_matches('_'))
        };
        functions.split(',').map(line).collect()
    };
    pairs_either_way(&text(baseline), &text(current))
}

fn pairs_either_way(baseline: &str, current: &str) -> Vec<(u32, u32)> {
    let forward = pairs(&follow(baseline, current));
    let mut backward: Vec<_> = pairs(&follow(current, baseline)).iter().map(|&(a, b)| (b, a)).collect();
    backward.sort_unstable();
    assert_eq!(forward, backward, "swapping the sides changed the pairs");
    forward
}

#[test]
fn a_shift_is_followed_even_when_it_lands_one_closure_on_another() {
    assert_eq!(
        paired("_ 3 5 1, _ 10 5 2, _ 17 5 3", "_ 10 5 1, _ 17 5 2, _ 24 5 3"),
        [(1, 1), (2, 2), (3, 3)]
    );
    assert_eq!(paired("f 1 1 9, _ 3 5 1, _ 10 5 2", "f 8 1 9, _ 10 5 1"), [(1, 1), (9, 9)]);
}

#[test]
fn a_closure_moves_with_the_function_around_it() {
    let baseline = "f 10 1 8, _ 12 5 1, g 30 1 9, _ 33 5 2";
    let current = "g 10 1 9, _ 13 5 2, f 40 1 8, _ 42 5 1";
    assert_eq!(paired(baseline, current), [(1, 1), (2, 2), (8, 8), (9, 9)]);
}

#[test]
fn in_unchanged_code_closures_sampled_on_one_side_each_stay_apart() {
    assert_eq!(paired("f 10 1 8, _ 12 5 1, g 30 1 9", "f 10 1 8, _ 20 5 2, g 30 1 9"), [(8, 8), (9, 9)]);
}

#[test]
fn a_closure_between_two_edits_pairs_by_its_column_and_callers() {
    assert_eq!(
        paired("f 10 1 8, _ 12 5 1, g 30 1 9", "f 10 1 8, _ 14 5 1, g 37 1 9"),
        [(1, 1), (8, 8), (9, 9)]
    );
    assert_eq!(paired("f 10 1 8, _ 12 5 1, g 30 1 9", "f 10 1 8, _ 14 9 2, g 37 1 9"), [(8, 8), (9, 9)]);
}

#[test]
fn a_closure_that_could_be_either_of_two_stays_unpaired() {
    let current = "f 10 1 8, _ 12 5 2, _ 17 5 3, g 35 1 9";
    assert_eq!(paired("f 10 1 8, _ 12 5 1, g 30 1 9", current), [(8, 8), (9, 9)]);
}

#[test]
fn same_named_methods_pair_in_order() {
    assert_eq!(paired("cost 4 7 1, cost 12 7 2", "cost 8 7 1, cost 19 7 2"), [(1, 1), (2, 2)]);
    assert_eq!(paired("cost 4 7 1, cost 12 7 2", "cost 8 9 1, cost 19 3 2"), [(1, 1), (2, 2)]);
}

#[test]
fn a_method_that_one_side_did_not_sample_does_not_shift_its_same_named() {
    let baseline = "a 2 3 7, run 5 3 1, b 20 3 8, run 25 3 2";
    let current = "a 6 3 7, b 24 3 8, run 29 3 2, run 60 3 3";
    assert_eq!(paired(baseline, current), [(2, 2), (7, 7), (8, 8)]);
}

#[test]
fn a_sole_name_cannot_jump_between_stretches_that_kept_their_length() {
    let unchanged: String = (1..=8).map(|n| format!("f{n} {} 3 9, ", n * 10)).collect();
    let found = paired(&format!("{unchanged}run 15 3 1"), &format!("{unchanged}run 55 3 2"));
    assert_eq!(found, [(9, 9); 8]);
}

/// Eight functions, with `added` more lines above each.
fn landmarks(added: u32) -> String {
    (1..=8).map(|n| format!("f{n}|a.js|{}|3 9\n", n * (10 + added))).collect()
}

#[test]
fn a_sole_name_that_passed_others_must_keep_its_callers() {
    let moved = |caller: &str| {
        let baseline = landmarks(0) + "parse;run|a.js|15|3 1";
        pairs(&follow(&baseline, &format!("{}{caller};run|a.js|75|3 2", landmarks(2)))).contains(&(1, 2))
    };
    assert!(moved("parse"));
    assert!(!moved("render"));
}

#[test]
fn a_closure_on_an_edited_line_is_known_by_its_calls() {
    let edited = |callee: &str| {
        let side = |col: u32, callee: &str| {
            format!("f|a.js|10|1;|a.js|12|{col} {col}\nf|a.js|10|1;|a.js|12|{col};{callee} 0.5")
        };
        pairs(&follow(&side(20, "test"), &side(25, callee))).contains(&(20, 25))
    };
    assert!(edited("test"));
    assert!(!edited("format"));
}

/// Each side is some lines and one more stack. Whether the leaves of those two stacks are paired.
fn pairs_leaves(baseline: [&str; 2], current: [&str; 2]) -> bool {
    let side = |[others, leaf]: [&str; 2], weight: u32| format!("{others}\n{leaf} {weight}");
    pairs_either_way(&side(baseline, 1), &side(current, 2)).contains(&(1, 2))
}

#[test]
fn a_sole_name_that_moved_inside_an_unedited_stretch_must_keep_its_callers() {
    let unchanged = landmarks(0);
    let moved = |leaf| pairs_leaves([&unchanged, "parse;run|a.js|12|3"], [&unchanged, leaf]);
    assert!(moved("parse;run|a.js|17|3"));
    assert!(!moved("render;run|a.js|17|3"));
}

#[test]
fn far_from_a_landmark_the_same_distance_needs_the_same_callers() {
    let (baseline, current) = ("f|a.js|10|1 9\ng|a.js|900|1 8", "f|a.js|10|1 9\ng|a.js|950|1 8");
    let at = |line: u32, caller: &str| {
        let leaf = |caller: &str| format!("{caller};|a.js|{line}|5");
        pairs_leaves([baseline, &leaf("parse")], [current, &leaf(caller)])
    };
    assert!(at(110, "render"));
    assert!(!at(111, "render"));
    assert!(at(111, "parse"));
}

#[test]
fn same_named_with_different_callees_do_not_pair_by_order() {
    let calling = |callee: &str| {
        let baseline = "f|a.js|10|1 9\ng|a.js|30|1 8\nmain;|a.js|12|5;test 0.5";
        let current = format!("f|a.js|10|1 9\ng|a.js|37|1 8\nmain;|a.js|14|5;{callee} 0.5");
        pairs_leaves([baseline, "main;|a.js|12|5"], [&current, "main;|a.js|14|5"])
    };
    assert!(calling("test"));
    assert!(!calling("format"));
}

#[test]
fn a_method_in_another_column_is_known_by_its_stretch_and_a_callee() {
    let calling = |callee: &str| {
        let baseline = "f|a.js|10|1 9\ng|a.js|30|1 8\nmain;run|a.js|50|7 7\nmain;run|a.js|12|7;test 0.5";
        let current = format!("f|a.js|10|1 9\ng|a.js|37|1 8\nmain;run|a.js|14|13;{callee} 0.5");
        pairs_leaves([baseline, "main;run|a.js|12|7"], [&current, "main;run|a.js|14|13"])
    };
    assert!(calling("test"));
    assert!(!calling("format"));
}
