use flameline_model::Identity;
use flameline_symbols::Role;

fn of_file(file: &str) -> Role {
    Role::of(Identity { file: Some(file), ..Identity::named("f") }, None, None, None)
}

#[test]
fn a_library_is_told_by_where_it_is_kept() {
    for file in [
        "file:///app/node_modules/x/index.js",
        "node:internal/child_process",
        r"C:\env\Lib\site-packages\requests\api.py",
        r"C:\Python312\Lib\copy.py",
        "/usr/local/lib/python3.11/copy.py",
        "<frozen importlib._bootstrap>",
        "copy.py",
        "json/decoder.py",
        "/app/.venv/bin/black",
        "/opt/tools/bin/pytest",
        "/usr/local/go/src/runtime/malloc.go",
        "/opt/hostedtoolcache/go/1.26.3/x64/src/sort/sort.go",
        "strings/builder.go",
        "example.com/x@v1.2.0/a.go",
        "/home/dev/go/pkg/mod/example.com/x@v1.2.0/a.go",
        "/rustc/0123abc/library/core/src/fmt/mod.rs",
        "/rust/deps/hashbrown-0.15.5/src/map.rs",
        "/home/dev/.cargo/registry/src/one/serde-1.0.1/src/de.rs",
        "/usr/include/c++/12/bits/stl_vector.h",
    ] {
        assert_eq!(of_file(file), Role::Library, "{file}");
    }
}

#[test]
fn the_rest_is_the_users_wherever_it_is_checked_out() {
    for file in [
        "/app/src/copy.py",
        "src/json/decoder.py",
        "/home/dev/.cache/ci/shop/main.js",
        "/home/dev/go/src/example.com/shop/main.go",
        "/home/dev/shop/internal/sort/sort.go",
        "example.com/shop/search/index.go",
        "/usr/src/app/lib/index.js",
    ] {
        assert_eq!(of_file(file), Role::Own, "{file}");
    }
}

#[test]
fn without_a_file_the_name_or_the_binary_tells() {
    let of = |name, module| Role::of(Identity::named(name), module, None, None);
    for name in ["_ZN4core3fmt5write17h0123456789abcdefE", "java.util.HashMap.get", "sort.Slice", "malloc"] {
        assert_eq!(of(name, None), Role::Library, "{name}");
    }
    assert_eq!(of("exp", Some("/usr/lib/x86_64-linux-gnu/libm.so.6")), Role::Library);
    assert_eq!(of("<tracer::Sphere as core::ops::Add>::add", Some("/app/tracer")), Role::Fileless);
}
