use flameline_symbols::names::{contains, tidy};

#[test]
fn symbols_are_demangled() {
    assert_eq!(tidy("_Z4betav"), "beta()");
    assert_eq!(tidy("_Z4betav@plt"), "beta()@plt");
    assert_eq!(tidy("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
    assert_eq!(tidy("_RNvNtCs1234_7mycrate3foo3bar"), "mycrate::foo::bar");
    assert_eq!(
        tidy("core::ptr::_$LT$impl$u20$$BP$mut$u20$T$GT$::offset::h83331dc01d57b6ff"),
        "core::ptr::<impl *mut T>::offset"
    );
}

#[test]
fn lengths_are_checked_before_underscores_are_folded() {
    assert_eq!(tidy("array5Array3set"), "array::Array::set");
    assert_eq!(tidy("app4demo13run__workload"), "app::demo::run_workload");
    assert_eq!(tidy("app::demo::build__strings"), "app::demo::build_strings");
}

#[test]
fn v8s_tier_prefixes_are_dropped() {
    for name in ["JS:*f", "JS:~f", "JS:^f", "JS:+f", "JS:*'f", "LazyCompile:*f"] {
        assert_eq!(tidy(name), "f", "{name}");
    }
    assert_eq!(tidy("JS:~"), "(anonymous)");
}

#[test]
fn a_jvm_descriptor_reads_as_parameters() {
    assert_eq!(tidy("shop.Planner.forecast([[IJ)D"), "shop.Planner.forecast(int[][], long)");
    assert_eq!(tidy("Main.main([Ljava/lang/String;)V"), "Main.main(String[])");
    assert_eq!(tidy("Cart.items()Ljava/util/List;"), "Cart.items()");
}

#[test]
fn names_that_only_look_mangled_stay() {
    let kept = [
        "sha256_finalize",
        "utf16le",
        "base64encode",
        "vec3add",
        "utf8Validate",
        "array5Array4set",
        "____runtime__main",
        "__init__",
        "Parser.__init__",
        "_Parser__private",
        "__GI___libc_free",
        "_Zebra",
        "_Render",
        "größe2é",
        "JS::Call",
        "Script:main",
        "f(I)",
        "main.(*T).F",
        "f(int)é",
    ];
    for name in kept {
        assert_eq!(tidy(name), name);
    }
}

#[test]
fn an_empty_name_reads_as_anonymous() {
    assert_eq!(tidy(""), "(anonymous)");
}

#[test]
fn a_pattern_matches_either_form() {
    for pattern in ["walk_tree", "walk__tree", "demo::walk", "4demo10", "demo::walk__tree"] {
        assert!(contains("app4demo10walk__tree", pattern), "{pattern}");
    }
    assert!(!contains("app4demo10walk__tree", "Walk"));
}
