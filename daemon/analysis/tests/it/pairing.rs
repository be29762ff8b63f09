use flameline_analysis::{Comparison, Matching, Observed, Options};

use crate::sketch::*;

#[test]
fn exact_pairs_only_equal_identities() {
    let comparison = compare("f 1\nf| 2\nf||0 3\nf||0|0 4", "f||0|0 40\nf||0 30\nf| 20\nf 10\nf|a.js 50");
    assert_eq!(pairs(&comparison), [(1, 10), (2, 20), (3, 30), (4, 40)]);
}

#[test]
fn exact_says_what_follow_would_pair() {
    let comparison = compare("main|a.js|1 50\nf|a.js|5 50", "main|a.js|1 50\nf|a.js|9 30\ng|a.js|20 20");
    let flags = |frame| (row(&comparison, frame).observed, row(&comparison, frame).moved);
    assert_eq!(flags("f|a.js|5"), (Observed::NoLonger, true));
    assert_eq!(flags("f|a.js|9"), (Observed::Newly, true));
    assert_eq!(flags("g|a.js|20"), (Observed::Newly, false));
    assert_eq!(flags("main|a.js|1"), (Observed::Both, false));
    let message = warning(&comparison, "moved-functions").unwrap();
    assert!(message.contains("30.0% of the current weight and 50.0% of the baseline's"), "{message}");
}

#[test]
fn name_file_ignores_lines_and_warns_when_that_merges() {
    let name_file =
        |baseline, current| compare_profiles(profile(baseline), profile(current), Matching::NameFile);
    let moved = name_file("f|a.js|5 1", "f|a.js|9 2\nf|b.js|9 4");
    assert_eq!((pairs(&moved), warning(&moved, "merged-locations")), (vec![(1, 2)], None));

    let merged = name_file("f|a.js|5 1", "f|a.js|40;f|a.js|9 2\nf|a.js|40 4");
    assert_eq!(row(&merged, "f|a.js|9").inclusive.current, 6.0);
    assert!(warning(&merged, "merged-locations").is_some());
}

#[test]
fn a_pair_that_is_not_exact_is_disclosed() {
    let comparison = follow("f|a.js|5 1\ng|a.js|2 1", "f|a.js|9 2\ng|a.js|2 1");
    assert_eq!(comparison.paired_with(id(&comparison, "f|a.js|9")), Some(identity("f|a.js|5")));
    assert_eq!(comparison.paired_with(id(&comparison, "g|a.js|2")), None);
}

#[test]
fn follow_gathers_executing_lines_in_a_single_profile_too() {
    let options = Options { matching: Some(Matching::Follow), normalize: None };
    let comparison =
        Comparison::new(None, side([executing("f|a.py|3 5\nf|a.py|3;f|a.py|2 5")]), options).unwrap();
    assert_eq!(comparison.rows().len(), 1);
    assert_eq!(row(&comparison, "f|a.py|2").inclusive.current, 10.0);
    assert_eq!(warning(&comparison, "merged-locations"), None);
}

#[test]
fn same_named_that_executing_lines_cannot_tell_apart_share_a_row_and_warn_if_it_changed() {
    let lines = || executing("run|a.py|3 1\nrun|a.py|4 2\nrun|a.py|40 4");
    let comparison = compare_profiles(lines(), lines(), Matching::Follow);
    assert_eq!(pairs(&comparison), [(7, 7)]);
    assert!(row(&comparison, "run|a.py|3").merged);
    assert_eq!(warning(&comparison, "merged-locations"), None);
    let slower = executing("run|a.py|3 100\nrun|a.py|4 2\nrun|a.py|40 4\nrest|a.py|60 50");
    let before = executing("run|a.py|3 1\nrun|a.py|4 2\nrun|a.py|40 4\nrest|a.py|60 50");
    assert!(warning(&compare_profiles(before, slower, Matching::Follow), "merged-locations").is_some());
}

#[test]
fn an_exporter_with_one_function_for_each_sampled_line_is_gathered() {
    let exported = |text| {
        let mut profile = profile(text);
        for frame in &mut profile.frames {
            frame.line = profile.functions[frame.function.index()].line.map(|line| line as u32);
        }
        profile
    };
    let comparison =
        compare_profiles(exported("f|a.rb|2 1\nf|a.rb|3 2"), exported("f|a.rb|9 4"), Matching::Follow);
    assert_eq!(pairs(&comparison), [(3, 4)]);
}
