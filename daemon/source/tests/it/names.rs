use flameline_source::{ExecutingLine, Recorded};

use crate::checkout::Checkout;

#[test]
fn jvm_names_with_overloads() {
    let planner = "package shop;\nclass Planner {\n Planner(int a) {}\n long cost(int a) { return 0; }\n long cost(double a) { return 0; }\n <T> void cost(java.util.List<T> a, T b, int... c) {}\n void plan() {\n  run(() -> 1);\n }\n class Inner {\n  Inner(String s) {}\n  void get() {} }\n}";
    Checkout::of(&[
        ("src/shop/Planner.java", planner),
        ("src/old/Planner.java", "package old;\nclass Planner { void plan() {} }"),
    ])
    .assert_names(&[
        ("shop.Planner.cost(I)J", "src/shop/Planner.java:4"),
        ("shop/Planner.cost(D)J", "src/shop/Planner.java:5"),
        ("shop.Planner.cost(Ljava/util/List;Ljava/lang/Object;[I)V", "src/shop/Planner.java:6"),
        ("shop.Planner.cost(double)", "src/shop/Planner.java:5"),
        ("shop.Planner.cost(J)J", "elsewhere"),
        ("shop/Planner.cost", "src/shop/Planner.java:?"),
        ("shop.Planner.<init>(I)V", "src/shop/Planner.java:3"),
        ("shop.Planner.lambda$plan$0()I", "src/shop/Planner.java:8"),
        ("shop.Planner$Inner.<init>(Lshop/Planner;Ljava/lang/String;)V", "src/shop/Planner.java:11"),
        ("shop.Planner$Inner.get()V", "src/shop/Planner.java:12"),
        ("Lshop/Planner;::plan", "src/shop/Planner.java:7"),
        ("shop/Planner.plan_[j]", "src/shop/Planner.java:7"),
        ("shop.Planner$$Lambda$12/0x0000000800c03000.plan()V", "elsewhere"),
        ("other.Planner.plan()V", "elsewhere"),
        ("java.util.HashMap.get()V", "elsewhere"),
        ("Planner.plan", "ask"),
    ]);
}

#[test]
fn rust_symbols() {
    let shapes = "struct A;\nimpl Shape for A {\n fn hit(&self) {} }\nimpl Other for A {\n fn hit(&self) {} }\nimpl A {\n fn new() {\n  f(|| 1) } }\nfn parse() {}\nasync fn fetch() {}";
    let files = [
        ("Cargo.toml", "[package]\nname = \"ray-tracer\""),
        ("src/shapes.rs", shapes),
        ("src/main.rs", "fn main() {}\nfn parse() {}"),
    ];
    Checkout::of(&files).assert_names(&[
        ("<ray_tracer::shapes::A as ray_tracer::shapes::Shape>::hit", "src/shapes.rs:3"),
        ("ray_tracer::shapes::<impl lib::Other for ray_tracer::shapes::A>::hit", "src/shapes.rs:5"),
        ("ray_tracer::shapes::A::new::h0123456789abcdef", "src/shapes.rs:7"),
        ("<ray_tracer::shapes::A>::new::<u8>", "src/shapes.rs:7"),
        ("ray_tracer::shapes::A::new::{{closure}}", "src/shapes.rs:8"),
        ("ray_tracer::shapes::A::new::{closure#0}", "src/shapes.rs:8"),
        ("ray_tracer::shapes::fetch::{{closure}}", "src/shapes.rs:10"),
        ("ray_tracer::shapes::parse.llvm.123", "src/shapes.rs:9"),
        ("ray_tracer`ray_tracer::parse", "src/main.rs:2"),
        ("geometry::shapes::parse", "elsewhere"),
        ("<geometry::A as geometry::Shape>::hit", "elsewhere"),
    ]);
    Checkout::of(&files).assert_names(&[("parse", "ask")]);
}

