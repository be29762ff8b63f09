use crate::sketch::*;

/// Each side has one `f` in each file, weighing its place in the list: 1, 2, 3 against 10, 20, 30.
fn paired_files(baseline: &[&str], current: &[&str]) -> Vec<(u32, u32)> {
    let text = |files: &[&str], step: usize| -> String {
        files.iter().enumerate().map(|(index, file)| format!("f|{file}|1 {}\n", (index + 1) * step)).collect()
    };
    pairs(&follow(&text(baseline, 1), &text(current, 10)))
}

#[test]
fn one_file_is_found_under_any_spelling() {
    let alike = [
        ("/old/a.js", "/new/a.js"),
        ("file:///srv/my%20app/a.js", "/home/dev/shop/a.js"),
        (r"C:\ci\src\a.js", "/home/dev/src/a.js"),
        (r"C:\app\a.js", "file:///c:/app/a.js"),
        ("example.com/shop/search/a.go", "/home/dev/shop/search/a.go"),
        ("a.py", "/app/pkg/a.py"),
        ("http://localhost:3000/a.js?v=1", "http://localhost:4000/a.js?v=2"),
        ("/old/dist/main.3f2a1b9c.js", "/new/dist/main.77aa0c1d.js"),
        ("/assets/index-BxKaZqLm.js", "/assets/index-D3f_9aXq.js"),
        ("/go/pkg/mod/example.com/x@v1.0.0/a.go", "/home/me/go/pkg/mod/example.com/x@v1.2.3/a.go"),
        ("/a/.cargo/registry/src/one/serde-1.0.1/src/de.rs", "/b/registry/src/two/serde-1.0.9/src/de.rs"),
        ("/rustc/0123abc/library/core/src/fmt.rs", "/rustc/fedc987/library/core/src/fmt.rs"),
        ("/app/.venv/lib/python3.11/site-packages/x/a.py", "/usr/lib/python3/dist-packages/x/a.py"),
        ("/usr/lib/python3.11/json/decoder.py", "/usr/local/lib/python3.12/json/decoder.py"),
        (
            "/a/node_modules/.pnpm/x@1.0.0/node_modules/x/i.js",
            "/b/node_modules/.pnpm/x@2.0.0/node_modules/x/i.js",
        ),
    ];
    for (baseline, current) in alike {
        assert_eq!(paired_files(&[baseline], &[current]), [(1, 10)], "{baseline} and {current}");
    }
}

#[test]
fn different_files_stay_apart() {
    let unlike = [
        ("/app/a.js", "/app/b.js"),
        ("/app/chunk-renderer.js", "/app/chunk-settings.js"),
        ("/app/utils.py", "/usr/lib/python3.11/site-packages/x/utils.py"),
        ("/app/node_modules/x/index.js", "/app/node_modules/y/index.js"),
        ("/env/site-packages/x/lib/utils.py", "/env/site-packages/y/lib/utils.py"),
    ];
    for (baseline, current) in unlike {
        assert_eq!(paired_files(&[baseline], &[current]), [], "{baseline} and {current}");
    }
}

#[test]
fn same_name_files_pair_by_their_place_under_the_roots() {
    let baseline = ["/old/utils.py", "/old/a/utils.py", "/old/b/utils.py"];
    let current = ["/x/new/b/utils.py", "/x/new/utils.py", "/x/new/a/utils.py"];
    assert_eq!(paired_files(&baseline, &current), [(1, 20), (2, 30), (3, 10)]);
}

#[test]
fn sibling_folders_of_one_checkout_are_not_two_checkouts() {
    for [old, new] in [["/old/", "/new/"], ["/app/", "/app/"], ["", ""]] {
        let baseline = ["src/main.py", "mysql/base.py", "mysql/query.py"].map(|file| format!("{old}{file}"));
        let current = ["src/main.py", "sqlite/base.py", "sqlite/query.py"].map(|file| format!("{new}{file}"));
        let [baseline, current] = [&baseline, &current].map(|files| files.each_ref().map(String::as_str));
        assert_eq!(paired_files(&baseline, &current), [(1, 10)], "under {old}");
    }
}

#[test]
fn the_checkout_and_the_toolchain_move_apart() {
    let baseline = ["/srv/ci/main.go", "/usr/local/go/src/runtime/proc.go"];
    let current = ["/home/dev/shop/main.go", "/home/dev/sdk/go1.26/src/runtime/proc.go"];
    assert_eq!(paired_files(&baseline, &current), [(1, 10), (2, 20)]);
}

#[test]
fn a_shared_library_does_not_hide_a_second_checkout() {
    let library = "/home/dev/.venv/lib/python3.11/site-packages/x/a.py";
    assert_eq!(
        paired_files(&["/home/dev/old/m.py", library], &["/home/dev/new/m.py", library]),
        [(1, 10), (2, 20)]
    );
}

#[test]
fn a_file_with_two_candidates_stays_unpaired() {
    assert_eq!(paired_files(&["/old/pkg/a.go"], &["/one/pkg/a.go", "/two/pkg/a.go"]), []);
}

#[test]
fn two_versions_of_a_package_in_one_program_stay_two() {
    let versions = ["/go/pkg/mod/x@v1.0.0/a.go", "/go/pkg/mod/x@v2.0.0/a.go"];
    assert_eq!(paired_files(&versions, &versions), [(1, 10), (2, 20)]);
}
