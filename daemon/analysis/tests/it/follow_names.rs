use flameline_analysis::{Comparison, Matching, Options};

use crate::sketch::*;

fn is_paired(baseline: &str, current: &str) -> bool {
    pairs(&follow(&format!("{baseline} 1"), &format!("{current} 2"))) == [(1, 2)]
}

#[test]
fn build_noise_is_seen_through() {
    let alike = [
        ("app::run::h0123456789abcdef", "app::run::hfedcba9876543210"),
        ("_ZN3app3run17h0123456789abcdefE", "_ZN3app3run17hfedcba9876543210E.llvm.1234"),
        ("_RNvCs1234_3app3run", "_RNvCsabcd_3app3run"),
        ("inflate.isra.0", "inflate.constprop.1.cold"),
        ("parse(int) [clone .part.0]", "parse(int)"),
        ("C$$Lambda$12/0x7f01.run", "C$$Lambda$57/0x7f99.run"),
        ("C$$Lambda$82+0x00007f8c20008000.102065302.run()V", "C$$Lambda+0x00007f1100001000.77.run()V"),
        ("C.lambda$plan$0(I)V", "C.lambda$plan$3(I)V"),
        ("jdk.proxy1.$Proxy12.call", "jdk.proxy1.$Proxy40.call"),
        ("main.F[...]|a.go|3", "main.F[go.shape.int]|a.go|3"),
        ("main.(*T[go.shape.[]uint8]).Get", "main.(*T[...]).Get"),
        ("main.f.func1|a.go|7", "main.main.f.func1|a.go|7"),
        ("main.f.func1|a.go|7", "main.f.func2|a.go|12"),
        ("JS:*work", "JS:~work"),
        ("<function f at 0x7f01>", "<function f at 0x7f99>"),
    ];
    for (baseline, current) in alike {
        assert!(is_paired(baseline, current), "{baseline} and {current}");
    }
}

#[test]
fn different_functions_stay_apart() {
    let unlike = [
        ("_Z3addii", "_Z3adddd"),
        ("C.cost(I)I", "C.cost(J)I"),
        ("A$$Lambda$1/0x01.run", "B$$Lambda$1/0x01.run"),
        ("C.lambda$plan$0()V", "C.lambda$ship$0()V"),
        ("main.f.func1|a.go|7", "main.g.func1|a.go|7"),
        ("Cache.cold|a.py|3", "Cache|a.py|3"),
        ("step1", "step2"),
        ("0x1a2b", "0x1a2b"),
        ("0x1a2b in app@11111111", "0x1a2b in app@22222222"),
        ("t|app.js|1|900", "t|app.js|1|4000"),
    ];
    for (baseline, current) in unlike {
        assert!(!is_paired(baseline, current), "{baseline} and {current}");
    }
}

#[test]
fn copies_that_a_compiler_made_are_one_function() {
    assert_eq!(pairs(&follow("f.part.0 1\nf;f.cold 2", "f 4")), [(3, 4)]);
}

#[test]
fn generated_classes_are_told_apart_by_what_they_call() {
    let comparison = follow(
        "C$$Lambda$1/0x01.run;C.load 1\nC$$Lambda$2/0x02.run;C.save 2",
        "C$$Lambda$7/0x07.run;C.save 20\nC$$Lambda$8/0x08.run;C.load 10",
    );
    let inclusive = |name| row(&comparison, name).inclusive.baseline;
    assert_eq!((inclusive("C$$Lambda$7/0x07.run"), inclusive("C$$Lambda$8/0x08.run")), (2.0, 1.0));
}

#[test]
fn a_lambda_inserted_above_does_not_take_anothers_place() {
    let comparison = follow("C.lambda$f$0;C.load 1", "C.lambda$f$0;C.audit 5\nC.lambda$f$1;C.load 1");
    assert_eq!(comparison.paired_with(id(&comparison, "C.lambda$f$1")), Some(identity("C.lambda$f$0")));
}

#[test]
fn a_sides_runs_agree_on_a_generated_class() {
    let runs = side([profile("C$$Lambda$1/0x01.run 2"), profile("C$$Lambda$1/0x02.run 4")]);
    let options = Options { matching: Some(Matching::Follow), normalize: None };
    let comparison = Comparison::new(Some(side([profile("C$$Lambda$1/0x03.run 1")])), runs, options).unwrap();
    assert_eq!(pairs(&comparison), [(1, 3)]);
}