#[test]
fn go_symbols() {
    let index =
        "package sort\nfunc (ix *Index) Query() {\n f(func() {})\n}\nfunc Query() {}\nfunc Slice[T any]() {}";
    let files = [
        ("go.mod", "module example.com/shop\n"),
        ("sort/index.go", index),
        ("main.go", "package main\nfunc main() {}"),
    ];
    Checkout::of(&files).assert_names(&[
        ("example.com/shop/sort.(*Index).Query", "sort/index.go:2"),
        ("example.com/shop/sort.(*Index).Query-fm", "sort/index.go:2"),
        ("example.com/shop/sort.(*Index).Query.func1", "sort/index.go:3"),
        ("example.com/shop/sort.Query", "sort/index.go:5"),
        ("example.com/shop/sort.Slice[go.shape.struct { a/b.C int }]", "sort/index.go:6"),
        ("main.main", "main.go:2"),
        ("sort.Slice", "elsewhere"),
        ("runtime.main", "elsewhere"),
    ]);
}

#[test]
fn c_and_cpp_symbols() {
    let grid = "namespace geo {\nint Grid::at(int x) const { return 0; }\nint Grid::at(const std::string& k) const { return 0; }\ntemplate <class T> void sort(T a, T b) {\n each([](int) {}); }\nbool Grid::operator<(const Grid& o) { return true; }\nnamespace { void hidden() {} }\n}";
    Checkout::of(&[("grid.cpp", grid), ("hash.c", "static int mix(int a) { return a; }")]).assert_names(&[
        ("geo::Grid::at(int) const", "grid.cpp:2"),
        ("geo::Grid::at(std::string const&) const", "grid.cpp:3"),
        ("void geo::sort<std::pair<int, int>*>(std::pair<int, int>*, std::pair<int, int>*)", "grid.cpp:4"),
        ("geo::sort<int>(int, int)::{lambda(int)#1}::operator()(int) const", "grid.cpp:5"),
        ("geo::Grid::operator<(geo::Grid const&)", "grid.cpp:6"),
        ("geo::(anonymous namespace)::hidden()", "grid.cpp:7"),
        ("mix.isra.0", "hash.c:1"),
        ("mix.cold", "hash.c:1"),
        ("std::sort<int>", "elsewhere"),
    ]);
}

#[test]
fn script_names() {
    let files = [
        (
            "pkg/log.py",
            "class A:\n    def parse(self): pass\nclass B:\n    def parse(self): pass\ndef tally(): pass",
        ),
        ("a.js", "function render() {}"),
    ];
    Checkout::of(&files).assert_names(&[
        ("B.parse", "pkg/log.py:4"),
        ("pkg.log.A.parse", "pkg/log.py:2"),
        ("log:tally", "pkg/log.py:5"),
        ("tally", "pkg/log.py:5"),
        ("parse", "pkg/log.py:?"),
        ("json.tally", "elsewhere"),
        ("(garbage collector)", "elsewhere"),
    ]);
    Checkout::of(&files).assert_names(&[("JS:*render", "a.js:1")]);
}

#[test]
fn a_system_librarys_symbol_is_not_the_workspaces() {
    let checkout = Checkout::of(&[("io.c", "int write(int fd) { return 0; }")]);
    let write = |module| Recorded { name: "write", module: Some(module), ..Recorded::default() };
    assert_eq!(
        checkout.place(&[write("/usr/lib/libc.so.6"), write("/home/dev/app")]),
        ["elsewhere", "io.c:1"]
    );
}

#[test]
fn sampled_lines_choose_between_static_functions() {
    let checkout = Checkout::of(&[("a.c", "static void step() {}"), ("b.c", "\nstatic void step() {}")]);
    let step = Recorded {
        name: "step",
        executing: &[ExecutingLine { file: Some("b.c"), line: 2 }],
        ..Recorded::default()
    };
    assert_eq!(checkout.place(&[step]), ["b.c:2"]);
}

#[test]
fn no_name_panics() {
    let checkout = Checkout::of(&[("a.cpp", "void f() {}")]);
    let pieces = [
        "<", ">", "(", ")", "::", "é", " ", "operator", "{", "[", "$", ".", "L;", "impl ", "(*", ",", "#",
        "->",
    ];
    let names: Vec<String> =
        (0..pieces.len().pow(3)).map(|n| [n, n / 18, n / 324].map(|at| pieces[at % 18]).concat()).collect();
    let functions: Vec<Recorded> =
        names.iter().map(|name| Recorded { name, ..Recorded::default() }).collect();
    assert!(checkout.place(&functions).iter().all(|place| place == "elsewhere"));
}
