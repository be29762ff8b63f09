use flameline_source::{Place, Toolchains};

use crate::checkout::{Checkout, defined, slashed};

/// Where a jump to `recorded` lands, from the folder that holds the workspace on.
fn jump(checkout: &Checkout, recorded: &str) -> Result<String, Vec<String>> {
    let toolchains = Toolchains {
        go_root: Some(checkout.beside("go")),
        go_module_cache: Some(checkout.beside("mod")),
        cargo_home: Some(checkout.beside("cargo")),
        rustup_home: Some(checkout.beside("rustup")),
        python_prefixes: vec![checkout.beside("python")],
    };
    let Place::Elsewhere(missing) = checkout.places(&[defined("f", recorded, 1)]).remove(0) else {
        panic!("{recorded}")
    };
    let found = checkout.with_locator(|locator| locator.find_outside(&missing, &toolchains))?;
    Ok(slashed(found.strip_prefix(checkout.beside("")).unwrap()))
}

#[test]
fn jumps_reach_dependencies_and_standard_libraries() {
    let cases = [
        ("example.com/Foo/x@v1.0.0/a.go", "mod/example.com/!foo/x@v1.0.0/a.go"),
        ("/home/dev/go/pkg/mod/example.com/!bar/y@v2.0.0/mod/b.go", "work/vendor/example.com/Bar/y/mod/b.go"),
        ("/ci/go/src/sort/sort.go", "go/src/sort/sort.go"),
        ("runtime/proc.go", "go/src/runtime/proc.go"),
        (
            "/rustc/abc123/library/core/src/cmp.rs",
            "rustup/toolchains/stable/lib/rustlib/src/rust/library/core/src/cmp.rs",
        ),
        (
            "/ci/.cargo/registry/src/index-1/regex-1.0.0/src/lib.rs",
            "cargo/registry/src/index-2/regex-1.0.0/src/lib.rs",
        ),
        (
            "/ci/env/lib/python3.9/site-packages/requests/api.py",
            "work/.venv/lib/python3.12/site-packages/requests/api.py",
        ),
        (r"C:\Python39\Lib\json\decoder.py", "python/lib/python3.12/json/decoder.py"),
        ("file:///ci/node_modules/acorn/dist/acorn.js", "work/node_modules/acorn/dist/acorn.js"),
    ];
    let checkout = Checkout::of(&[(".venv/pyvenv.cfg", "")]);
    cases.iter().for_each(|(_, local)| checkout.write(&format!("../{local}"), ""));
    for (recorded, local) in cases {
        assert_eq!(jump(&checkout, recorded).as_deref(), Ok(local), "{recorded}");
    }
    assert_eq!(
        jump(&checkout, &slashed(&checkout.beside("go/src/sort/sort.go"))).as_deref(),
        Ok("go/src/sort/sort.go")
    );
}

#[test]
fn a_failed_jump_says_what_was_tried() {
    let checkout = Checkout::of(&[]);
    let tried = jump(&checkout, "example.com/x@v1.0.0/a.go").unwrap_err();
    assert_eq!(tried[0], "a workspace file that ends like example.com/x@v1.0.0/a.go");
    assert!(
        tried.contains(&checkout.beside("mod/example.com/x@v1.0.0/a.go").display().to_string()),
        "{tried:?}"
    );
}
